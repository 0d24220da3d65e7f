-- For each armed sequence, a query for the furthest value that the twin may have drawn. It gives no row if none is known.
SELECT ARRAY[nspname, c.relname, format('SELECT v::bigint FROM (%s) furthest (v) WHERE v BETWEEN %s AND %s',
    CASE WHEN g.increment IN (1, -1)
        THEN format('SELECT %s(%I) FROM %s', CASE g.increment WHEN 1 THEN 'max' ELSE 'min' END, attname, attrelid::regclass)
        ELSE format('SELECT last_value + %s::numeric FROM %s', sign(seqincrement)::int * (gemel.stripes(s)).width, g.relid)
    END, seqmin, seqmax)]::text[]
FROM gemel.sequence g
JOIN pg_sequence s ON seqrelid = g.relid
JOIN pg_class c ON c.oid = g.relid
JOIN pg_namespace n ON n.oid = relnamespace
LEFT JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = (c.tableoid, c.oid, c.tableoid) AND deptype IN ('a', 'i')
LEFT JOIN pg_attribute a ON (attrelid, attnum) = (d.refobjid, d.refobjsubid)
    AND atttypid = ANY ('{int2,int4,int8}'::regtype[])
WHERE g.increment NOT IN (1, -1) OR attname IS NOT NULL
