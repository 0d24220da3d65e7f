-- Notes that Gemel's triggers leave for each other in session settings. Any role can set those, so they are signed.

CREATE FUNCTION gemel.signature(message text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN encode(sha256(convert_to(
        json_build_array(message, pg_backend_pid(), session_user, (SELECT secret FROM gemel.node))::text,
        getdatabaseencoding())), 'hex');
END $$;

-- Keeps a value until the transaction ends; NULL forgets it. A rollback takes it back.
CREATE FUNCTION gemel.note(topic text, value text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('gemel.' || topic, CASE WHEN value IS NULL THEN ''
        ELSE gemel.signature(concat_ws(' ', topic, extract(epoch FROM now()), value)) || value END, true);
END $$;

CREATE FUNCTION gemel.noted(topic text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    signed text := current_setting('gemel.' || topic, true);
    value text := substr(signed, 65);
BEGIN
    IF signed IS NULL OR signed = '' THEN
        RETURN NULL;
    END IF;
    RETURN CASE WHEN left(signed, 64) = gemel.signature(concat_ws(' ', topic, extract(epoch FROM now()), value))
                THEN value END;
END $$;

-- Whether a role has all the rights of the one that installed Gemel.
CREATE FUNCTION gemel.is_trusted(role name) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN pg_has_role(role, (SELECT nspowner FROM pg_namespace WHERE nspname = 'gemel'), 'USAGE');
END $$;

-- While a session is quiet, its DDL is armed, but neither captured nor refused.
CREATE FUNCTION gemel.quiet(wanted boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT gemel.is_trusted(session_user) THEN
        RAISE insufficient_privilege USING MESSAGE = 'only Gemel''s role may keep schema changes from the other nodes';
    END IF;
    PERFORM set_config('gemel.quiet', CASE WHEN wanted THEN gemel.signature('quiet') ELSE '' END, false);
END $$;

-- Like quiet, but on a node with one-way subscribers the session's DDL is captured for them.
CREATE FUNCTION gemel.relay(wanted boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM gemel.quiet(false);
    PERFORM set_config('gemel.quiet', gemel.signature('relay'), false) WHERE wanted;
END $$;

CREATE FUNCTION gemel.is_relaying() RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM gemel.node WHERE relays AND state <> 'copying')
        AND coalesce(current_setting('gemel.quiet', true), '') = gemel.signature('relay');
END $$;

CREATE FUNCTION gemel.is_quiet() RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    signed text := coalesce(current_setting('gemel.quiet', true), '');
BEGIN
    IF signed = '' THEN
        RETURN false;
    END IF;
    RETURN (signed = gemel.signature('quiet') OR signed = gemel.signature('relay')) AND gemel.is_trusted(session_user);
END $$;

-- Runs statements of Gemel's own, which its event triggers ignore and those of users do not see.
CREATE FUNCTION gemel.run_own(VARIADIC statements text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    was_own text := gemel.noted('own');
    was_role text := current_setting('session_replication_role');
    -- Changing the role discards all of the session's plans, so it is done only when it matters.
    watched boolean := was_role <> 'replica' AND EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled = 'O');
    statement text;
BEGIN
    PERFORM gemel.note('own', 'on');
    IF watched THEN
        PERFORM set_config('session_replication_role', 'replica', true);
    END IF;
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
    IF watched THEN
        PERFORM set_config('session_replication_role', was_role, true);
    END IF;
    PERFORM gemel.note('own', was_own);
END $$;
