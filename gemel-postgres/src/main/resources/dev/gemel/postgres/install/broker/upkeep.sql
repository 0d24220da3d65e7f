-- What Gemel does for a node's broker as time passes: timers, late routes and purging.

CREATE FUNCTION gemel.broker_reroute(conversation uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    held uuid;
BEGIN
    SELECT id INTO held FROM gemel.broker_group
    WHERE id = (SELECT group_id FROM gemel.broker_endpoint WHERE conversation_id = conversation AND is_initiator) FOR NO KEY UPDATE SKIP LOCKED;
    PERFORM gemel.broker_route(e) FROM gemel.broker_endpoint e WHERE conversation_id = conversation AND is_initiator AND group_id = held;
END $$;

-- Returns whether more timers are due.
CREATE FUNCTION gemel.broker_tend() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    due record;
    fired int := 0;
BEGIN
    FOR due IN
        WITH rung AS (
            DELETE FROM gemel.broker_timer WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM gemel.broker_timer WHERE due_at <= now() ORDER BY due_at LIMIT 1000 FOR UPDATE SKIP LOCKED))
            RETURNING *)
        SELECT e, is_lifetime FROM rung JOIN gemel.broker_endpoint e USING (handle) ORDER BY due_at
    LOOP
        fired := fired + 1;
        IF due.is_lifetime THEN
            PERFORM gemel.broker_close(due.e, 'gemel/Error', NULL, gemel.broker_error_body(-8489, 'the dialog has exceeded its lifetime'), NULL)
            WHERE NOT EXISTS (SELECT FROM gemel.broker_closure WHERE handle = (due.e).handle);
            DELETE FROM gemel.broker_outbox WHERE conversation_id = (due.e).conversation_id AND from_initiator = (due.e).is_initiator;
        ELSE
            INSERT INTO gemel.broker_message VALUES (
                (due.e).handle, 0, (due.e).queue, gemel.broker_place(), gemel.broker_place(), DEFAULT, (due.e).priority, 'gemel/DialogTimer', NULL, '');
            PERFORM gemel.broker_ring((due.e).queue);
        END IF;
    END LOOP;
    PERFORM gemel.broker_reroute(conversation)
    FROM (SELECT (envelope).to_service, (envelope).instance, array_agg(conversation_id ORDER BY place) AS conversations
          FROM gemel.broker_outbox WHERE node = '' AND first_seq = 0 GROUP BY 1, 2) waiting,
         unnest(CASE WHEN (gemel.broker_destination(to_service, instance)).node IS NOT NULL THEN conversations END) conversation;
    PERFORM gemel.broker_tend_poison();
    -- For the messages of prepared transactions, which wake nobody.
    PERFORM gemel.broker_ring(id) FROM gemel.broker_queue WHERE disabled_at IS NULL AND gemel.broker_head(id) IS NOT NULL;
    RETURN fired = 1000;
END $$;

-- Endpoints that both sides have finished with. They stay a minute, so that a late call learns that the dialog has ended.
CREATE VIEW gemel.broker_finished AS
SELECT handle, conversation_id, far_node,
       -- A first message that the far node still holds would open a forgotten target anew.
       NOT is_initiator AND path <> 'local' AS needs_consent
FROM gemel.broker_endpoint e
WHERE ended_at < now() - interval '1 minute' AND EXISTS (SELECT FROM gemel.broker_closure c WHERE c.handle = e.handle)
  AND NOT EXISTS (SELECT FROM gemel.broker_outbox o WHERE (o.conversation_id, o.from_initiator) = (e.conversation_id, e.is_initiator));

CREATE FUNCTION gemel.broker_forget(handles uuid[]) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    groups uuid[] := ARRAY(SELECT id FROM gemel.broker_group
                           WHERE id = ANY (ARRAY(SELECT group_id FROM gemel.broker_endpoint WHERE handle = ANY (handles))) FOR UPDATE SKIP LOCKED);
BEGIN
    handles := ARRAY(SELECT handle FROM gemel.broker_endpoint WHERE handle = ANY (handles) AND group_id = ANY (groups));
    WITH counters AS (DELETE FROM gemel.broker_counter WHERE handle = ANY (handles)),
         arrivals AS (DELETE FROM gemel.broker_arrival WHERE handle = ANY (handles)),
         closures AS (DELETE FROM gemel.broker_closure WHERE handle = ANY (handles)),
         timers AS (DELETE FROM gemel.broker_timer WHERE handle = ANY (handles)),
         queued AS (DELETE FROM gemel.broker_message WHERE handle = ANY (handles)),
         endpoints AS (DELETE FROM gemel.broker_endpoint WHERE handle = ANY (handles) RETURNING conversation_id, is_initiator)
    DELETE FROM gemel.broker_hindrance h USING endpoints e WHERE (h.conversation_id, h.from_initiator) = (e.conversation_id, e.is_initiator);
    DELETE FROM gemel.broker_group g WHERE id = ANY (groups) AND NOT EXISTS (SELECT FROM gemel.broker_endpoint WHERE group_id = g.id);
    RETURN cardinality(handles);
END $$;
