-- One object of each kind, among them those whose printed text changes across a dump or between versions.
CREATE EXTENSION citext;
CREATE SCHEMA shop;
GRANT USAGE ON SCHEMA shop TO inspected;
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO inspected;
CREATE TYPE shop.mood AS ENUM ('sad', 'fine');
CREATE TYPE shop.span AS RANGE (subtype = float8);
CREATE TYPE shop.pair AS (x int, y text);
CREATE DOMAIN shop.code AS varchar(8) NOT NULL DEFAULT 'a' CHECK (VALUE IN ('a', 'b'));
CREATE COLLATION shop.plain FROM "C";
CREATE SEQUENCE shop.pool INCREMENT 50;
CREATE TABLE shop.customer (
    id serial PRIMARY KEY,
    gone int,
    email citext UNIQUE,
    kind varchar(10) NOT NULL DEFAULT 'new' CHECK (kind IN ('new', 'old')),
    age int CHECK (age BETWEEN 0 AND 150 AND age <> 13),
    twice int GENERATED ALWAYS AS (age * 2) STORED,
    since timestamptz DEFAULT '2020-01-02 03:04:05+00',
    mood shop.mood
) WITH (fillfactor = 80);
ALTER TABLE shop.customer DROP gone;
COMMENT ON COLUMN shop.customer.age IS 'in years';
GRANT UPDATE (age) ON shop.customer TO inspected;
CREATE INDEX by_kind ON shop.customer (lower(kind)) WHERE kind IN ('new', 'old');
CREATE STATISTICS shop.together ON age, kind FROM shop.customer;
CREATE TABLE shop.sale (id bigint GENERATED ALWAYS AS IDENTITY, day date, customer int REFERENCES shop.customer, PRIMARY KEY (id, day))
    PARTITION BY RANGE (day);
CREATE TABLE shop.sale_2020 PARTITION OF shop.sale FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
CREATE INDEX ON shop.sale (customer);
CREATE TABLE shop.refund (sale bigint, day date, FOREIGN KEY (sale, day) REFERENCES shop.sale);
CREATE TABLE shop.vip (perks text, json json CHECK (json IS NOT NULL)) INHERITS (shop.customer);
CREATE VIEW shop.young AS SELECT c.id, c.age + 1 AS next, 1 FROM shop.customer c WHERE kind IN ('new') OR kind IN ('a', 'b') ORDER BY c.id;
CREATE VIEW shop.labels AS SELECT 'x' AS label, NULL AS nothing UNION SELECT 'y', NULL UNION ALL SELECT kind, 'z' FROM shop.customer;
CREATE VIEW shop.bought AS SELECT c.id, (SELECT count(*) FROM shop.sale WHERE customer = c.id), extract(year FROM s.day) AS year
    FROM shop.customer c JOIN shop.sale s ON s.customer = c.id;
CREATE VIEW shop.nested AS WITH aged AS (SELECT * FROM shop.customer WHERE age > 60)
    SELECT id, rank() OVER (ORDER BY age), current_user AS who, since AT TIME ZONE 'UTC' AS utc FROM aged
    WHERE EXISTS (SELECT FROM shop.sale WHERE customer = aged.id);
CREATE MATERIALIZED VIEW shop.ages AS SELECT age, count(*) FROM shop.customer GROUP BY age;
CREATE FUNCTION shop.touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE FUNCTION shop.oldest(cap int DEFAULT 9) RETURNS int BEGIN ATOMIC SELECT least(max(age), cap) FROM shop.customer; END;
CREATE PROCEDURE shop.nothing(INOUT n int) LANGUAGE plpgsql AS 'BEGIN END';
CREATE AGGREGATE shop.total(int) (sfunc = int4pl, stype = int, initcond = '0');
CREATE OPERATOR shop.=== (function = int4eq, leftarg = int, rightarg = int);
CREATE CAST (shop.mood AS json) WITH INOUT;
CREATE TRIGGER touch BEFORE UPDATE OF age ON shop.customer FOR EACH ROW WHEN (OLD.kind IN ('a', 'b')) EXECUTE FUNCTION shop.touch();
CREATE TRIGGER touch AFTER INSERT ON shop.sale FOR EACH ROW EXECUTE FUNCTION shop.touch();
CREATE RULE keep AS ON DELETE TO shop.young DO INSTEAD UPDATE shop.customer SET age = 0 WHERE id = OLD.id;
ALTER TABLE shop.customer ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON shop.customer TO inspected USING (kind IN ('new', 'old'));
CREATE TEXT SEARCH CONFIGURATION shop.words (COPY = simple);
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER far FOREIGN DATA WRAPPER nowhere OPTIONS (password 'hush');
CREATE USER MAPPING FOR inspected SERVER far;
CREATE FOREIGN TABLE shop.remote (id int) SERVER far;
