-- Keeps ordinary roles' code away from Gemel's rights.

-- Whether writing the table may run code that its owner chose. Defaults run only for columns that are not supplied.
CREATE FUNCTION gemel.has_code(relid oid, supplied int) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_constraint WHERE conrelid = relid AND contype = 'c')
        OR EXISTS (SELECT FROM pg_index WHERE indrelid = relid AND (indexprs IS NOT NULL OR indpred IS NOT NULL))
        OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = relid AND ev_enabled IN ('A', 'R'))
        OR EXISTS (SELECT FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
                   WHERE t.tgrelid = relid AND p.pronamespace <> 'gemel'::regnamespace
                     AND (t.tgenabled IN ('A', 'R')
                          OR t.tgenabled = 'O' AND current_setting('session_replication_role') <> 'replica'))
        OR EXISTS (SELECT FROM pg_partition_ancestors(relid) a JOIN pg_partitioned_table p ON p.partrelid = a.relid
                   WHERE p.partexprs IS NOT NULL)
        OR (SELECT coalesce(bool_or(a.attgenerated <> ''
                                    -- Only a superuser makes base types; any other may carry checks or casts.
                                    OR (a.atttypid >= 16384 AND (t.typtype <> 'b' OR e.typtype <> 'b')))
                            OR (bool_or(a.atthasdef) AND count(*) IS DISTINCT FROM supplied), false)
            FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type e ON e.oid = t.typelem
            WHERE a.attrelid = relid AND a.attnum > 0 AND NOT a.attisdropped);
END $$;

-- The role to write a table as, or NULL if Gemel may write it itself. The lock keeps the answer true.
CREATE FUNCTION gemel.writer_of(relid oid, supplied int DEFAULT NULL) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    owner record;
    helper text;
BEGIN
    EXECUTE format('LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE', relid::regclass);
    SELECT r.oid, r.rolname, r.rolsuper, c.relrowsecurity AND c.relforcerowsecurity AND NOT r.rolbypassrls AS policed
    INTO owner FROM pg_class c JOIN pg_roles r ON r.oid = c.relowner WHERE c.oid = relid;
    IF owner.rolsuper OR owner.rolname = current_user OR NOT gemel.has_code(relid, supplied) THEN
        RETURN NULL;
    ELSIF NOT owner.policed THEN
        RETURN owner.rolname;
    END IF;
    -- Forced row security binds even the owner, so a member of the owner that bypasses it does the writing.
    helper := 'gemel_rls_' || owner.oid;
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = helper) THEN
        EXECUTE format('CREATE ROLE %I NOLOGIN BYPASSRLS IN ROLE %I', helper, owner.rolname);
        IF NOT pg_has_role(helper, 'USAGE') THEN
            EXECUTE format('GRANT %I TO CURRENT_USER', helper);
        END IF;
    END IF;
    RETURN helper;
END $$;

-- The name of this session's definer function for a role. Its owner could alter it, so it is checked at each use.
CREATE FUNCTION gemel.runner(role text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    owner oid := quote_ident(role)::regrole;
    runner text := 'gemel_as_' || owner;
    signature text := format('pg_temp.%I(text, gemel.cells[], text[])', runner);
    mode text := coalesce(current_setting('gemel.quiet', true), '');
    grantee text;
    -- Deferred triggers and held cursors would otherwise run at commit, as Gemel.
    body constant text := $body$
        BEGIN
            IF $3 IS NULL THEN
                RETURN QUERY EXECUTE $1 USING $2;
            ELSE
                PERFORM pg_catalog.set_config($3[i], $3[i + 1], true)
                FROM pg_catalog.generate_series(1, pg_catalog.cardinality($3), 2) i;
                EXECUTE $1;
            END IF;
            SET CONSTRAINTS ALL IMMEDIATE;
        END $body$;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_proc WHERE proname = runner::name AND pronamespace = pg_my_temp_schema()
                   HAVING count(*) = 1 AND bool_and(prosecdef AND proowner = owner AND prosrc = body
                                                    AND proconfig IS NULL AND provolatile = 'v')) THEN
        PERFORM gemel.quiet(true);
        PERFORM gemel.drop_runners(runner);
        EXECUTE format('CREATE FUNCTION %s RETURNS SETOF text[] LANGUAGE plpgsql SECURITY DEFINER AS %L', signature, body);
        FOR grantee IN SELECT DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
                       FROM pg_proc p, aclexplode(coalesce(p.proacl, acldefault('f', p.proowner))) a
                       WHERE p.proname = runner::name AND p.pronamespace = pg_my_temp_schema() AND a.grantee <> p.proowner LOOP
            EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s', signature, grantee);
        END LOOP;
        EXECUTE format('ALTER FUNCTION %s OWNER TO %I', signature, role);
        PERFORM set_config('gemel.quiet', mode, false);
    END IF;
    RETURN runner;
END $$;

CREATE FUNCTION gemel.drop_runners(named text DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    runner regprocedure;
    mode text := coalesce(current_setting('gemel.quiet', true), '');
BEGIN
    PERFORM gemel.quiet(true);
    FOR runner IN SELECT oid FROM pg_proc WHERE pronamespace = pg_my_temp_schema()
                  AND proname >= 'gemel_as_' AND proname < 'gemel_as`' AND proname = coalesce(named, proname) LOOP
        EXECUTE format('DROP ROUTINE %s CASCADE', runner);
    END LOOP;
    PERFORM set_config('gemel.quiet', mode, false);
END $$;

-- Grows when the present subtransaction first writes.
CREATE FUNCTION gemel.transaction_ids() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'transactionid');
END $$;

-- A deferred trigger can defer more work as it fires, which would run at commit with Gemel's rights. No view lists such work,
-- but only a write makes any. This fires what there is as the role, and returns whether that wrote nothing.
CREATE FUNCTION gemel.fire_deferred(role text, settings text[]) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    before bigint := gemel.transaction_ids();
BEGIN
    EXECUTE format('SELECT count(*) FROM pg_temp.%I($1, NULL, $2)', gemel.runner(role)) USING 'SELECT', coalesce(settings, '{}');
    RESET ALL;
    RETURN gemel.transaction_ids() = before;
EXCEPTION WHEN no_data_found THEN
    -- The handler is here for its subtransaction.
    RAISE;
END $$;

-- Runs a statement as a role: a query for text[] rows if settings is NULL, else one for no rows under those
-- name-value pairs. Afterwards nothing that the role's code left in the session may reach Gemel's own statements.
CREATE FUNCTION gemel.run_as(role text, statement text, cells gemel.cells[], settings text[])
RETURNS SETOF text[] LANGUAGE plpgsql AS $$
DECLARE
    kept constant text[] := '{lock_timeout,session_replication_role,synchronous_commit,enable_seqscan,enable_hashjoin,enable_mergejoin,enable_nestloop}';
    kept_values text[] := ARRAY(SELECT current_setting(name) FROM unnest(kept) name);
    mode text := coalesce(current_setting('gemel.quiet', true), '');
    settled boolean := false;
BEGIN
    RETURN QUERY EXECUTE format('SELECT * FROM pg_temp.%I($1, $2, $3)', gemel.runner(role)) USING statement, cells, settings;
    FOR round IN 0..100 LOOP
        RESET ALL;
        PERFORM set_config(name, value, true) FROM unnest(kept, kept_values) k(name, value) WHERE current_setting(name) <> value;
        PERFORM set_config('gemel.quiet', mode, false);
        -- A trigger that has just been altered may have been deferrable.
        EXIT WHEN settled OR NOT EXISTS (SELECT FROM pg_trigger WHERE tgconstraint > 0 AND tgdeferrable)
            AND pg_stat_get_xact_tuples_updated('pg_trigger'::regclass) = 0 AND current_setting('track_counts')::boolean;
        IF round = 100 THEN
            RAISE 'triggers of role % have deferred more work 100 times in a row', role USING ERRCODE = 'insufficient_privilege';
        END IF;
        settled := gemel.fire_deferred(role, settings);
    END LOOP;
    IF EXISTS (SELECT FROM pg_prepared_statements WHERE from_sql) OR EXISTS (SELECT FROM pg_cursors WHERE is_holdable) THEN
        RAISE 'code of role % left a prepared statement or a held cursor in Gemel''s session', role
            USING ERRCODE = 'insufficient_privilege';
    END IF;
END $$;
