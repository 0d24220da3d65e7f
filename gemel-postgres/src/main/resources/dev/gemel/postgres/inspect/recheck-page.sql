-- A page of the queue, after the given id. Repeated entries and those of tables that no longer replicate are deleted.
-- Every row tells where the next page begins; there is one with no entry if nothing else is left of the page.
WITH run AS (
    SELECT *, sum(coalesce(octet_length(key::text), 0)) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes
    FROM (SELECT * FROM gemel.recheck WHERE id > ? ORDER BY id LIMIT 10000) r
), page AS (
    SELECT *, row_number() OVER (PARTITION BY relid, key_columns, key ORDER BY trust DESC, id DESC) AS nth
    FROM run WHERE coalesce(bytes, 0) < 2000000
), live AS MATERIALIZED (
    SELECT relid, schema, name FROM gemel.replicated WHERE relid = ANY (ARRAY(SELECT DISTINCT relid FROM page))
), dropped AS (
    DELETE FROM gemel.recheck
    WHERE id = ANY (ARRAY(SELECT id FROM page WHERE nth > 1 OR (relid <> 0 AND relid NOT IN (SELECT relid FROM live))))
)
SELECT CASE WHEN EXISTS (SELECT FROM gemel.recheck WHERE id > reach.id) THEN reach.id ELSE 0 END,
       e.id, e.schema, e.name, e.key_columns, e.key, e.trust
FROM (SELECT max(id) FROM page) reach(id)
LEFT JOIN (SELECT * FROM page LEFT JOIN live USING (relid) WHERE nth = 1 AND (relid = 0 OR name IS NOT NULL)) e ON true
ORDER BY e.id
