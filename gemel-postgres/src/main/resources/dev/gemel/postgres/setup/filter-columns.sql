-- The columns that a filter uses. Without its schema in the path, a type such as citext is silently compared as text,
-- which shows in the parsed filter as an operand with an implicit cast.
SELECT a.attname, a.attgenerated <> '', coalesce((
    SELECT min(o.oprnamespace::regnamespace::text) FROM pg_operator o
    WHERE o.oprleft = a.atttypid AND o.oprnamespace <> 'pg_catalog'::regnamespace
      AND i.indpred::text ~ ('OPEXPR [^{}]*(\{[^{}]*\} )?\{RELABELTYPE :arg \{VAR [^}]*:varattno ' || used.attnum
                             || ' [^}]*\}[^{}]*:relabelformat 2 ')), '')
FROM pg_index i
JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = i.indexrelid
JOIN pg_attribute used ON (used.attrelid, used.attnum) = (d.refobjid, d.refobjsubid)
JOIN pg_attribute a ON a.attrelid = ?::regclass AND a.attname = used.attname
WHERE i.indexrelid = 'pg_temp.gemel_filter'::regclass
ORDER BY a.attnum
