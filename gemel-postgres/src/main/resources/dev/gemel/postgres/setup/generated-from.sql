-- Each generated column, with each column that it is computed from. Version 14 records that for the column itself.
SELECT a.attname, used.attname
FROM pg_attribute a
JOIN pg_attrdef e ON (e.adrelid, e.adnum) = (a.attrelid, a.attnum)
JOIN pg_depend d ON (d.classid, d.objid, d.objsubid) IN (('pg_attrdef'::regclass, e.oid, 0), ('pg_class'::regclass, a.attrelid, a.attnum))
JOIN pg_attribute used ON (used.attrelid, used.attnum) = (d.refobjid, d.refobjsubid) AND used.attnum <> a.attnum
WHERE a.attrelid = ?::regclass AND a.attgenerated <> '' AND d.refclassid = 'pg_class'::regclass
ORDER BY a.attnum, used.attnum
