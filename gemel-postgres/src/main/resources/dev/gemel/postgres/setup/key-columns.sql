-- The key that gemel.key_of will choose, for a node in which Gemel is not installed yet.
SELECT k.names
FROM pg_index i, LATERAL (
    SELECT array_agg(a.attname::text ORDER BY a.attname) AS names, bool_and(a.attnotnull AND a.attgenerated = '') AS usable
    FROM pg_attribute a
    WHERE a.attrelid = i.indrelid AND a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])) k
WHERE i.indrelid = ?::regclass AND i.indisunique AND i.indimmediate AND i.indisvalid AND i.indislive
  AND NOT i.indisexclusion AND i.indpred IS NULL AND i.indexprs IS NULL AND k.usable
ORDER BY i.indisreplident DESC, i.indisprimary DESC, i.indnkeyatts, k.names, i.indexrelid
LIMIT 1
