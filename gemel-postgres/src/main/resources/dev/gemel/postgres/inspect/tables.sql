-- The tables whose rows can replicate. This and layout.sql work in a node that has nothing installed.
SELECT c.oid AS relid, n.nspname AS schema, c.relname AS name,
       CASE WHEN c.reltuples > 0 THEN c.reltuples ELSE c.relpages * 50.0 END::bigint AS estimate
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind = 'r' AND c.relpersistence = 'p' AND n.nspname !~ '^(pg_|information_schema$|gemel$)'
  AND NOT EXISTS (
      SELECT FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
      WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e'
        AND c.oid <> ALL (coalesce(e.extconfig, '{}')))
