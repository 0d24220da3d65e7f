-- For each unique or exclusion index of a table that is deferrable (true) or not, the condition under which one of its
-- rows collides with the one row of a relation named "candidate", whose columns have the same names.
SELECT string_agg(
           format(CASE WHEN (to_jsonb(i) -> 'indnullsnotdistinct')::boolean
                       THEN '((%1$s)%2$s %3$s (SELECT %1$s FROM candidate) OR (%1$s) IS NULL AND (SELECT %1$s FROM candidate) IS NULL)'
                       ELSE '(%1$s)%2$s %3$s (SELECT %1$s FROM candidate)' END,
                  pg_get_indexdef(i.indexrelid, k.n + 1, false),
                  ' COLLATE ' || nullif(i.indcollation[k.n], 0)::regcollation,
                  format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)),
           ' AND ')
       || coalesce(min(' AND ' || pg_get_expr(i.indpred, i.indrelid)
                       || ' AND (SELECT ' || pg_get_expr(i.indpred, i.indrelid) || ' FROM candidate)'), '')
FROM pg_index i
CROSS JOIN generate_series(0, i.indnkeyatts - 1) k(n)
JOIN pg_opclass c ON c.oid = i.indclass[k.n]
JOIN pg_operator o ON o.oid = coalesce(
    (SELECT conexclop[k.n + 1] FROM pg_constraint WHERE conrelid = i.indrelid AND conindid = i.indexrelid AND conexclop IS NOT NULL),
    (SELECT amopopr FROM pg_amop
     WHERE amopfamily = c.opcfamily AND amoplefttype = c.opcintype AND amoprighttype = c.opcintype AND amopstrategy = 3))
WHERE i.indrelid = ?::oid AND (i.indisunique OR i.indisexclusion) AND i.indimmediate <> ? AND i.indisready
GROUP BY i.indexrelid
