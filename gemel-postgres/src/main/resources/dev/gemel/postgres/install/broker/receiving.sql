-- Choosing a conversation group, and taking its messages.

-- Holds the free group that has the most urgent message; NULL if there is none. Passes over the given dialogs.
CREATE FUNCTION gemel.broker_pick(own_queue int, INOUT passed uuid[], OUT held uuid) LANGUAGE plpgsql AS $$
DECLARE
    dialog uuid;
BEGIN
    LOOP
        SELECT m.handle, (SELECT g.id FROM gemel.broker_group g
                          WHERE g.id = (SELECT group_id FROM gemel.broker_endpoint e WHERE e.handle = m.handle)
                          FOR NO KEY UPDATE SKIP LOCKED)
        INTO dialog, held
        FROM (SELECT handle FROM gemel.broker_message WHERE queue = own_queue AND is_last AND handle <> ALL (passed)
              ORDER BY priority DESC, place LIMIT 1) m;
        EXIT WHEN dialog IS NULL;
        passed := passed || dialog;
        EXIT WHEN held IS NOT NULL;
    END LOOP;
END $$;

CREATE FUNCTION gemel.broker_refuse_disabled(queue text, cause text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_refuse('GB017', format('queue %L is disabled%s', queue, cause),
                                format('Its owner can run SELECT gemel.alter_queue(%L, status => true).', queue));
END $$;

-- Sleeps a little longer each time; false once the time is up. A transaction that is under way cannot be notified.
CREATE FUNCTION gemel.broker_linger(since timestamptz, timeout interval) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    waited interval := clock_timestamp() - since;
BEGIN
    IF (waited < timeout) IS NOT TRUE THEN
        RETURN false;
    END IF;
    PERFORM pg_sleep_for(least(timeout - waited, waited / 4 + '1 ms', '100 ms'));
    RETURN true;
END $$;

CREATE FUNCTION gemel.get_conversation_group(queue text, timeout interval DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    since timestamptz := clock_timestamp();
    q gemel.broker_queue;
    pick record;
BEGIN
    LOOP
        q := gemel.broker_usable_queue(queue, caller);
        PERFORM gemel.broker_refuse_disabled(q.name, '') WHERE q.disabled_at IS NOT NULL;
        pick := gemel.broker_pick(q.id, '{}');
        WHILE pick.held IS NOT NULL AND NOT EXISTS (
            SELECT FROM gemel.broker_endpoint e JOIN gemel.broker_message m USING (handle)
            WHERE e.group_id = pick.held AND e.ended_at IS NULL AND NOT e.set_aside) LOOP
            pick := gemel.broker_pick(q.id, pick.passed);
        END LOOP;
        EXIT WHEN pick.held IS NOT NULL OR NOT gemel.broker_linger(since, timeout);
    END LOOP;
    RETURN pick.held;
END $$;

-- Holds the group that a receive asks for by a handle or by its id; NULL if another transaction has it.
CREATE FUNCTION gemel.broker_pick_named(q gemel.broker_queue, dialog uuid, wanted uuid) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    e gemel.broker_endpoint;
BEGIN
    PERFORM gemel.broker_check(dialog IS NULL OR wanted IS NULL, 'give a handle or a conversation group, not both');
    IF dialog IS NULL THEN
        SELECT * INTO e FROM gemel.broker_endpoint WHERE group_id = wanted AND queue = q.id LIMIT 1;
    ELSE
        SELECT * INTO e FROM gemel.broker_endpoint WHERE handle = dialog AND queue = q.id;
        IF NOT FOUND THEN
            PERFORM gemel.broker_refuse('GB010', format('queue %L has no dialog with the handle %s', q.name, dialog),
                                        'Each side of a dialog has a handle of its own.');
        ELSIF e.ended_at IS NOT NULL THEN
            PERFORM gemel.broker_refuse('GB011', format('dialog %s has been ended on this side', dialog), 'Begin another dialog.');
        END IF;
    END IF;
    RETURN (SELECT id FROM gemel.broker_group WHERE id = e.group_id FOR NO KEY UPDATE SKIP LOCKED);
END $$;

CREATE FUNCTION gemel.receive(
    queue text, top int DEFAULT NULL, timeout interval DEFAULT NULL, handle uuid DEFAULT NULL,
    conversation_group uuid DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS TABLE (
    conversation_handle uuid, conversation_group_id uuid, sequence_number bigint, message_type text, body text,
    binary_body bytea, service text, contract text, priority int, sender text, sender_service text, sender_node text,
    enqueued_at timestamptz)
LANGUAGE plpgsql ROWS 10 AS $$
#variable_conflict use_variable
DECLARE
    since timestamptz := clock_timestamp();
    named boolean := handle IS NOT NULL OR conversation_group IS NOT NULL;
    q gemel.broker_queue;
    pick record;
    passed uuid[];
    held uuid;
    d record;
    got bigint;
    total bigint := 0;
BEGIN
    IF top < 0 THEN
        PERFORM gemel.broker_check(false, 'top cannot be negative');
    END IF;
    LOOP
        IF passed IS NULL THEN
            q := gemel.broker_usable_queue(queue, caller);
            passed := '{}';
        END IF;
        IF q.disabled_at IS NOT NULL THEN
            PERFORM gemel.broker_refuse_disabled(queue, '');
        ELSIF top = 0 THEN
            RETURN;
        ELSIF named THEN
            held := gemel.broker_pick_named(q, handle, conversation_group);
        ELSE
            pick := gemel.broker_pick(q.id, passed);
            passed := pick.passed;
            held := pick.held;
        END IF;

        FOR d IN
            SELECT e.handle, e.service, e.contract, e.far_service, e.far_node, e.set_aside, e.ended_at, head.*
            FROM gemel.broker_endpoint e, LATERAL (
                SELECT m.ctid AS row_id, m.xmax AS deleter, m.place, m.turn, m.seq FROM gemel.broker_message m
                WHERE m.handle = e.handle ORDER BY m.turn, m.seq LIMIT 1) head
            WHERE e.group_id = held AND coalesce(e.handle = handle, true) ORDER BY e.priority DESC, head.place
        LOOP
            IF d.ended_at IS NOT NULL THEN
                -- They were sent while this side was ending.
                DELETE FROM gemel.broker_message m WHERE m.handle = d.handle;
                CONTINUE;
            ELSIF d.set_aside OR d.deleter <> '0' AND q.poison <> 'ignore' AND gemel.broker_has_aborted(d.deleter)
                                 AND gemel.broker_count_rollback(d.row_id, d.place) = 5 THEN
                IF NOT d.set_aside AND q.poison = 'disable' THEN
                    PERFORM gemel.broker_refuse_disabled(
                        queue, format(': a message of dialog %s was rolled back five times in a row', d.handle));
                END IF;
                PERFORM gemel.broker_set_aside(d.handle);
                CONTINUE;
            END IF;
            IF d.turn = 2 AND NOT q.retention THEN
                -- The numbers have no gaps, and the settings leave no plan but the key's own order.
                RETURN QUERY DELETE FROM gemel.broker_message m
                WHERE m.handle = d.handle AND m.turn = 2 AND m.seq >= d.seq AND m.seq < d.seq + coalesce(top - total, 2147483647)
                RETURNING m.handle, held, m.seq, m.message_type, m.body, m.binary_body,
                          d.service, d.contract, m.priority, m.sender, d.far_service, d.far_node, m.enqueued_at;
            ELSE
                RETURN QUERY WITH taken AS (
                    DELETE FROM gemel.broker_message m WHERE m.ctid = ANY (ARRAY(
                        SELECT n.ctid FROM gemel.broker_message n WHERE n.handle = d.handle AND (n.turn, n.seq) >= (d.turn, d.seq)
                        ORDER BY n.turn, n.seq LIMIT top - total))
                    RETURNING m.*),
                kept AS (
                    INSERT INTO gemel.broker_retained
                    SELECT m.handle, 'received', CASE m.turn WHEN 2 THEN m.seq ELSE -m.seq END, m.enqueued_at, m.message_type,
                           m.sender, m.body, m.binary_body
                    FROM taken m WHERE q.retention ON CONFLICT DO NOTHING)
                SELECT m.handle, held, CASE m.turn WHEN 2 THEN m.seq ELSE -1 END, m.message_type, m.body, m.binary_body,
                       d.service, d.contract, m.priority, m.sender, d.far_service, d.far_node, m.enqueued_at
                FROM taken m ORDER BY m.turn, m.seq;
            END IF;
            GET DIAGNOSTICS got = ROW_COUNT;
            total := total + got;
            EXIT WHEN total = top;
        END LOOP;

        EXIT WHEN total > 0;
        IF named OR held IS NULL THEN
            EXIT WHEN NOT gemel.broker_linger(since, timeout);
            passed := NULL;
        END IF;
    END LOOP;
END $$;
