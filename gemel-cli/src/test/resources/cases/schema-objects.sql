-- Every kind of object, created on one twin and then altered or dropped on the other.

-- case types-and-domains
-- on a
CREATE TYPE pair AS (a int, b text);
CREATE TYPE span AS RANGE (subtype = float8);
CREATE TYPE shell;
CREATE DOMAIN code AS text DEFAULT 'x' CHECK (VALUE <> '');
CREATE COLLATION plain FROM "C";
CREATE TABLE typed OF pair (PRIMARY KEY (a));
CREATE TABLE t (s span, c code COLLATE plain);
INSERT INTO typed VALUES (1, 'one'), (2, 'two');
-- sync
-- on b
ALTER TYPE pair ADD ATTRIBUTE c date CASCADE;
ALTER TYPE pair RENAME ATTRIBUTE a TO id CASCADE;
ALTER DOMAIN code ADD CONSTRAINT short CHECK (length(VALUE) < 9) NOT VALID;
ALTER DOMAIN code VALIDATE CONSTRAINT short;
ALTER DOMAIN code RENAME CONSTRAINT short TO brief;
ALTER DOMAIN code SET NOT NULL;
ALTER COLLATION plain RENAME TO bytes;
DROP TYPE shell;
DELETE FROM typed WHERE id = 1;
INSERT INTO t (s) VALUES ('[1,2)');
-- expect 2|x: SELECT id, (SELECT c FROM t) FROM typed

-- case operators-casts-and-text-search
-- on a
CREATE TYPE box2 AS (n int);
CREATE FUNCTION unbox(box2) RETURNS int IMMUTABLE LANGUAGE sql RETURN ($1).n;
CREATE FUNCTION same(box2, box2) RETURNS boolean IMMUTABLE LANGUAGE sql RETURN ($1).n = ($2).n;
CREATE CAST (box2 AS int) WITH FUNCTION unbox(box2);
CREATE OPERATOR === (leftarg = box2, rightarg = box2, function = same);
CREATE OPERATOR FAMILY boxes USING hash;
CREATE OPERATOR CLASS boxes FOR TYPE box2 USING hash FAMILY boxes AS OPERATOR 1 ===, FUNCTION 1 unbox(box2);
CREATE AGGREGATE product (int) (sfunc = int4mul, stype = int, initcond = 1);
CREATE TEXT SEARCH DICTIONARY words (template = simple);
CREATE TEXT SEARCH CONFIGURATION search (COPY = english);
CREATE DEFAULT CONVERSION latin FOR 'LATIN1' TO 'UTF8' FROM iso8859_1_to_utf8;
-- sync
-- on b
ALTER TEXT SEARCH CONFIGURATION search ALTER MAPPING FOR asciiword WITH words;
ALTER OPERATOR === (box2, box2) SET (restrict = eqsel);
ALTER AGGREGATE product (int) OWNER TO app;
COMMENT ON CAST (box2 AS int) IS 'opens it';
DROP CONVERSION latin;
-- expect 6: SELECT product(i) FROM generate_series(1, 3) i

-- case triggers-rules-policies-and-statistics
-- on a
SET ROLE app;
CREATE TABLE t (id int PRIMARY KEY, owner text);
CREATE TABLE log (id int);
CREATE RULE logged AS ON INSERT TO t DO ALSO (INSERT INTO log VALUES (NEW.id); INSERT INTO log VALUES (-NEW.id));
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS 'BEGIN RETURN NEW; END';
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON t DEFERRABLE FOR EACH ROW EXECUTE FUNCTION pass();
CREATE POLICY own ON t TO app, CURRENT_USER USING (owner = session_user);
CREATE STATISTICS both_columns ON id, owner FROM t;
CREATE VIEW v WITH (security_barrier) AS SELECT * FROM t WITH CHECK OPTION;
CREATE RECURSIVE VIEW r (n) AS VALUES (1) UNION SELECT n + 1 FROM r WHERE n < 3;
-- sync
-- on b
SET ROLE app;
INSERT INTO t VALUES (1, 'x');
ALTER TABLE t RENAME owner TO nobody;
ALTER TABLE t DISABLE RULE logged, DISABLE TRIGGER USER, CLUSTER ON t_pkey, SET (fillfactor = 70);
DELETE FROM t;
ALTER TABLE t ENABLE TRIGGER USER;
ALTER TRIGGER late ON t RENAME TO later;
ALTER POLICY own ON t RENAME TO mine;
ALTER STATISTICS both_columns SET STATISTICS 50;
ALTER VIEW v RENAME COLUMN owner TO who;
ALTER ROUTINE pass() COST 5;
-- expect 2|0: SELECT count(*), (SELECT count(*) FROM pg_roles WHERE rolname = 'nobody') FROM log

-- case foreign-data
-- on a
CREATE FOREIGN DATA WRAPPER inert;
CREATE SERVER far FOREIGN DATA WRAPPER inert;
CREATE USER MAPPING FOR app SERVER far OPTIONS (password 'first');
CREATE FOREIGN TABLE remote (id int) SERVER far;
-- sync
-- on b
ALTER USER MAPPING FOR app SERVER far OPTIONS (SET password 'second');
ALTER FOREIGN TABLE remote ADD note text OPTIONS (column_name 'n');
GRANT USAGE ON FOREIGN SERVER far TO app;
-- expect {password=second}: SELECT umoptions FROM pg_user_mappings WHERE srvname = 'far'

-- case schemas-move-and-extensions-update
-- on a
CREATE SCHEMA inner_one AUTHORIZATION app CREATE TABLE t (id serial PRIMARY KEY) CREATE VIEW v AS TABLE t GRANT SELECT ON t TO PUBLIC;
INSERT INTO inner_one.t DEFAULT VALUES;
CREATE EXTENSION ltree VERSION '1.1';
-- hold
-- on b
INSERT INTO inner_one.t DEFAULT VALUES;
-- on a
ALTER SCHEMA inner_one RENAME TO inner_two;
-- sync
-- on b
ALTER TABLE inner_two.t SET SCHEMA trial;
DROP SCHEMA inner_two CASCADE;
ALTER EXTENSION ltree UPDATE;
CREATE TABLE member (id int PRIMARY KEY);
ALTER EXTENSION ltree ADD TABLE member;
ALTER EXTENSION ltree DROP TABLE member;
INSERT INTO member VALUES (1);
-- expect 2|1: SELECT count(*), (TABLE member) FROM t

-- case roles-that-only-one-server-has
-- on a
CREATE ROLE reader; CREATE ROLE "Odd, Name"; CREATE ROLE builder; CREATE ROLE leaver;
CREATE TABLE t (id int);
GRANT SELECT, UPDATE (id) ON t TO reader, GROUP "Odd, Name", leaver WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES FOR ROLE builder IN SCHEMA trial GRANT SELECT ON TABLES TO reader;
GRANT ALL ON SCHEMA trial TO builder;
SET SESSION AUTHORIZATION builder;
CREATE TABLE built (id int);
GRANT INSERT ON built TO app;
REVOKE TRUNCATE ON built FROM SESSION_USER;
RESET SESSION AUTHORIZATION;
DROP OWNED BY leaver;
-- expect builder|f: SELECT tableowner, has_table_privilege('leaver', 't', 'SELECT') FROM pg_tables WHERE tablename = 'built'

-- case partitions-come-and-go
-- on a
SET ROLE app;
CREATE TABLE p (id int NOT NULL, day date NOT NULL) PARTITION BY RANGE (day);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM ('2024-01-01') TO ('2025-01-01') PARTITION BY HASH (id);
CREATE TABLE p1a PARTITION OF p1 FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE p2 (LIKE p);
INSERT INTO p2 VALUES (2, '2025-02-03');
SET datestyle = 'SQL, DMY';
ALTER TABLE p ATTACH PARTITION p2 FOR VALUES FROM ('01/02/2025') TO (MAXVALUE);
INSERT INTO p VALUES (1, '2024-06-01');
CREATE UNIQUE INDEX ON p (id, day);
ALTER TABLE p ADD token uuid DEFAULT gen_random_uuid();
ALTER TABLE p ADD seen timestamptz DEFAULT statement_timestamp();
-- sync
-- on b
SET ROLE app;
UPDATE p SET id = id + 10;
ALTER TABLE p DETACH PARTITION p2 CONCURRENTLY;
ALTER TABLE p DETACH PARTITION p1;
DELETE FROM p2;
-- expect 11: SELECT id FROM p1

-- case sequences-and-identity
-- on a
CREATE SEQUENCE s START 10;
CREATE TABLE t (id int NOT NULL, n bigint DEFAULT nextval('s'));
INSERT INTO t (id) VALUES (1);
ALTER SEQUENCE s OWNED BY t.n;
ALTER TABLE t ALTER id ADD GENERATED BY DEFAULT AS IDENTITY (START 5);
ALTER TABLE t ADD nr int GENERATED ALWAYS AS IDENTITY UNIQUE;
-- sync
-- on b
ALTER SEQUENCE s RENAME TO counter;
ALTER TABLE t ALTER id SET GENERATED ALWAYS, ALTER nr TYPE bigint;
INSERT INTO t DEFAULT VALUES;
-- sync
-- on a
INSERT INTO t DEFAULT VALUES;
-- expect 3|3: SELECT count(DISTINCT id), count(DISTINCT nr) FROM t
