-- What a database holds that never reaches its twin, as sentences.
WITH found (place, what, name) AS (
    SELECT 1, 'rows of unlogged tables stay local', oid::regclass::text
    FROM pg_class WHERE relkind = 'r' AND relpersistence = 'u' AND relnamespace::regnamespace::text <> 'gemel'
    UNION ALL
    SELECT 2, 'large objects are neither copied nor replicated', count(*) || ' found'
    FROM pg_largeobject_metadata HAVING count(*) > 0
    UNION ALL
    -- Only names: a setting's value may be a secret.
    SELECT 3, 'settings of the database and of roles are neither copied nor replicated',
           split_part(setting, '=', 1) || coalesce(' for ' || nullif(setrole, 0)::regrole, '')
    FROM pg_db_role_setting, unnest(setconfig) setting
    WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
    UNION ALL
    SELECT 4, 'NOTIFY reaches only listeners on the twin where it ran; these functions use it', oid::regproc::text
    FROM pg_proc WHERE oid >= 16384 AND pronamespace::regnamespace::text <> 'gemel' AND prosrc ~* '\m(pg_)?notify\M'
    UNION ALL
    SELECT 5, 'publications are not copied', pubname::text FROM pg_publication WHERE NOT starts_with(pubname, 'gemel')
    UNION ALL
    SELECT 6, 'a new replication slot has to wait for prepared transactions', gid FROM pg_prepared_xacts
    UNION ALL
    SELECT 7, 'text that is not valid UTF-8 stops replication, and the database''s encoding admits it', 'SQL_ASCII'
    WHERE current_setting('server_encoding') = 'SQL_ASCII'
)
SELECT what || ': ' || array_to_string((array_agg(name ORDER BY name))[:5], ', ')
       || CASE WHEN count(*) > 5 THEN format(' and %s more', count(*) - 5) ELSE '' END
FROM found GROUP BY place, what ORDER BY place
