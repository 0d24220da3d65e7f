-- What a snapshot does not pin: the server takes these from the newest catalog when it prints a definition or a
-- value. Seen from the snapshot, a catalog row that has changed since has an xmax.
WITH space AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_'),
relation AS (SELECT xmax, * FROM pg_class WHERE oid >= 16384 AND relnamespace IN (TABLE space))
SELECT xmax, format('schema %s #%s', nspname, oid) AS fact, false AS in_values
FROM pg_namespace WHERE nspname !~ '^pg_'
UNION ALL
SELECT xmax, format('%s #%s %s %s', relname, oid, relnamespace, CASE relkind WHEN 'c' THEN relnatts END), relkind = 'c'
FROM relation
UNION ALL
SELECT a.xmax, format('column %s.%s #%s %s %s %s', relname, attname, attrelid, attnum, atttypid, atttypmod), relkind = 'c'
FROM pg_attribute a JOIN relation r ON r.oid = attrelid WHERE attnum > 0
UNION ALL
SELECT xmax, format('type %s #%s %s', typname, oid, typnamespace), false
FROM pg_type WHERE oid >= 16384 AND typnamespace IN (TABLE space)
UNION ALL
SELECT xmax, format('enum value %s #%s', enumlabel, oid), true FROM pg_enum
UNION ALL
SELECT xmax, format('function %s #%s %s', proname, oid, pronamespace), false
FROM pg_proc WHERE oid >= 16384 AND pronamespace IN (TABLE space)
UNION ALL
SELECT xmax, format('constraint %s #%s', conname, oid), false
FROM pg_constraint WHERE oid >= 16384 AND connamespace IN (TABLE space)
UNION ALL
SELECT t.xmax, format('trigger %s #%s', tgname, t.oid), false FROM pg_trigger t JOIN relation r ON r.oid = tgrelid
UNION ALL
SELECT xmax, format('collation %s #%s %s', collname, oid, collnamespace), false FROM pg_collation WHERE oid >= 16384
UNION ALL
SELECT xmax, format('operator %s #%s %s', oprname, oid, oprnamespace), false FROM pg_operator WHERE oid >= 16384
UNION ALL
SELECT xmax, format('statistics %s #%s %s', stxname, oid, stxnamespace), false FROM pg_statistic_ext
