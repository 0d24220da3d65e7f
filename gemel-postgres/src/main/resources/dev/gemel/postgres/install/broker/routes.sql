-- Routes and priorities, and how a dialog finds its own.

CREATE FUNCTION gemel.broker_check_route(r gemel.broker_route) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_check_name('service', r.service) WHERE r.service IS NOT NULL;
    PERFORM gemel.broker_check(r.instance IS NULL OR r.service IS NOT NULL, 'a route with an instance needs a service');
    PERFORM gemel.broker_check(r.mirror IS NULL OR r.service IS NOT NULL AND r.node <> r.mirror,
                               'a route with a mirror needs a service, and a node other than the mirror');
    PERFORM gemel.broker_refuse('GB001', format('node %L is not known', named), format(
        'Add it to the nodes of gemel.yaml and restart `gemel run`. Known nodes: %s.',
        (SELECT string_agg(name, ', ' ORDER BY name) FROM gemel.broker_node)))
    FROM unnest(ARRAY[r.node, r.mirror]) named
    WHERE named NOT IN (SELECT name FROM gemel.broker_node UNION ALL SELECT name FROM gemel.node);
END $$;

CREATE FUNCTION gemel.broker_deadline(what text, span interval) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    IF span <= '0' OR span > '100 years' THEN
        PERFORM gemel.broker_check(false, what || ' is above zero, and at most 100 years');
    END IF;
    RETURN clock_timestamp() + span;
END $$;

CREATE FUNCTION gemel.create_route(
    name text, service text DEFAULT NULL, node text DEFAULT NULL, instance uuid DEFAULT NULL,
    lifetime interval DEFAULT NULL, mirror text DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r gemel.broker_route;
BEGIN
    PERFORM gemel.broker_creating('route', name, caller);
    INSERT INTO gemel.broker_route VALUES (name, caller, service, instance, node, mirror, gemel.broker_deadline('a lifetime', lifetime))
    RETURNING broker_route.* INTO r;
    PERFORM gemel.broker_check_route(r);
END $$;

CREATE FUNCTION gemel.alter_route(
    name text, service text DEFAULT NULL, node text DEFAULT NULL, instance uuid DEFAULT NULL,
    lifetime interval DEFAULT NULL, mirror text DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    r gemel.broker_route;
BEGIN
    PERFORM gemel.broker_changing('route', name, caller);
    UPDATE gemel.broker_route b
    SET service = coalesce(service, b.service), node = coalesce(node, b.node), instance = coalesce(instance, b.instance),
        mirror = coalesce(mirror, b.mirror), expires_at = coalesce(gemel.broker_deadline('a lifetime', lifetime), b.expires_at)
    WHERE b.name = name RETURNING b.* INTO r;
    PERFORM gemel.broker_check_route(r);
END $$;

CREATE FUNCTION gemel.drop_route(name text, caller gemel.caller DEFAULT current_user) RETURNS void LANGUAGE sql AS $$
    SELECT gemel.broker_changing('route', name, caller);
    DELETE FROM gemel.broker_route r WHERE r.name = drop_route.name
$$;

-- Where a new dialog goes; a NULL node if nowhere yet. A route to this node counts only if the service is here.
CREATE FUNCTION gemel.broker_destination(wanted text, named uuid, OUT node text, OUT instance uuid, OUT is_local boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    here record;
    r gemel.broker_route;
BEGIN
    SELECT n.name, b.instance, coalesce(named = b.instance, true) AND EXISTS (SELECT FROM gemel.broker_service s WHERE s.name = wanted) AS serves
    INTO here FROM gemel.node n, gemel.broker b;
    SELECT * INTO r FROM gemel.broker_route b
    WHERE coalesce(b.service = wanted, true) AND coalesce(b.instance = named, true) AND coalesce(b.expires_at > clock_timestamp(), true)
      AND (b.node <> here.name OR here.serves AND coalesce(b.instance = here.instance, true))
    ORDER BY b.service IS NULL, b.instance IS DISTINCT FROM named, b.mirror IS NULL, coalesce(b.node <> here.name, false), b.name
    LIMIT 1;
    IF NOT FOUND THEN
        node := CASE WHEN here.serves AND named IS NOT NULL THEN here.name END;
    ELSIF r.mirror IS NOT NULL AND (SELECT NOT usual.is_up AND spare.is_up FROM gemel.broker_node usual, gemel.broker_node spare
                                    WHERE usual.name = r.node AND spare.name = r.mirror) THEN
        node := r.mirror;
    ELSE
        node := coalesce(r.node, here.name);
        instance := coalesce(named, r.instance);
    END IF;
    is_local := node = here.name;
    IF is_local AND NOT here.serves THEN
        node := NULL;
    END IF;
END $$;

CREATE FUNCTION gemel.create_priority(
    name text, level int DEFAULT 5, contract text DEFAULT NULL, local_service text DEFAULT NULL,
    remote_service text DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    PERFORM gemel.broker_creating('priority', name, caller);
    PERFORM gemel.broker_check(level BETWEEN 1 AND 10, 'a priority is from 1 to 10');
    PERFORM gemel.broker_require_all('contract', array_remove(ARRAY[contract], NULL));
    PERFORM gemel.broker_require_all('service', array_remove(ARRAY[local_service], NULL));
    PERFORM gemel.broker_refuse('GB002', format('priority %L is for the same dialogs', p.name), 'Alter or drop that one.')
    FROM gemel.broker_priority p
    WHERE (p.contract, p.local_service, p.remote_service) IS NOT DISTINCT FROM (contract, local_service, remote_service);
    INSERT INTO gemel.broker_priority VALUES (name, caller, contract, local_service, remote_service, level);
END $$;

CREATE FUNCTION gemel.alter_priority(name text, level int, caller gemel.caller DEFAULT current_user) RETURNS void LANGUAGE sql AS $$
    SELECT gemel.broker_changing('priority', name, caller), gemel.broker_check(level BETWEEN 1 AND 10, 'a priority is from 1 to 10');
    UPDATE gemel.broker_priority p SET level = alter_priority.level WHERE p.name = alter_priority.name
$$;

CREATE FUNCTION gemel.drop_priority(name text, caller gemel.caller DEFAULT current_user) RETURNS void LANGUAGE sql AS $$
    SELECT gemel.broker_changing('priority', name, caller);
    DELETE FROM gemel.broker_priority p WHERE p.name = drop_priority.name
$$;
