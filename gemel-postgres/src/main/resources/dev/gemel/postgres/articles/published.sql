-- All that a first copy may need: the tables that the patterns match, and whatever is in the schemas given after them.
SELECT gemel.describe_all(ARRAY(
    SELECT gemel.holder('pg_class', c.oid) FROM pg_class c
    WHERE c.relkind IN ('r', 'p') AND c.oid >= 16384 AND c.relpersistence <> 't' AND gemel.covers(?::text[], c.oid)
    UNION SELECT unnest(gemel.members(ARRAY(
        SELECT oid FROM pg_namespace
        WHERE gemel.matches(?::text[], nspname) AND nspname NOT IN ('gemel', 'information_schema') AND NOT starts_with(nspname, 'pg_'))))
    ORDER BY 1))::text
