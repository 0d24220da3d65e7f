-- For each constraint that replicated rows can break: whether it is a foreign key, its table, its name, the tables
-- that checking it reads, and a query for the values that break it.
WITH checked AS (
    SELECT k.*, n.nspname, c.relname,
           CASE c.relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || c.oid::regclass AS source,
           (SELECT string_agg('t.' || quote_ident(attname), ', ' ORDER BY array_position(k.conkey, attnum))
            FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (k.conkey)) AS columns,
           (SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(k.conkey, attnum))
            FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (k.conkey)) AS names
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE k.conparentid = 0 AND k.convalidated AND c.relpersistence = 'p'
      AND n.nspname !~ '^(pg_|information_schema$|gemel$)'
      -- A temporal key matches by overlap, and is not checked here.
      AND to_jsonb(k) ->> 'conperiod' IS DISTINCT FROM 'true'
)
SELECT true, k.nspname, k.relname, k.conname, ARRAY[k.conrelid, k.confrelid]::text[], k.names,
       format('SELECT DISTINCT ROW(%s)::text COLLATE "C" FROM %s t WHERE num_nulls(%1$s) = 0 '
              'AND NOT EXISTS (SELECT FROM %3$s p WHERE %s)',
              k.columns, k.source, CASE parent.relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || parent.oid::regclass, m.matches)
FROM checked k
JOIN pg_class parent ON parent.oid = k.confrelid
CROSS JOIN LATERAL (
    SELECT string_agg(format('p.%I%s OPERATOR(%s.%s) t.%I%s%s',
                      p.attname, CASE WHEN l.typtype <> 'p' THEN '::' || format_type(l.oid, -1) END,
                      o.oprnamespace::regnamespace, o.oprname,
                      t.attname, CASE WHEN r.typtype <> 'p' THEN '::' || format_type(r.oid, -1) END,
                      CASE WHEN p.attcollation <> 0 THEN ' COLLATE ' || p.attcollation::regcollation END), ' AND ') AS matches,
           -- Only a user's own cast joins an enum or a composite to another type.
           bool_and(t.atttypid = p.atttypid OR NOT EXISTS (
               SELECT FROM pg_cast u JOIN pg_proc f ON f.oid = u.castfunc JOIN pg_roles fo ON fo.oid = f.proowner
               WHERE u.oid >= 16384 AND u.castcontext = 'i' AND u.casttarget = o.oprright AND NOT fo.rolsuper)) AS plain
    FROM unnest(k.conkey, k.confkey, k.conpfeqop) pair(child, parent, op)
    JOIN pg_attribute t ON (t.attrelid, t.attnum) = (k.conrelid, pair.child)
    JOIN pg_attribute p ON (p.attrelid, p.attnum) = (k.confrelid, pair.parent)
    JOIN pg_operator o ON o.oid = pair.op
    JOIN pg_type l ON l.oid = o.oprleft
    JOIN pg_type r ON r.oid = o.oprright) m
WHERE k.contype = 'f' AND m.plain
UNION ALL
SELECT false, k.nspname, k.relname, k.conname, ARRAY[k.conrelid]::text[], k.names,
       format('SELECT ROW(%s)::text COLLATE "C" FROM %s t WHERE num_nulls(%1$s) = 0 OR %3$s GROUP BY %1$s HAVING count(*) > 1',
              k.columns, k.source, coalesce(to_jsonb(i) ->> 'indnullsnotdistinct', 'false'))
FROM checked k JOIN pg_index i ON i.indexrelid = k.conindid
WHERE k.contype IN ('p', 'u') AND k.condeferrable
ORDER BY 2, 3, 4
