-- The tables to copy, smallest first: those that are emptied often are small, and are safe once they are copied.
WITH plain_type AS (
    SELECT t.oid, t.oid < 10000 AND e.typsend <> 0 AND e.typname !~ '^(reg|xml$)' OR t.typtype = 'e' AS portable
    FROM pg_type t JOIN pg_type e ON e.oid = CASE WHEN t.typlen = -1 AND t.typelem <> 0 THEN t.typelem ELSE t.oid END
    WHERE e.typtype IN ('b', 'e') OR t.oid < 10000
)
SELECT c.oid::bigint, n.nspname, c.relname, a.columns, size.pages,
       CASE WHEN c.reltuples > 0 AND c.relpages > 0 THEN c.reltuples / c.relpages ELSE 60 END::bigint * size.pages,
       coalesce(a.portable, false),
       NOT o.rolsuper AND (
           c.relchecks > 0 OR coalesce(a.has_code, false)
           OR EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND num_nonnulls(i.indexprs, i.indpred) > 0)
           OR EXISTS (SELECT FROM pg_statistic_ext s WHERE s.stxrelid = c.oid AND s.stxexprs IS NOT NULL)
           OR c.relispartition AND EXISTS (
               SELECT FROM pg_partitioned_table p
               WHERE p.partexprs IS NOT NULL AND p.partrelid IN (SELECT pg_partition_ancestors(c.oid))))
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_roles o ON o.oid = c.relowner
CROSS JOIN LATERAL (
    -- Asking for the size takes a lock for a moment.
    SELECT coalesce(pg_relation_size(c.oid), 0) / current_setting('block_size')::int AS pages) size
LEFT JOIN (
    SELECT attrelid,
           array_agg(attname::text ORDER BY attnum) FILTER (WHERE attgenerated = '') AS columns,
           bool_and(coalesce(t.portable, false)) FILTER (WHERE attgenerated = '') AS portable,
           bool_or(attgenerated <> '' OR t.oid IS NULL) AS has_code
    FROM pg_attribute LEFT JOIN plain_type t ON t.oid = atttypid
    WHERE attrelid >= 16384 AND attnum > 0 AND NOT attisdropped GROUP BY attrelid) a ON a.attrelid = c.oid
WHERE c.oid IN (SELECT unnest(?::oid[]))
ORDER BY size.pages, c.oid
