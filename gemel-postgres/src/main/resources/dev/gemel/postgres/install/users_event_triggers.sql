-- Users' event triggers. PostgreSQL reports no change to one, so they are compared with what the other nodes know.

CREATE TABLE gemel.known_event_trigger (
    name name PRIMARY KEY,
    function oid NOT NULL,
    owner name NOT NULL,
    details text NOT NULL
);

-- An extension's script makes its own on each node.
CREATE FUNCTION gemel.users_event_triggers() RETURNS SETOF gemel.known_event_trigger
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT t.evtname, t.evtfoid, pg_get_userbyid(t.evtowner),
           concat_ws(' ', t.evtevent, t.evtenabled, t.evttags, obj_description(t.oid, 'pg_event_trigger'))
    FROM pg_event_trigger t
    WHERE (SELECT pronamespace FROM pg_proc WHERE oid = t.evtfoid) <> 'gemel'::regnamespace AND NOT EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_event_trigger'::regclass AND objid = t.oid AND deptype = 'e');
END $$;

-- Notes that the other nodes have one of them, or all, as it is here.
CREATE FUNCTION gemel.know_event_triggers(named name DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM gemel.known_event_trigger WHERE name = coalesce(named, name);
    INSERT INTO gemel.known_event_trigger SELECT * FROM gemel.users_event_triggers() WHERE name = coalesce(named, name);
END $$;

-- The statements that make an event trigger as it is here, or drop it, whatever another node has of that name.
CREATE FUNCTION gemel.event_trigger_definition(named name) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('DROP EVENT TRIGGER IF EXISTS %I', named) || (
        SELECT ARRAY[
            format('CREATE EVENT TRIGGER %I ON %I%s EXECUTE FUNCTION %s', named, evtevent,
                   (SELECT ' WHEN TAG IN (' || string_agg(quote_literal(tag), ', ') || ')' FROM unnest(evttags) tag),
                   evtfoid::regprocedure),
            format('ALTER EVENT TRIGGER %I %s', named, CASE evtenabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS'
                                                                       WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' END),
            format('COMMENT ON EVENT TRIGGER %I IS %L', named, obj_description(oid, 'pg_event_trigger'))]
        FROM pg_event_trigger WHERE evtname = named)
$$;

CREATE FUNCTION gemel.send_event_trigger(named name, owner name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM gemel.send_ddl(jsonb_strip_nulls(jsonb_build_object(
        'tag', 'CREATE EVENT TRIGGER', 'role', owner, 'objects', ARRAY['event trigger ' || named],
        'definition', gemel.event_trigger_definition(named),
        'described', (SELECT gemel.description('{}', '[]', NULL, NULL) FROM gemel.node WHERE described))));
END $$;

-- Sends those that have changed. One that went with its function goes on the other nodes in the same way.
CREATE FUNCTION gemel.send_event_triggers() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    changed record;
    locked boolean := false;
BEGIN
    LOOP
        SELECT name, coalesce(present.owner, known.owner) AS owner,
               present.owner IS NOT NULL OR EXISTS (SELECT FROM pg_proc WHERE oid = known.function) AS news
        INTO changed
        FROM gemel.users_event_triggers() present FULL JOIN gemel.known_event_trigger known USING (name)
        WHERE (present.function, present.owner, present.details) IS DISTINCT FROM (known.function, known.owner, known.details)
        LIMIT 1;
        EXIT WHEN NOT FOUND OR NOT EXISTS (SELECT FROM gemel.node WHERE state = 'ready');
        IF NOT locked THEN
            -- Whoever has the lock sends them, and may just have done so.
            locked := pg_try_advisory_xact_lock(hashtextextended('gemel.known_event_trigger', 0));
            EXIT WHEN NOT locked;
            CONTINUE;
        END IF;
        BEGIN
            PERFORM gemel.know_event_triggers(changed.name);
            PERFORM gemel.send_event_trigger(changed.name, changed.owner) WHERE changed.news;
        EXCEPTION WHEN serialization_failure OR unique_violation THEN
            EXIT; -- It was sent after this transaction took its snapshot.
        END;
    END LOOP;
END $$;
