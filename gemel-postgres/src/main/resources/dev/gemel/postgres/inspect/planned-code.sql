-- One of the given tables or their partitions for which the planner could run an ordinary role's code: it inlines and
-- evaluates what it can of index, statistics and partitioning expressions, with the rights of whoever asks.
SELECT root.oid, pg_get_userbyid(root.relowner), to_regprocedure('gemel.writer_of(oid)') IS NOT NULL
FROM pg_class root
CROSS JOIN LATERAL (
    -- OFFSET 0, here and below, keeps the planner from scanning whole catalogs for the sake of one table.
    SELECT oid, relowner FROM pg_class
    WHERE oid = ANY (root.oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(root.oid))) OFFSET 0) c
JOIN pg_roles owner ON owner.oid = c.relowner AND NOT owner.rolsuper AND owner.rolname <> current_user
WHERE root.oid = ANY (?::oid[])
  AND EXISTS (
      SELECT FROM (
          SELECT 'pg_class'::regclass, indexrelid FROM pg_index
          WHERE indrelid = c.oid AND (indexprs IS NOT NULL OR indpred IS NOT NULL)
          UNION ALL
          SELECT 'pg_statistic_ext'::regclass, oid FROM pg_statistic_ext WHERE stxrelid = c.oid AND stxexprs IS NOT NULL
          UNION ALL
          SELECT 'pg_class'::regclass, partrelid FROM pg_partitioned_table WHERE partrelid = c.oid AND partexprs IS NOT NULL
      ) e(classid, objid)
      JOIN pg_depend d ON (d.classid, d.objid) = (e.classid, e.objid)
      WHERE d.refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass, 'pg_type'::regclass) AND d.refobjid >= 16384
      OFFSET 0)
LIMIT 1
