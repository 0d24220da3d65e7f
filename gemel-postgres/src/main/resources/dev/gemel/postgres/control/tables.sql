-- Every table, and whether it or one of its partitions is captured. An empty partitioned table gets the benefit of doubt.
WITH captured AS (
    SELECT r.prrelid AS relid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
    WHERE p.pubname IN ('gemel', 'gemel_inserts'))
SELECT n.nspname, c.relname,
       c.oid IN (TABLE captured UNION SELECT up.relid FROM captured, pg_partition_ancestors(captured.relid) up)
           OR c.relkind = 'p' AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND c.oid >= 16384
  AND n.nspname NOT IN ('gemel', 'information_schema')
