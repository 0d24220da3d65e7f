-- Each partition with each table that it is a part of, the nearest first.
SELECT n.nspname, c.relname, pn.nspname, p.relname
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN LATERAL pg_partition_ancestors(c.oid) WITH ORDINALITY a (relid, distance)
JOIN pg_class p ON p.oid = a.relid AND p.oid <> c.oid JOIN pg_namespace pn ON pn.oid = p.relnamespace
WHERE c.relispartition AND c.relkind = 'r'
ORDER BY a.distance
