-- The tables whose rows could be published, each with the partitioned tables above it. Parents come first.
SELECT line.schemas, line.names, c.relkind = 'r'
FROM pg_class c, LATERAL (
    SELECT array_agg(n.nspname::text ORDER BY place) AS schemas, array_agg(a.relname::text ORDER BY place) AS names
    FROM (SELECT c.oid, 0 UNION ALL
          SELECT relid::oid, place FROM pg_partition_ancestors(c.oid) WITH ORDINALITY p (relid, place)
          WHERE c.relispartition AND relid <> c.oid) up (relid, place)
    JOIN pg_class a ON a.oid = up.relid JOIN pg_namespace n ON n.oid = a.relnamespace) line
WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
  AND c.relnamespace::regnamespace::text NOT IN ('gemel', 'information_schema')
  AND NOT EXISTS (
      SELECT FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
      WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e'
        AND c.oid <> ALL (coalesce(e.extconfig, '{}')))
ORDER BY cardinality(line.names), line.schemas, line.names
