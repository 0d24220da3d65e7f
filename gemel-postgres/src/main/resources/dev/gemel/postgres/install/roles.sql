-- Roles, their memberships and rights on the database do not cross. These keep DDL that leans on them from going wrong.

-- What a role may do by virtue of the server. It could run DDL as any of the roles listed, so they give it nothing new.
CREATE FUNCTION gemel.powers_of(role name) RETURNS jsonb LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT jsonb_build_object('superuser', r.rolsuper,
            'creates', has_database_privilege(r.oid, current_database(), 'CREATE'),
            'memberOf', ARRAY(
                WITH RECURSIVE above (id) AS (
                    SELECT r.oid WHERE NOT r.rolsuper UNION SELECT roleid FROM above JOIN pg_auth_members ON member = id)
                SELECT pg_get_userbyid(id) FROM above
                WHERE id <> r.oid AND pg_has_role(r.oid, id,
                    CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'MEMBER' ELSE 'SET' END)))
        FROM pg_roles r WHERE r.rolname = role);
END $$;

-- Gives a role the powers that it has on the source, if it or a role above it is one that Gemel made and nobody has
-- taken over. Returns the statements that take them back, which the caller runs in the same transaction.
CREATE FUNCTION gemel.lend(role name, superuser boolean, creates boolean, member_of name[]) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = error AS $$
DECLARE
    stand_ins name[] := ARRAY(SELECT rolname FROM pg_roles WHERE rolname = ANY (member_of || role) AND NOT rolcanlogin
                                AND rolname IN (SELECT name FROM gemel.created_role));
    loan record;
BEGIN
    IF stand_ins = '{}' OR (SELECT rolsuper FROM pg_roles WHERE rolname = role) THEN
        RETURN;
    END IF;
    FOR loan IN
        SELECT format('ALTER ROLE %I SUPERUSER', role) AS give, format('ALTER ROLE %I NOSUPERUSER', role) AS take
        WHERE superuser
        UNION ALL
        SELECT format('GRANT CREATE ON DATABASE %I TO %I', current_database(), role),
               format('REVOKE CREATE ON DATABASE %I FROM %I', current_database(), role)
        WHERE creates AND NOT superuser AND NOT has_database_privilege(role, current_database(), 'CREATE')
        UNION ALL
        SELECT format('GRANT %I TO %I', rolname, role), format('REVOKE %I FROM %I', rolname, role)
        FROM pg_roles WHERE rolname = ANY (member_of) AND NOT pg_has_role(role, oid, 'MEMBER')
    LOOP
        BEGIN
            EXECUTE loan.give;
            RETURN NEXT loan.take;
        EXCEPTION WHEN insufficient_privilege OR invalid_grant_operation THEN
            NULL; -- If the statement needs it, its own error says so.
        END;
    END LOOP;
END $$;

CREATE FUNCTION gemel.owners() RETURNS TABLE (object text, owner name)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = on SET enable_hashjoin = on AS $$
    SELECT o.object, pg_get_userbyid(o.owner)
    FROM (SELECT 'relation ' || oid::regclass, relowner, relnamespace FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'f', 'c')
          UNION ALL SELECT 'routine ' || oid::regprocedure, proowner, pronamespace FROM pg_proc
          UNION ALL SELECT 'type ' || oid::regtype, typowner, typnamespace FROM pg_type WHERE typtype IN ('d', 'e', 'r')
          UNION ALL SELECT 'extension ' || extname, extowner, extnamespace FROM pg_extension
          UNION ALL SELECT 'schema ' || nspname, nspowner, oid FROM pg_namespace) o (object, owner, schema)
    JOIN pg_namespace n ON n.oid = o.schema
    WHERE n.nspname !~ '^(pg_|information_schema$|gemel$)'
$$;

-- Who got a role's objects in a REASSIGN OWNED that nothing reported, given the owners that the source's objects had
-- after DROP OWNED. NULL if none of them is left there.
CREATE FUNCTION gemel.heir_of(role name, survivors jsonb) RETURNS name
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    heirs name[];
    kept text;
BEGIN
    SELECT array_agg(DISTINCT survivors ->> object), min(object) FILTER (WHERE survivors ? object) INTO heirs, kept
    FROM gemel.owners() WHERE owner = role;
    IF kept IS NULL THEN
        RETURN NULL;
    -- REASSIGN OWNED has one heir, and also takes the role's other databases and its tablespaces.
    ELSIF cardinality(heirs) > 1
            OR EXISTS (SELECT FROM pg_database WHERE pg_get_userbyid(datdba) = role AND datname <> current_database())
            OR EXISTS (SELECT FROM pg_tablespace WHERE pg_get_userbyid(spcowner) = role) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'it would drop %s, which role %I owns on the source. Give such objects their new owners here first',
            kept, survivors ->> kept);
    END IF;
    RETURN heirs[1];
END $$;
