-- Counts rolled-back receives. A rollback leaves two traces: the xmax of the row that it failed to delete, and the value
-- of a sequence. Each of these slots follows one message, as its tuple id, 16 bits of its place, and a 3-bit count.
DO $$
BEGIN
    FOR slot IN 1..8 LOOP
        EXECUTE format('CREATE SEQUENCE gemel.broker_rollbacks_%s MINVALUE 0', slot);
    END LOOP;
END $$;

CREATE FUNCTION gemel.broker_alert(topic text, queue text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'queue ' || queue || ' (' || topic || ')';

CREATE FUNCTION gemel.broker_slots() RETURNS TABLE (slot regclass, mark bigint, counted int, message gemel.broker_message, deleter xid)
LANGUAGE plpgsql AS $$
BEGIN
    FOR nth IN 1..8 LOOP
        slot := 'gemel.broker_rollbacks_' || nth;
        mark := coalesce(pg_sequence_last_value(slot), 0);
        counted := mark & 7;
        mark := mark - counted;
        message := NULL;
        deleter := NULL;
        IF mark > 0 THEN
            SELECT m.xmax INTO deleter FROM gemel.broker_message m
            WHERE m.ctid = format('(%s,%s)', mark >> 30, (mark >> 19) & 2047)::tid AND m.place & 65535 = (mark >> 3) & 65535;
            SELECT m.* INTO message FROM gemel.broker_message m
            WHERE m.ctid = format('(%s,%s)', mark >> 30, (mark >> 19) & 2047)::tid AND deleter IS NOT NULL;
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;

-- Notes one more rollback of a message whose group is held, and returns how many it has had, up to 5.
CREATE FUNCTION gemel.broker_count_rollback(row_id tid, place bigint) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    parts bigint[] := translate(row_id::text, '()', '{}');
    own bigint := (parts[1] << 30) | (parts[2] << 19) | ((place & 65535) << 3);
BEGIN
    -- When all slots are taken, chance keeps two messages from evicting each other for ever.
    RETURN (SELECT setval(slot, own + CASE WHEN mark = own THEN least(counted + 1, 5) ELSE 1 END) & 7
            FROM (SELECT * FROM gemel.broker_slots() ORDER BY mark <> own, deleter IS NOT NULL, random() LIMIT 1) chosen);
END $$;

CREATE FUNCTION gemel.broker_has_aborted(short xid) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    recent bigint := pg_snapshot_xmax(pg_current_snapshot())::text;
BEGIN
    RETURN short <> '0' AND pg_xact_status(
        (recent + ((short::text::bigint - recent + 2147483648) & 4294967295) - 2147483648)::text::xid8) = 'aborted';
END $$;

-- The dialogs whose next message has been rolled back five times. The fifth shows only in the row.
CREATE FUNCTION gemel.broker_poisoned() RETURNS TABLE (queue int, handle uuid, poison text) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT q.id, (s.message).handle, q.poison
    FROM gemel.broker_slots() s JOIN gemel.broker_queue q ON q.id = (s.message).queue
    WHERE q.poison <> 'ignore' AND (s.counted = 5 OR s.counted = 4 AND gemel.broker_has_aborted(s.deleter));
END $$;

-- Starts the count again for a queue's messages, or one dialog's: a new version of a row has a new tuple id and no failed deleter.
CREATE FUNCTION gemel.broker_forgive(own_queue int, dialog uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE gemel.broker_message SET queue = own_queue WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM gemel.broker_message WHERE dialog IS NULL AND queue = own_queue AND xmax <> '0'
          AND handle = ANY (ARRAY(SELECT handle FROM gemel.broker_message WHERE queue = own_queue AND is_last))
        FOR UPDATE SKIP LOCKED));
    UPDATE gemel.broker_message SET queue = own_queue WHERE handle = dialog;
END $$;

-- Takes a dialog whose group is held out of its queue's order.
CREATE FUNCTION gemel.broker_set_aside(dialog uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE gemel.broker_endpoint SET set_aside = true WHERE handle = dialog AND NOT set_aside;
    UPDATE gemel.broker_message SET queue = -queue WHERE handle = dialog AND queue > 0;
END $$;

CREATE FUNCTION gemel.resume_conversation(handle uuid, caller gemel.caller DEFAULT current_user) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    e gemel.broker_endpoint := gemel.broker_hold(handle, caller);
BEGIN
    UPDATE gemel.broker_endpoint p SET set_aside = false WHERE p.handle = e.handle;
    PERFORM gemel.broker_forgive(e.queue, e.handle), gemel.broker_ring(e.queue);
END $$;

-- Makes last what the counts imply, and keeps the alerts in step. A reader cannot: its transaction may roll back.
CREATE FUNCTION gemel.broker_tend_poison() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    suspect record;
    named text;
BEGIN
    FOR suspect IN SELECT * FROM gemel.broker_poisoned() LOOP
        IF suspect.poison = 'set_aside' THEN
            PERFORM FROM gemel.broker_group WHERE id = (SELECT group_id FROM gemel.broker_endpoint WHERE handle = suspect.handle)
            FOR NO KEY UPDATE SKIP LOCKED;
        ELSE
            SELECT name INTO named FROM gemel.broker_queue WHERE id = suspect.queue AND disabled_at IS NULL FOR NO KEY UPDATE SKIP LOCKED;
        END IF;
        -- Someone may have forgiven it just before the lock.
        CONTINUE WHEN NOT FOUND OR NOT EXISTS (SELECT FROM gemel.broker_poisoned() WHERE handle = suspect.handle);
        IF suspect.poison = 'set_aside' THEN
            PERFORM gemel.broker_set_aside(suspect.handle);
            CONTINUE;
        END IF;
        UPDATE gemel.broker_queue SET disabled_at = clock_timestamp() WHERE id = suspect.queue;
        INSERT INTO gemel.alert VALUES (
            gemel.broker_alert('poison', named),
            format('queue %L is disabled: a poison message of dialog %s was rolled back five times in a row', named, suspect.handle),
            format('Mend the reader, or end that dialog; gemel.messages shows the message. Then run SELECT gemel.alter_queue(%L, status => true).', named))
        ON CONFLICT DO NOTHING;
        PERFORM pg_notify('gemel_broker_' || suspect.queue, '');
    END LOOP;

    WITH parked AS (
        SELECT gemel.broker_alert('set aside', q.name) AS subject, q.name,
               (SELECT handle FROM gemel.broker_message WHERE queue = -q.id AND is_last LIMIT 1) AS handle
        FROM gemel.broker_queue q),
    cleared AS (DELETE FROM gemel.alert a USING parked WHERE a.subject = parked.subject AND handle IS NULL)
    INSERT INTO gemel.alert
    SELECT subject, format('queue %L has set aside a dialog with a poison message, such as %s', name, handle),
           'Find them in gemel.conversation_endpoints, and call gemel.resume_conversation or gemel.end_conversation on each.'
    FROM parked WHERE handle IS NOT NULL ON CONFLICT DO NOTHING;
END $$;
