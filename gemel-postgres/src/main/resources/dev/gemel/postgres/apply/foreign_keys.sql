-- The foreign keys that point at a table (true) or from it (false), or at or from a partitioned table that it belongs
-- to. Of the latter only validated ones count, since under the others an old row may rightly have no parent.
SELECT c.conname,
       CASE child.relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || c.conrelid::regclass,
       CASE parent.relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || c.confrelid::regclass,
       pairs.child_columns, pairs.parent_columns, pairs.operators, c.confdeltype::text,
       -- Version 15 and later can name the columns to set.
       coalesce((SELECT array_agg(a.attname::text) FROM pg_attribute a
                 WHERE a.attrelid = c.conrelid AND to_jsonb(c) -> 'confdelsetcols' @> to_jsonb(a.attnum)),
                pairs.child_columns)
FROM (SELECT t.relid FROM (SELECT ?::oid AS relid) given
      CROSS JOIN LATERAL (SELECT given.relid UNION SELECT relid::oid FROM pg_partition_ancestors(given.relid)) t) mine
-- pg_constraint has no index on the referenced table, but pg_depend has.
CROSS JOIN LATERAL (SELECT DISTINCT objid FROM pg_depend
                    WHERE refclassid = 'pg_class'::regclass AND refobjid = mine.relid
                      AND classid = 'pg_constraint'::regclass) d
JOIN pg_constraint c ON c.oid = d.objid AND c.contype = 'f' AND c.conparentid = 0
    AND CASE WHEN ? THEN c.confrelid = mine.relid ELSE c.conrelid = mine.relid AND c.convalidated END
JOIN pg_class child ON child.oid = c.conrelid
JOIN pg_class parent ON parent.oid = c.confrelid
CROSS JOIN LATERAL (
    SELECT array_agg(f.attname::text ORDER BY k.n) AS child_columns, array_agg(p.attname::text ORDER BY k.n) AS parent_columns,
           array_agg(format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname) ORDER BY k.n) AS operators
    FROM unnest(c.conkey, c.confkey, c.conpfeqop) WITH ORDINALITY k(child, parent, operator, n)
    JOIN pg_attribute f ON f.attrelid = c.conrelid AND f.attnum = k.child
    JOIN pg_attribute p ON p.attrelid = c.confrelid AND p.attnum = k.parent
    JOIN pg_operator o ON o.oid = k.operator) pairs
-- Version 18 has keys that are not enforced, and keys over periods.
WHERE coalesce((to_jsonb(c) -> 'conenforced')::boolean, true) AND NOT coalesce((to_jsonb(c) -> 'conperiod')::boolean, false)
ORDER BY c.oid
