-- Runs after all other scripts. Default privileges may have given Gemel's objects to other roles.
DO $$
DECLARE
    grantee text;
    keyless regclass;
BEGIN
    FOR grantee IN
        SELECT DISTINCT a.grantee::regrole::text
        FROM pg_namespace n, LATERAL (
            SELECT n.nspacl
            UNION ALL SELECT relacl FROM pg_class WHERE relnamespace = n.oid
            UNION ALL SELECT proacl FROM pg_proc WHERE pronamespace = n.oid) o (acl), aclexplode(o.acl) a
        WHERE n.nspname = 'gemel' AND a.grantee NOT IN (0, n.nspowner)
        UNION SELECT 'PUBLIC'
    LOOP
        EXECUTE format('REVOKE ALL ON SCHEMA gemel FROM %1$s; REVOKE ALL ON ALL TABLES IN SCHEMA gemel FROM %1$s;
                        REVOKE ALL ON ALL SEQUENCES IN SCHEMA gemel FROM %1$s;
                        REVOKE ALL ON ALL ROUTINES IN SCHEMA gemel FROM %1$s', grantee);
    END LOOP;
    -- Another tool's publication FOR ALL TABLES would otherwise keep Gemel from deleting its own rows.
    FOR keyless IN
        SELECT oid FROM pg_class WHERE relnamespace = 'gemel'::regnamespace AND relkind = 'r' AND gemel.key_of(oid) IS NULL
    LOOP
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', keyless);
    END LOOP;
END $$;

-- Events are replayed as the role that they name, so a grant or pg_write_all_data must not be enough to write one.
CREATE FUNCTION gemel.refuse_forgery() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = format('only Gemel''s role may write to %s', TG_RELID::regclass);
    END IF;
    RETURN NULL;
END $$;
REVOKE ALL ON FUNCTION gemel.refuse_forgery() FROM PUBLIC;
CREATE TRIGGER gemel_forgery BEFORE INSERT ON gemel.event EXECUTE FUNCTION gemel.refuse_forgery();
ALTER TABLE gemel.event ENABLE ALWAYS TRIGGER gemel_forgery;
