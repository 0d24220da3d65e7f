DO $$ BEGIN CREATE ROLE copy_owner; CREATE ROLE copy_reader; EXCEPTION WHEN duplicate_object THEN NULL; END $$;
CREATE EXTENSION hstore;
CREATE SCHEMA "odd; Type: ACL" AUTHORIZATION copy_owner;
CREATE SCHEMA vacant;
COMMENT ON SCHEMA public IS 'it''s ours';
REVOKE ALL ON SCHEMA public FROM PUBLIC;
GRANT USAGE ON SCHEMA public TO copy_reader, copy_owner;
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TYPE pair AS (x int, m mood);
CREATE TABLE item (
    id serial PRIMARY KEY, gone int, name text UNIQUE, mood mood, pair pair, tags hstore, price money, at timestamptz,
    span interval, kind regclass, twice int GENERATED ALWAYS AS (id * 2) STORED);
ALTER TABLE item DROP COLUMN gone;
INSERT INTO item (name, mood, pair, tags, price, at, span, kind)
SELECT E'n\t\\' || i, 'high', (i, 'low')::pair, 'a=>b', i, now(), '-1 day 2 hours', 'item' FROM generate_series(1, 50) i;
CREATE TABLE line (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, item int REFERENCES item, data bytea, f float8, a int[]);
INSERT INTO line (item, data, f, a) SELECT i, '\x00ff', 0.1 * i, '[2:3]={1,2}' FROM generate_series(1, 50) i;
CREATE INDEX ON line (item);
CLUSTER line USING line_pkey;
CREATE TABLE keyless (x int, y text);
INSERT INTO keyless VALUES (1, 'a'), (1, 'a'), (NULL, NULL);
CREATE TABLE silent (id int PRIMARY KEY);
ALTER TABLE silent REPLICA IDENTITY NOTHING;
CREATE TABLE bare ();
INSERT INTO bare SELECT FROM generate_series(1, 3);
CREATE TABLE parent (a int);
CREATE TABLE child (b int) INHERITS (parent);
ALTER TABLE parent ADD c int;
INSERT INTO parent VALUES (1, 3);
INSERT INTO child (a, b, c) VALUES (4, 5, 6);
CREATE TABLE part (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
CREATE TABLE part_1 PARTITION OF part FOR VALUES FROM (0) TO (10);
CREATE TABLE part_2 PARTITION OF part DEFAULT;
CREATE INDEX ON part (v);
INSERT INTO part SELECT i, i FROM generate_series(1, 20) i;
CREATE UNLOGGED TABLE scratch AS SELECT 1 AS x;
CREATE TABLE cache_1 AS SELECT 1 AS x;
CREATE SEQUENCE pooled INCREMENT 50;
SELECT nextval('pooled'), nextval('pooled');
CREATE VIEW named AS SELECT id, name FROM item GROUP BY id;
CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM named;
CREATE UNIQUE INDEX ON total (n);
CREATE MATERIALIZED VIEW double_total AS SELECT 2 * n AS n FROM total;
CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS n WITH NO DATA;
CREATE FUNCTION tricky() RETURNS text LANGUAGE sql AS $body$ SELECT $$;
--
-- Name: x; Type: TABLE; Schema: public; Owner: postgres
--
\restrict abc
SET default_tablespace = '';
$$ || ' '' ?' $body$;
CREATE TABLE audit (what text);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO public.audit VALUES (TG_OP); RETURN NULL; END';
CREATE TRIGGER note AFTER INSERT OR DELETE ON keyless FOR EACH ROW EXECUTE FUNCTION note();
ALTER TABLE keyless ENABLE ALWAYS TRIGGER note;
CREATE RULE twice AS ON UPDATE TO audit DO ALSO (SELECT 1; SELECT 2);
CREATE TABLE "odd; Type: ACL"."t""x" (id int PRIMARY KEY CHECK (id > 0), "c, d" varchar(3));
INSERT INTO "odd; Type: ACL"."t""x" VALUES (1, 'abc'), (2, NULL);
ALTER TABLE "odd; Type: ACL"."t""x" OWNER TO copy_owner, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY none ON "odd; Type: ACL"."t""x" USING (false);
GRANT ALL ON line TO copy_reader;
REVOKE DELETE ON line FROM copy_reader;
GRANT SELECT (name) ON item TO copy_owner WITH GRANT OPTION;
SET ROLE copy_owner;
GRANT SELECT (name) ON item TO copy_reader;
RESET ROLE;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO copy_reader;
CREATE FUNCTION watch() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO public.audit VALUES (TG_TAG); END';
CREATE FUNCTION atomic(i int) RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT 1; SELECT CASE WHEN i > 0 THEN 1 END; END
