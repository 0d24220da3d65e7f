-- The schemas whose names begin with "s", in words that all versions share, and by none of Gemel's functions.
WITH space AS (SELECT oid FROM pg_namespace WHERE nspname LIKE 's%'),
     own AS (SELECT * FROM pg_class WHERE relnamespace IN (TABLE space)),
     types AS (SELECT * FROM pg_type WHERE typnamespace IN (TABLE space) AND typcategory <> 'A'),
     routines AS (SELECT * FROM pg_proc WHERE pronamespace IN (TABLE space) AND prolang <> 12)
SELECT concat_ws(' ', oid::regclass, relkind, relowner::regrole, relpersistence, relrowsecurity, relforcerowsecurity, reloptions,
                 pg_get_expr(relpartbound, oid), obj_description(oid, 'pg_class'),
                 ARRAY(SELECT inhparent::regclass FROM pg_inherits WHERE inhrelid = oid),
                 ARRAY(SELECT concat(grantee::regrole, privilege_type, is_grantable) FROM aclexplode(nullif(relacl, '{}'))
                       WHERE grantee <> relowner AND privilege_type <> 'MAINTAIN' ORDER BY 1)) FROM own
UNION ALL SELECT concat_ws(' ', attrelid::regclass, attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
                           CASE WHEN NOT relispartition THEN attidentity END, attgenerated, attacl, pg_get_expr(adbin, adrelid),
                           col_description(attrelid, attnum))
FROM pg_attribute JOIN own ON own.oid = attrelid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
WHERE attnum > 0 AND NOT attisdropped AND relkind NOT IN ('i', 'I')
UNION ALL SELECT concat(pg_get_indexdef(indexrelid), indisvalid) FROM pg_index WHERE indrelid IN (SELECT oid FROM own)
UNION ALL SELECT concat_ws(' ', conrelid::regclass, contypid::regtype, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'))
FROM pg_constraint WHERE connamespace IN (TABLE space) AND contype <> 'n' AND NOT (contype = 'f' AND conparentid <> 0)
UNION ALL SELECT concat(pg_get_triggerdef(oid), tgenabled) FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM own) AND NOT tgisinternal AND tgparentid = 0
UNION ALL SELECT concat_ws(' ', polrelid::regclass, polname, polpermissive, polroles::regrole[], pg_get_expr(polqual, polrelid)) FROM pg_policy
UNION ALL SELECT concat_ws(' ', seqrelid::regclass, seqtypid::regtype, seqincrement, seqmax) FROM pg_sequence WHERE seqrelid IN (SELECT oid FROM own)
UNION ALL SELECT concat_ws(' ', oid::regtype, typtype, typowner::regrole, typnotnull, pg_get_expr(typdefaultbin, 0),
                           ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = types.oid ORDER BY enumsortorder)) FROM types
UNION ALL SELECT concat_ws(' ', oid::regprocedure, proowner::regrole, prosrc, has_function_privilege('public', oid, 'EXECUTE')) FROM routines
UNION ALL SELECT pg_get_statisticsobjdef(oid) FROM pg_statistic_ext
