-- Changes too large for one batch.

-- case keyless-rows-ahead-of-the-sweep-and-behind-it
-- on a
CREATE TABLE log (n int, v text);
INSERT INTO log SELECT i / 2, 'old' FROM generate_series(2, 60001) i;
-- sync
-- on a
UPDATE log SET v = 'new' WHERE n > 3000;
-- sync
-- on a
DELETE FROM log WHERE n <= 1000;
-- expect 58000 54000: SELECT count(*) || ' ' || count(*) FILTER (WHERE v = 'new') FROM log
