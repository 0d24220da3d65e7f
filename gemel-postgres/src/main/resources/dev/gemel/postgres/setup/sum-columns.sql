-- The columns that the patterns name and that cannot add up, with the reason. The key is chosen as gemel.key_index
-- does, which is not installed yet.
SELECT name, reason FROM (
    SELECT concat_ws('.', nspname, relname, attname) AS name, CASE
        WHEN NOT EXISTS (
            WITH RECURSIVE base (oid) AS (
                VALUES (atttypid) UNION SELECT typbasetype FROM pg_type t JOIN base USING (oid) WHERE typtype = 'd')
            SELECT FROM base WHERE oid = ANY ('{int2,int4,int8,numeric,float4,float8}'::regtype[]))
            THEN 'its type is ' || format_type(atttypid, NULL) || ', which is not numeric'
        WHEN attgenerated <> '' THEN 'it is generated'
        WHEN key.columns IS NULL THEN 'its table has no usable key'
        WHEN attnum = ANY (key.columns) THEN 'it is part of its table''s key' END AS reason
    FROM pg_attribute a
    JOIN pg_class c ON c.oid = attrelid
    JOIN pg_namespace n ON n.oid = relnamespace
    LEFT JOIN LATERAL (
        SELECT k.columns
        FROM pg_index i, LATERAL (
            SELECT array_agg(attnum) AS columns, array_agg(attname ORDER BY attname) AS names,
                   bool_and(attnotnull AND attgenerated = '') AS usable
            FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])) k
        WHERE indrelid = c.oid AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL
          AND k.usable
        ORDER BY indisreplident DESC, indisprimary DESC, indnkeyatts, k.names LIMIT 1) key ON true
    WHERE relkind IN ('r', 'p') AND relpersistence = 'p' AND c.oid >= 16384 AND nspname <> 'gemel'
      AND attnum > 0 AND NOT attisdropped AND concat_ws('.', nspname, relname, attname) LIKE ANY (?::text[])
      AND NOT concat_ws('.', nspname, relname) LIKE ANY (?::text[])) summed
WHERE reason IS NOT NULL ORDER BY name
