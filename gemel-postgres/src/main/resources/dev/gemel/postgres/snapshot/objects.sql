-- What users have made in a database, as far as it can be dropped by itself, in an order to drop it in.
WITH object (stage, classid, objid, space) AS (
    SELECT 0, e.tableoid, e.oid, pronamespace FROM pg_event_trigger e JOIN pg_proc p ON p.oid = evtfoid
    UNION ALL SELECT 1, tableoid, oid, relnamespace FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
    UNION ALL SELECT 2, tableoid, oid, relnamespace FROM pg_class WHERE relkind = 'S'
    UNION ALL SELECT 3, tableoid, oid, 0 FROM pg_cast
    UNION ALL SELECT 4, tableoid, oid, typnamespace FROM pg_type
    UNION ALL SELECT 5, tableoid, oid, pronamespace FROM pg_proc
    UNION ALL SELECT 6, tableoid, oid, oprnamespace FROM pg_operator
    UNION ALL SELECT 6, tableoid, oid, opfnamespace FROM pg_opfamily
    UNION ALL SELECT 6, tableoid, oid, collnamespace FROM pg_collation
    UNION ALL SELECT 6, tableoid, oid, connamespace FROM pg_conversion
    UNION ALL SELECT 6, tableoid, oid, cfgnamespace FROM pg_ts_config
    UNION ALL SELECT 6, tableoid, oid, dictnamespace FROM pg_ts_dict
    UNION ALL SELECT 6, tableoid, oid, prsnamespace FROM pg_ts_parser
    UNION ALL SELECT 6, tableoid, oid, tmplnamespace FROM pg_ts_template
    UNION ALL SELECT 6, tableoid, oid, 0 FROM pg_foreign_server
    UNION ALL SELECT 6, tableoid, oid, 0 FROM pg_foreign_data_wrapper
    UNION ALL SELECT 6, tableoid, oid, 0 FROM pg_language
    UNION ALL SELECT 6, tableoid, oid, 0 FROM pg_am
    UNION ALL SELECT 7, tableoid, oid, 0 FROM pg_extension
    UNION ALL SELECT 8, tableoid, oid, oid FROM pg_namespace WHERE nspname <> 'public'
)
SELECT stage >= 7 AS container, stage, objid, id.type, id.identity
FROM (SELECT * FROM object
      WHERE objid >= 16384
        AND space NOT IN (SELECT oid FROM pg_namespace WHERE nspname ~ '^(pg_temp|pg_toast|gemel$)')
        AND NOT EXISTS (SELECT FROM pg_depend d
                        WHERE (d.classid, d.objid, d.objsubid) = (object.classid, object.objid, 0)
                          AND d.deptype IN ('e', 'i'))
      OFFSET 0) own, pg_identify_object(classid, objid, 0) id
WHERE id.identity IS NOT NULL
