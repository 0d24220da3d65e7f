-- The foreign keys from or to a table or its ancestors that a subscription made, as their tables' owners drop them.
WITH family AS (SELECT t AS relid FROM to_regclass(?) t UNION SELECT a.relid FROM to_regclass(?) t, pg_partition_ancestors(t) a)
SELECT o.id, k.conname
FROM pg_constraint k JOIN gemel.article_object o ON o.local = 'pg_class:' || k.conrelid AND o.subscription = ?
WHERE k.contype = 'f' AND k.conparentid = 0 AND (k.conrelid IN (TABLE family) OR k.confrelid IN (TABLE family))
  AND o.entry #> '{item,parts}' @> jsonb_build_array(jsonb_build_object('kind', 'foreign key', 'name', k.conname))
