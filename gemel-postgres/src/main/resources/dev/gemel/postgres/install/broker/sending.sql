-- The sending side of a message: its checks, its number, and its way into a queue or the outbox.

-- Ties a dialog whose group is held, and of which nothing has arrived yet, to the node that the routes name now.
CREATE FUNCTION gemel.broker_route(e gemel.broker_endpoint) RETURNS gemel.broker_endpoint LANGUAGE plpgsql AS $$
DECLARE
    way record := gemel.broker_destination(e.far_service, e.far_instance);
BEGIN
    IF way.node IS NULL OR way.node = e.far_node THEN
        RETURN e;
    END IF;
    PERFORM gemel.broker_touch(e.handle);
    UPDATE gemel.broker_endpoint p SET far_node = way.node, far_instance = way.instance, path = gemel.broker_path(e, way.is_local)
    WHERE p.handle = e.handle RETURNING p.* INTO e;
    DELETE FROM gemel.broker_hindrance WHERE conversation_id = e.conversation_id AND from_initiator;
    UPDATE gemel.broker_outbox SET node = way.node, envelope.instance = way.instance
    WHERE conversation_id = e.conversation_id AND from_initiator;
    -- Later messages must not overtake those that have waited, so the courier takes all, even within the node.
    IF FOUND THEN
        UPDATE gemel.broker_endpoint p SET path = 'carried' WHERE p.handle = e.handle RETURNING p.* INTO e;
        PERFORM gemel.broker_ring(gemel.broker_node_bell(way.node));
    END IF;
    RETURN e;
END $$;

-- Hands numbered messages to the far side, or to the outbox. The broker's own errors have no sender.
CREATE FUNCTION gemel.broker_dispatch(
    e gemel.broker_endpoint, message_type text, seq bigint, texts text[], blobs bytea[], who name)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    letter gemel.broker_envelope := ROW(
        e.conversation_id, e.is_initiator, seq, message_type, texts IS NULL, who::text, false, e.service, e.far_service,
        e.contract, e.far_instance, e.expires_at, e.encrypted, e.one_way);
    link record;
BEGIN
    IF e.path = 'local' THEN
        PERFORM gemel.broker_arrive(letter, texts, blobs, NULL, NULL, NULL);
        RETURN true;
    END IF;
    SELECT n.has_tls, n.rides AND e.path = 'riding' AND message_type <> 'gemel/Error' AS rides,
           pg_has_role(who, current_user, 'USAGE') IS TRUE AS trusted,
           coalesce(blobs, ARRAY(SELECT convert_to(body, 'UTF8') FROM unnest(texts) body)) AS bodies
    INTO link FROM (SELECT) one LEFT JOIN gemel.broker_node n ON n.name = e.far_node;
    letter.trusted := link.trusted;
    IF e.encrypted AND NOT link.has_tls AND NOT starts_with(message_type, 'gemel/') THEN
        PERFORM gemel.broker_refuse('GB015', format('dialog %s is encrypted, and the link to node %s has no TLS', e.handle, e.far_node),
                                    'Give both nodes an sslmode of require or stricter in gemel.yaml, and restart `gemel run`.');
    ELSIF link.rides THEN
        INSERT INTO gemel.broker_rider VALUES (e.conversation_id, e.is_initiator, seq, DEFAULT, DEFAULT,
            cardinality(link.bodies), pg_column_size(link.bodies), e.far_node, letter, link.bodies);
        RETURN true;
    END IF;
    INSERT INTO gemel.broker_outbox VALUES (e.conversation_id, e.is_initiator, seq, DEFAULT, DEFAULT,
        cardinality(link.bodies), pg_column_size(link.bodies), coalesce(e.far_node, ''), letter, link.bodies);
    RETURN gemel.broker_ring(gemel.broker_node_bell(coalesce(e.far_node, '')));
END $$;

-- Numbers and sends messages on a dialog whose group is held.
CREATE FUNCTION gemel.broker_post(e gemel.broker_endpoint, message_type text, texts text[], blobs bytea[], who name)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    sent int := coalesce(cardinality(texts), cardinality(blobs));
    seq bigint;
    failed boolean;
    retains boolean;
BEGIN
    UPDATE gemel.broker_counter SET next_seq = next_seq + sent
    WHERE ctid = (SELECT ctid FROM gemel.broker_counter WHERE handle = e.handle ORDER BY next_seq DESC LIMIT 1)
    RETURNING next_seq - sent, (SELECT bool_or(is_error) FROM gemel.broker_closure c WHERE c.handle = e.handle),
              (SELECT retention FROM gemel.broker_queue WHERE id = e.queue)
    INTO STRICT seq, failed, retains;
    IF failed OR e.expires_at <= clock_timestamp() THEN
        PERFORM gemel.broker_refuse('GB012', format('dialog %s has failed, or its lifetime is over', e.handle),
                                    'Receive its gemel/Error message, which says why, and end it.');
    ELSIF NOT failed THEN
        PERFORM gemel.broker_refuse('GB011', format('dialog %s has been ended by the far side', e.handle),
                                    'Receive what is left of it, and end it.');
    ELSIF e.path IS NULL THEN
        e := gemel.broker_route(e);
    END IF;
    IF retains THEN
        INSERT INTO gemel.broker_retained
        SELECT e.handle, 'sent', seq + nth - 1, clock_timestamp(), message_type, who, body, blob
        FROM unnest(texts, blobs) WITH ORDINALITY bodies (body, blob, nth);
    END IF;
    RETURN gemel.broker_dispatch(e, message_type, seq, texts, blobs, who);
END $$;

CREATE FUNCTION gemel.broker_send(wanted uuid, message_type text, texts text[], blobs bytea[], size_bytes bigint, who name)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    e gemel.broker_endpoint := gemel.broker_hold(wanted, who);
    sent int := coalesce(cardinality(texts), cardinality(blobs));
BEGIN
    IF e.one_way AND NOT e.is_initiator THEN
        PERFORM gemel.broker_refuse('GB016', format('dialog %s is a broadcast, whose receivers do not answer', wanted),
                                    'To reach the sender, begin a dialog of your own.');
    ELSIF (message_type = ANY (e.sendable)) IS NOT TRUE THEN
        PERFORM gemel.broker_refuse('GB013',
            format('contract %L does not let the %s send a message of type %L', e.contract,
                   CASE WHEN e.is_initiator THEN 'initiator' ELSE 'target' END, message_type),
            format('This side may send: %s.', coalesce(nullif(array_to_string(e.sendable, ', '), ''), 'nothing')));
    ELSIF size_bytes IS NULL THEN
        PERFORM gemel.broker_check(false, 'a body cannot be NULL; leave it out to send an empty one');
    ELSIF size_bytes > 16777216 OR sent > 100000 THEN
        PERFORM gemel.broker_refuse('GB014',
            format('one call sends at most 16 MiB in at most 100000 messages, not %s bytes in %s', size_bytes, sent),
            'Send less at a time, or keep the content in a table and send its key.');
    ELSIF sent = 0 THEN
        RETURN true;
    ELSIF e.members IS NULL THEN
        RETURN gemel.broker_post(e, message_type, texts, blobs, who);
    END IF;
    -- A receiver that has left does not stop a broadcast to the others.
    PERFORM gemel.broker_post(p, message_type, texts, blobs, who) FROM gemel.broker_endpoint p
    WHERE p.handle = ANY (e.members) AND p.ended_at IS NULL
      AND (p.expires_at <= clock_timestamp() OR NOT EXISTS (SELECT FROM gemel.broker_closure c WHERE c.handle = p.handle));
    IF NOT FOUND THEN
        PERFORM gemel.broker_refuse('GB011', format('every receiver of broadcast %s has ended or failed', wanted), 'End it.');
    END IF;
    RETURN true;
END $$;

CREATE FUNCTION gemel.send(
    handle uuid, message_type text DEFAULT 'DEFAULT', body text DEFAULT '', caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    -- An assignment is much cheaper than PERFORM.
    sent boolean := gemel.broker_send(handle, message_type, ARRAY[body], NULL, octet_length(body), caller);
BEGIN
END $$;

CREATE FUNCTION gemel.send_binary(handle uuid, message_type text, body bytea, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_send(handle, message_type, NULL, ARRAY[body], octet_length(body), caller);
END $$;

CREATE FUNCTION gemel.send_batch(handle uuid, message_type text, bodies text[], caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_send(handle, message_type, flat, NULL, size_bytes, caller)
    FROM (SELECT coalesce(array_agg(body), '{}') AS flat,
                 CASE WHEN count(body) = cardinality(bodies) THEN coalesce(sum(octet_length(body)), 0) END AS size_bytes
          FROM unnest(bodies) body) measured;
END $$;
