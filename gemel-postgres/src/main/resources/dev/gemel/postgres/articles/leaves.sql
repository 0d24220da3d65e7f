-- The tables that hold the rows of one, and whether each is known not to be live.
WITH RECURSIVE tree (relid) AS (
    SELECT to_regclass(?)::oid UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = relid)
SELECT o.id, EXISTS (SELECT FROM gemel.subscribed_table t
                     WHERE (t.subscription, t.schema, t.name) = (o.subscription, n.nspname, c.relname) AND NOT t.live),
       o.entry ->> 'state' = 'BARE'
FROM tree JOIN pg_class c ON c.oid = tree.relid JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN gemel.article_object o ON o.local = 'pg_class:' || c.oid AND o.subscription = ?
WHERE c.relkind = 'r'
