-- The ways of sending DDL, and DDL whose result a replay cannot recompute.

-- case procedure-that-commits
-- on a
CREATE PROCEDURE migrate() LANGUAGE plpgsql AS $$ BEGIN
  FOR i IN 1..3 LOOP
    EXECUTE format('CREATE TABLE t%1$s (id int); INSERT INTO t%1$s VALUES (1); ALTER TABLE t%1$s ADD n int', i);
    IF i = 2 THEN ROLLBACK; ELSE COMMIT; END IF;
  END LOOP;
END $$;
CALL migrate();
-- expect t1,t3: SELECT string_agg(tablename, ',' ORDER BY tablename) FROM pg_tables WHERE schemaname = 'trial'

-- case partition-made-by-a-trigger
-- on b
CREATE TABLE t (id int, kind text);
CREATE FUNCTION route() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
  EXECUTE format('CREATE TABLE IF NOT EXISTS trial.%I (CHECK (kind = %L)) INHERITS (trial.t)', 't_' || NEW.kind, NEW.kind);
  EXECUTE format('INSERT INTO trial.%I SELECT $1.*', 't_' || NEW.kind) USING NEW;
  RETURN NULL;
END $$;
CREATE TRIGGER route BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION route();
GRANT INSERT ON t TO app;
SET ROLE app;
INSERT INTO t VALUES (1, 'x'), (2, 'y'), (3, 'x');
-- expect 3|2: SELECT count(*), count(DISTINCT tableoid) FROM t

-- case sql-function-and-prepared-query
-- on a
CREATE FUNCTION grow(int) RETURNS void LANGUAGE sql AS $$
  CREATE TABLE IF NOT EXISTS t (id int); SELECT $1; COMMENT ON TABLE t IS 'grown; by "grow"' $$;
SELECT grow(1);
PREPARE made AS SELECT random() AS r;
CREATE TABLE executed AS EXECUTE made;
-- expect 1: SELECT count(*) FROM executed

-- case replica-role-and-odd-settings
-- on a
SET session_replication_role = replica;
SET standard_conforming_strings = off;
SET quote_all_identifiers = on;
SET default_transaction_isolation = serializable;
SET check_function_bodies = off;
SET intervalstyle = sql_standard;
SET search_path = "$user", missing, trial;
CREATE TABLE t (id int PRIMARY KEY, s text DEFAULT 'it\'s;', i interval DEFAULT '-1 2:03:04');
CREATE FUNCTION early() RETURNS int LANGUAGE sql AS 'SELECT n FROM not_yet';
INSERT INTO t (id) VALUES (1), (2);
DELETE FROM t WHERE id = 2;
-- expect it's;|-1 days -02:03:04: SELECT s, i FROM t

-- case prepared-transaction-with-ddl
-- on b
BEGIN;
CREATE TABLE t AS SELECT random() AS r;
ALTER TABLE t ADD PRIMARY KEY (r);
PREPARE TRANSACTION 'schema';
COMMIT PREPARED 'schema';
-- expect 1: SELECT count(*) FROM t

-- case temporary-objects-among-others
-- on a
CREATE TABLE kept (id int PRIMARY KEY, n text);
CREATE TABLE gone ();
INSERT INTO kept VALUES (1, 'x');
CREATE TEMP TABLE scratch (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n text NOT NULL DEFAULT 'd' CHECK (n <> ''));
CREATE INDEX ON scratch (lower(n));
COMMENT ON COLUMN scratch.n IS 'a note';
CREATE VIEW leaning AS TABLE scratch;
CREATE POLICY p ON scratch USING (true);
DROP POLICY p ON scratch;
CREATE TABLE shaped (nr serial, LIKE scratch INCLUDING ALL);
GRANT SELECT ON scratch, kept, pg_temp.leaning TO app;
CREATE FUNCTION pg_temp.convert(text) RETURNS int LANGUAGE sql RETURN length($1);
ALTER TABLE kept ALTER n TYPE int USING pg_temp.convert(n);
DROP TABLE scratch, gone CASCADE;
CREATE MATERIALIZED VIEW m AS TABLE kept;
CREATE UNIQUE INDEX ON m (id);
INSERT INTO kept VALUES (2, 2);
REFRESH MATERIALIZED VIEW CONCURRENTLY m;
-- sync
-- on b
INSERT INTO shaped DEFAULT VALUES;
-- expect 3|d: SELECT sum(n), (SELECT n FROM shaped) FROM m

-- case values-that-depend-on-the-moment
-- on a
CREATE TABLE t (id int PRIMARY KEY, n int);
CREATE DOMAIN stamp AS timestamptz DEFAULT now();
INSERT INTO t VALUES (1, 1), (2, 2);
-- hold
-- on a
SET my.tenant = 'x';
ALTER TABLE t ADD a timestamp(3) DEFAULT CURRENT_TIMESTAMP(3) NOT NULL, ADD COLUMN b timestamptz DEFAULT 'now',
  ADD c stamp, ADD IF NOT EXISTS d text DEFAULT CASE WHEN true THEN current_setting('my.tenant', true) ELSE NULL END COLLATE "C",
  ADD e bigint[] DEFAULT ARRAY[pg_backend_pid(), 1], ADD f int REFERENCES t ON DELETE SET DEFAULT DEFAULT 0 + 1;
CREATE TABLE u AS TABLE t;
ALTER TABLE u ADD g timestamptz DEFAULT now(), ALTER id TYPE bigint;
CREATE TABLE v AS TABLE t;
ALTER TABLE v ALTER n TYPE float8 USING n + random();
-- expect x: SELECT DISTINCT d FROM t

-- case partition-bounds-from-the-clock
-- on a
CREATE TABLE p (at timestamptz) PARTITION BY RANGE (at);
-- hold
-- on a as one query
CREATE TABLE past PARTITION OF p FOR VALUES FROM (MINVALUE) TO (now()) WITH (fillfactor = 90);
CREATE TABLE future (LIKE p); ALTER TABLE p ATTACH PARTITION trial.future FOR VALUES FROM ('now') TO (MAXVALUE);
INSERT INTO p VALUES (now())
-- expect 1: SELECT count(*) FROM future

-- case unlogged-and-back
-- on a
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
-- sync
-- on b as one query
ALTER TABLE t ADD n int; INSERT INTO t VALUES (2); ALTER TABLE trial.t SET UNLOGGED; INSERT INTO t VALUES (3);
CREATE UNLOGGED TABLE fast AS SELECT 1 AS id
-- sync
-- on a
INSERT INTO t VALUES (4);
-- on b
ALTER TABLE t SET LOGGED;
-- expect 1,2,3: SELECT string_agg(id::text, ',' ORDER BY id) FROM t

-- case table-that-escaped-the-triggers
-- on a
EXPLAIN ANALYZE CREATE TABLE stray AS SELECT generate_series(1, 3) AS id;
ALTER TABLE stray ADD PRIMARY KEY (id);
DELETE FROM stray WHERE id = 1;
-- expect 5: SELECT sum(id) FROM stray

-- case users-event-trigger-acts-once
-- on a
CREATE TABLE seen (tag text);
CREATE FUNCTION watch() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO seen VALUES (TG_TAG);
  IF TG_TAG = 'CREATE TABLE' THEN GRANT SELECT ON t TO app; END IF;
END $$;
CREATE EVENT TRIGGER audit ON ddl_command_end EXECUTE FUNCTION watch();
CREATE TABLE t (id serial);
DROP EVENT TRIGGER audit;
-- expect CREATE TABLE,GRANT: SELECT string_agg(tag, ',' ORDER BY tag) FROM seen

-- case function-replaced-on-both
-- on a
CREATE FUNCTION f() RETURNS text LANGUAGE sql RETURN '-';
-- hold
-- on a
CREATE OR REPLACE FUNCTION f() RETURNS text LANGUAGE sql RETURN 'a';
-- on b
COMMENT ON FUNCTION f() IS 'b';
CREATE OR REPLACE FUNCTION f() RETURNS text LANGUAGE sql RETURN 'b';
-- on a
COMMENT ON FUNCTION f() IS 'a';
-- expect b|a: SELECT f(), obj_description('f'::regproc)

-- case long-migration-run-on-both
-- on a
CREATE TABLE t (id int PRIMARY KEY, old text);
INSERT INTO t VALUES (1, 'x');
-- hold
-- on a
INSERT INTO t VALUES (2, 'a');
ALTER TABLE t RENAME old TO new; ALTER TABLE t ADD old int; CREATE INDEX CONCURRENTLY ON t (new);
CREATE TABLE made (id serial PRIMARY KEY); ALTER TABLE t ADD UNIQUE (old); ALTER TABLE t ADD at timestamptz DEFAULT now();
INSERT INTO made DEFAULT VALUES; INSERT INTO t VALUES (3, 'a', 3);
-- on b
ALTER TABLE t RENAME old TO new; ALTER TABLE t ADD old int; CREATE INDEX CONCURRENTLY ON t (new);
CREATE TABLE made (id serial PRIMARY KEY); ALTER TABLE t ADD UNIQUE (old); ALTER TABLE t ADD at timestamptz DEFAULT now();
INSERT INTO made DEFAULT VALUES; INSERT INTO t VALUES (4, 'b', 4);
-- expect xaab|2: SELECT string_agg(new, '' ORDER BY id), (SELECT count(*) FROM made) FROM t
