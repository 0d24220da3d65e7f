-- Beginning, moving and ending dialogs, and their timers.

-- Waits for the dialog's group, holds it until the transaction ends, and returns the endpoint as it is then.
CREATE FUNCTION gemel.broker_hold(wanted uuid, who name) RETURNS gemel.broker_endpoint LANGUAGE plpgsql AS $$
DECLARE
    held uuid;
    known record;
    e gemel.broker_endpoint;
BEGIN
    LOOP
        SELECT g.id INTO held FROM gemel.broker_group g
        WHERE g.id = (SELECT group_id FROM gemel.broker_endpoint WHERE handle = wanted) FOR NO KEY UPDATE;
        SELECT p AS endpoint, q.name, q.owner || q.receivers AS users INTO known
        FROM gemel.broker_endpoint p LEFT JOIN gemel.broker_queue q ON q.id = p.queue WHERE p.handle = wanted;
        e := known.endpoint;
        IF NOT FOUND THEN
            PERFORM gemel.broker_refuse('GB010', format('there is no dialog with the handle %s', coalesce(wanted::text, 'NULL')),
                                        'A handle belongs to one node, and is forgotten soon after both sides have ended.');
        ELSIF e.ended_at IS NULL AND (who = ANY (known.users) OR gemel.broker_may(who, known.users)) IS NOT TRUE THEN
            PERFORM gemel.broker_deny(who, 'receive', known.name);
        END IF;
        EXIT WHEN e.group_id = held;
    END LOOP;
    IF e.ended_at IS NOT NULL THEN
        PERFORM gemel.broker_refuse('GB011', format('dialog %s has been ended on this side', wanted), 'Begin another dialog.');
    END IF;
    RETURN e;
END $$;

-- Returns a held dialog's next number, and rewrites it. After that a sender whose snapshot is older fails to serialize,
-- instead of acting on what the dialog was.
CREATE FUNCTION gemel.broker_touch(dialog uuid) RETURNS bigint LANGUAGE sql AS $$
    UPDATE gemel.broker_counter SET next_seq = next_seq WHERE handle = dialog RETURNING next_seq
$$;

-- Holds a group for a dialog of the service to join, making it if it is new.
CREATE FUNCTION gemel.broker_join(wanted uuid, own_service text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO gemel.broker_group VALUES (wanted) ON CONFLICT (id) DO UPDATE SET id = wanted WHERE false;
    PERFORM gemel.broker_check(false, format('conversation group %s belongs to another service', wanted))
    FROM (SELECT service FROM gemel.broker_endpoint WHERE group_id = wanted LIMIT 1) member WHERE service <> own_service;
END $$;

CREATE FUNCTION gemel.broker_begin(
    from_service text, to_service text, contract text, lifetime interval, group_id uuid, encrypted boolean,
    instance uuid, one_way boolean, members uuid[], who name)
RETURNS uuid LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    e gemel.broker_endpoint;
    queue_name text;
BEGIN
    SELECT q.name, c.initiator, c.target INTO queue_name, e.sendable, e.receivable
    FROM gemel.broker_service s JOIN gemel.broker_queue q ON q.id = s.queue LEFT JOIN gemel.broker_contract c ON c.name = contract
    WHERE s.name = from_service FOR KEY SHARE OF s;
    IF NOT FOUND THEN
        PERFORM gemel.broker_missing('service', from_service);
    ELSIF e.sendable IS NULL THEN
        PERFORM gemel.broker_missing('contract', contract);
    ELSIF members IS NULL THEN
        PERFORM gemel.broker_check_name('service', to_service);
    END IF;
    e.queue := (gemel.broker_usable_queue(queue_name, who)).id;
    e.conversation_id := gen_random_uuid();
    e.is_initiator := true;
    e.group_id := coalesce(group_id, gen_random_uuid());
    e.service := from_service;
    e.far_service := to_service;
    e.far_instance := instance;
    e.contract := contract;
    e.encrypted := encrypted IS TRUE;
    e.one_way := one_way;
    e.members := members;
    e.expires_at := gemel.broker_deadline('a lifetime', lifetime);
    PERFORM gemel.broker_join(e.group_id, from_service);
    RETURN (gemel.broker_open(e)).handle;
END $$;

CREATE FUNCTION gemel.begin_dialog(
    from_service text, to_service text, contract text DEFAULT 'DEFAULT', lifetime interval DEFAULT NULL,
    related_conversation uuid DEFAULT NULL, related_group uuid DEFAULT NULL, encrypted boolean DEFAULT false,
    instance uuid DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    IF related_conversation IS NOT NULL THEN
        PERFORM gemel.broker_check(related_group IS NULL, 'give related_conversation or related_group, not both');
        related_group := (gemel.broker_hold(related_conversation, caller)).group_id;
    END IF;
    RETURN gemel.broker_begin(from_service, to_service, contract, lifetime, related_group, encrypted, instance, false, NULL, caller);
END $$;

CREATE FUNCTION gemel.begin_broadcast(
    from_service text, to_services text[], contract text DEFAULT 'DEFAULT', lifetime interval DEFAULT NULL,
    encrypted boolean DEFAULT false, caller gemel.caller DEFAULT current_user)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    together uuid := gen_random_uuid();
BEGIN
    PERFORM gemel.broker_check(cardinality(to_services) BETWEEN 1 AND 1000, 'a broadcast goes to between 1 and 1000 services');
    RETURN gemel.broker_begin(from_service, NULL, contract, lifetime, together, encrypted, NULL, true, ARRAY(
        SELECT gemel.broker_begin(from_service, service, contract, lifetime, together, encrypted, NULL, true, NULL, caller)
        FROM (SELECT DISTINCT unnest(to_services) ORDER BY 1) s (service)), caller);
END $$;

CREATE FUNCTION gemel.move_conversation(handle uuid, to_group uuid, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    e gemel.broker_endpoint := gemel.broker_hold(handle, caller);
BEGIN
    PERFORM gemel.broker_check(to_group IS NOT NULL AND NOT (e.one_way AND e.is_initiator), 'name a group, and a dialog that is no broadcast');
    PERFORM gemel.broker_join(to_group, e.service);
    UPDATE gemel.broker_endpoint p SET group_id = to_group WHERE p.handle = e.handle;
    DELETE FROM gemel.broker_group g WHERE g.id = e.group_id AND NOT EXISTS (SELECT FROM gemel.broker_endpoint WHERE group_id = g.id);
END $$;

CREATE FUNCTION gemel.begin_timer(handle uuid, timeout interval, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    e gemel.broker_endpoint := gemel.broker_hold(handle, caller);
BEGIN
    DELETE FROM gemel.broker_timer t WHERE t.handle = e.handle AND NOT t.is_lifetime;
    INSERT INTO gemel.broker_timer SELECT e.handle, false, gemel.broker_deadline('a timeout', timeout) WHERE timeout IS NOT NULL;
END $$;

-- Ends an endpoint whose group is held. With an error, or for a cleanup, what still waits to leave is dropped.
CREATE FUNCTION gemel.broker_end(e gemel.broker_endpoint, error text, cleanup boolean, who name) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    seq bigint := gemel.broker_touch(e.handle);
    -- Nobody needs telling if the far side never heard of the dialog, or knows that it has failed.
    silent boolean := cleanup OR e.is_initiator AND seq = 0 OR EXISTS (SELECT FROM gemel.broker_closure WHERE handle = e.handle AND is_error);
BEGIN
    WITH timers AS (DELETE FROM gemel.broker_timer WHERE handle = e.handle AND NOT is_lifetime),
         retained AS (DELETE FROM gemel.broker_retained WHERE handle = e.handle),
         queued AS (DELETE FROM gemel.broker_message WHERE handle = e.handle)
    UPDATE gemel.broker_endpoint SET ended_at = clock_timestamp(), set_aside = false WHERE handle = e.handle;
    IF cleanup OR error IS NOT NULL THEN
        DELETE FROM gemel.broker_outbox
        WHERE conversation_id = e.conversation_id AND from_initiator = e.is_initiator AND (cleanup OR first_seq < gemel.broker_error_seq());
    END IF;
    IF silent OR error IS NOT NULL THEN
        INSERT INTO gemel.broker_closure VALUES (e.handle, true);
    END IF;
    IF NOT silent AND error IS NULL THEN
        PERFORM gemel.broker_dispatch(e, 'gemel/EndDialog', seq, '{""}', NULL, who);
    ELSIF NOT silent AND e.far_node IS NOT NULL THEN
        PERFORM gemel.broker_dispatch(e, 'gemel/Error', gemel.broker_error_seq(), ARRAY[error], NULL, who);
    END IF;
END $$;

CREATE FUNCTION gemel.end_conversation(
    handle uuid, error_code int DEFAULT NULL, description text DEFAULT NULL, cleanup boolean DEFAULT false,
    caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    e gemel.broker_endpoint := gemel.broker_hold(handle, caller);
    error text;
BEGIN
    IF error_code IS NOT NULL OR description IS NOT NULL THEN
        PERFORM gemel.broker_check(error_code > 0 AND length(description) <= 3000 AND cleanup IS NOT TRUE,
                                   'an error needs a code above 0 and a description of at most 3000 characters, and no cleanup');
        error := gemel.broker_error_body(error_code, description);
    ELSIF cleanup THEN
        PERFORM gemel.broker_changing('service', e.service, caller);
    END IF;
    PERFORM gemel.broker_end(p, error, cleanup IS TRUE, caller)
    FROM gemel.broker_endpoint p WHERE p.handle = ANY (e.members || e.handle) AND p.ended_at IS NULL;
END $$;
