-- A table's columns. Values are cast to the base type without its modifier, so that assignment checks them: an
-- explicit cast would cut a long value silently.
SELECT a.attname, format_type(base.oid, -1),
       base.oid < 16384 OR (base.typtype = 'b' AND coalesce(element.typtype, 'b') = 'b'),
       equality.operator, coalesce(equality.leading, false),
       CASE WHEN a.attgenerated <> '' THEN coalesce(pg_get_expr(d.adbin, d.adrelid), '') END,
       a.attidentity = 'a', a.atthasdef OR a.attidentity <> '' OR own.typdefault IS NOT NULL,
       CASE WHEN a.atthasmissing THEN array_to_string(a.attmissingval, '') END,
       nullif(a.attcollation, 0)::regcollation::text
FROM pg_attribute a
JOIN pg_type own ON own.oid = a.atttypid
CROSS JOIN LATERAL (
    WITH RECURSIVE chain AS (
        SELECT own.oid, own.typtype, own.typbasetype, own.typelem
        UNION ALL
        SELECT t.oid, t.typtype, t.typbasetype, t.typelem FROM chain JOIN pg_type t ON t.oid = chain.typbasetype)
    SELECT * FROM chain WHERE typtype <> 'd') base
LEFT JOIN pg_type element ON element.oid = base.typelem
LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
-- The index's own operator: under Gemel's search_path a plain = would compare citext as text, and miss the index.
LEFT JOIN LATERAL (
    SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname) AS operator, k.n = 0 AS leading
    FROM pg_index i
    CROSS JOIN generate_series(0, i.indnkeyatts - 1) k(n)
    JOIN pg_opclass c ON c.oid = i.indclass[k.n] AND c.opcmethod = 403
    JOIN pg_amop m ON m.amopfamily = c.opcfamily AND m.amoplefttype = c.opcintype AND m.amoprighttype = c.opcintype
                  AND m.amopstrategy = 3
    JOIN pg_operator o ON o.oid = m.amopopr
    WHERE i.indrelid = a.attrelid AND i.indkey[k.n] = a.attnum AND i.indisvalid AND i.indpred IS NULL
    ORDER BY i.indisunique DESC, k.n LIMIT 1) equality ON true
WHERE a.attrelid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY a.attnum
