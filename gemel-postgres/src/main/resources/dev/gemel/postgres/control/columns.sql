-- A table's writable columns. A key column comes with its index's own equality, which no search_path can replace.
SELECT a.attname AS name,
       format_type(a.atttypid, -1) AS type,
       a.attidentity = 'a' AS fixed,
       (SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
        FROM pg_index i
        CROSS JOIN unnest(i.indkey::int2[], i.indclass::oid[]) k (attnum, opclass)
        JOIN pg_opclass c ON c.oid = k.opclass
        JOIN pg_amop m ON m.amopfamily = c.opcfamily AND m.amopstrategy = 3
            AND m.amoplefttype = c.opcintype AND m.amoprighttype = c.opcintype
        JOIN pg_operator o ON o.oid = m.amopopr
        WHERE i.indexrelid = gemel.key_index(a.attrelid) AND k.attnum = a.attnum
        LIMIT 1) AS equals
FROM pg_attribute a
WHERE a.attrelid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
ORDER BY a.attnum
