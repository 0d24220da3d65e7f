-- The sequences that a subscription has brought, and those behind its tables' identity columns.
WITH own AS (
    SELECT split_part(local, ':', 2)::oid AS relid FROM gemel.article_object
    WHERE subscription = ? AND starts_with(local, 'pg_class:'))
SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind = 'S' AND (c.oid IN (TABLE own) OR c.oid IN (
    SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'i' AND refobjid IN (TABLE own)))
