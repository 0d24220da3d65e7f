-- What Gemel calls to move parcels between nodes. A parcel may be offered any number of times, by a subscription or by the
-- courier; its numbers decide. The sending node forgets it only on a receipt.

-- How far a dialog has arrived (-1 if its endpoint is gone for good), and why the next parcel was not taken.
CREATE TYPE gemel.broker_receipt AS (conversation_id uuid, from_initiator boolean, next_seq bigint, reason text);

-- Why the first parcel of a dialog has to wait; NULL if it need not.
CREATE FUNCTION gemel.broker_obstacle(letter gemel.broker_envelope) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT CASE WHEN b.instance <> letter.instance
                             THEN format('node %s is not the broker instance %s', n.name, letter.instance)
                        WHEN NOT EXISTS (SELECT FROM gemel.broker_service WHERE name = letter.to_service)
                             THEN format('node %s has no service %L', n.name, letter.to_service) END
            FROM gemel.node n, gemel.broker b);
END $$;

-- Takes in parcels. For one whose type has an XML schema, the verdict is empty if all its bodies are valid, or else the
-- place of the first that is not, a space, and the cause; at place 0, the cause is a reason to wait.
CREATE FUNCTION gemel.broker_accept(from_node text, envelopes text[], contents text[], verdicts text[], secure boolean)
RETURNS SETOF gemel.broker_receipt LANGUAGE plpgsql AS $$
DECLARE
    dialog record;
    nth int;
    verdict text;
    bodies bytea[];
    letter gemel.broker_envelope;
    receipt gemel.broker_receipt;
    stored bigint;
    letters gemel.broker_envelope[] := envelopes::gemel.broker_envelope[];
    checked text[] := ARRAY(SELECT name FROM gemel.broker_type WHERE xml_schema IS NOT NULL);
BEGIN
    PERFORM pg_advisory_xact_lock(1734700385, gemel.broker_node_bell(from_node));
    FOR dialog IN
        SELECT conversation_id, from_initiator, array_agg(ordinality::int ORDER BY first_seq) AS places
        FROM unnest(letters) WITH ORDINALITY GROUP BY 1, 2 ORDER BY min(ordinality)
    LOOP
        SELECT CASE WHEN e.far_node = from_node THEN a.next_seq ELSE -1 END INTO stored
        FROM gemel.broker_endpoint e LEFT JOIN gemel.broker_arrival a USING (handle)
        WHERE e.conversation_id = dialog.conversation_id AND e.is_initiator = (NOT dialog.from_initiator);
        receipt := ROW(dialog.conversation_id, dialog.from_initiator, coalesce(stored, 0), NULL);
        letter := letters[dialog.places[1]];
        IF NOT FOUND AND (NOT dialog.from_initiator OR letter.first_seq > 0 OR letter.expires_at <= clock_timestamp()) THEN
            receipt.next_seq := -1;
        ELSIF NOT FOUND THEN
            receipt.reason := gemel.broker_obstacle(letter);
        END IF;
        FOREACH nth IN ARRAY dialog.places LOOP
            letter := letters[nth];
            verdict := verdicts[nth];
            EXIT WHEN receipt.reason IS NOT NULL OR receipt.next_seq < 0;
            CONTINUE WHEN letter.first_seq < receipt.next_seq
                OR letter.first_seq > receipt.next_seq AND letter.first_seq < gemel.broker_error_seq();
            IF letter.encrypted AND NOT secure THEN
                receipt.reason := 'the dialog is encrypted, and the link has no TLS';
            ELSIF letter.message_type = ANY (checked) AND coalesce(starts_with(verdict, '0 '), true) THEN
                receipt.reason := coalesce(substr(verdict, 3), 'its XML has yet to be validated');
            ELSE
                bodies := contents[nth];
                IF (letter.expires_at <= clock_timestamp()) IS NOT TRUE THEN
                    PERFORM gemel.broker_arrive(letter, NULL, bodies, from_node, substring(verdict, '^\d+')::int,
                                                CASE WHEN verdict <> '' THEN substring(verdict, ' (.*)') END);
                END IF;
                receipt.next_seq := letter.first_seq + cardinality(bodies);
            END IF;
        END LOOP;
        IF receipt.next_seq > coalesce(stored, 0) THEN
            INSERT INTO gemel.broker_arrival
            SELECT handle, receipt.next_seq FROM gemel.broker_endpoint
            WHERE conversation_id = dialog.conversation_id AND is_initiator = (NOT dialog.from_initiator)
            ON CONFLICT (handle) DO UPDATE SET next_seq = excluded.next_seq;
        END IF;
        RETURN NEXT receipt;
    END LOOP;
END $$;

-- The outbox, less the parcels of dialogs that must wait.
CREATE VIEW gemel.broker_offer AS
SELECT o.*, o.tableoid = 'gemel.broker_rider'::regclass AS rides FROM gemel.broker_outbox o
WHERE NOT EXISTS (
    SELECT FROM gemel.broker_hindrance h WHERE (h.conversation_id, h.from_initiator) = (o.conversation_id, o.from_initiator)
      AND o.first_seq < gemel.broker_error_seq() AND (h.retry_at > now() OR o.first_seq > h.next_seq));

CREATE FUNCTION gemel.broker_hinder(r gemel.broker_receipt) RETURNS void LANGUAGE sql AS $$
    INSERT INTO gemel.broker_hindrance AS h VALUES (r.conversation_id, r.from_initiator, r.next_seq, r.reason, DEFAULT, now() + '500 ms')
    ON CONFLICT (conversation_id, from_initiator) DO UPDATE
    SET next_seq = excluded.next_seq, reason = excluded.reason, retry_at = excluded.retry_at + least((now() - h.since) / 8, '10 s')
$$;

-- Acts on receipts, and returns how many parcels have left the outbox. It waits for no sender.
CREATE FUNCTION gemel.broker_settle(to_node text, receipts gemel.broker_receipt[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    r gemel.broker_receipt;
    below bigint;
    settled bigint := 0;
BEGIN
    FOREACH r IN ARRAY receipts LOOP
        below := r.next_seq;
        -- A receipt from before the oldest parcel means that the far node has lost what it once took.
        IF r.reason IS NULL AND (r.next_seq < 0 OR (
                SELECT first_seq > r.next_seq AND first_seq < gemel.broker_error_seq() FROM gemel.broker_outbox
                WHERE (conversation_id, from_initiator) = (r.conversation_id, r.from_initiator) ORDER BY first_seq LIMIT 1)) THEN
            below := gemel.broker_error_seq() + (r.next_seq < 0)::int;
            PERFORM gemel.broker_fail(p, -8462, format('node %s no longer has this dialog, or lacks messages that it once had', to_node))
            FROM gemel.broker_endpoint p
            WHERE (conversation_id, is_initiator) = (r.conversation_id, r.from_initiator) AND (expires_at <= clock_timestamp()) IS NOT TRUE
              AND NOT EXISTS (SELECT FROM gemel.broker_closure c WHERE c.handle = p.handle AND c.is_error);
        END IF;
        WITH free AS MATERIALIZED (
            SELECT first_seq FROM gemel.broker_outbox
            WHERE (conversation_id, from_initiator) = (r.conversation_id, r.from_initiator) AND first_seq < below FOR UPDATE SKIP LOCKED),
        gone AS (
            DELETE FROM gemel.broker_outbox
            WHERE (conversation_id, from_initiator) = (r.conversation_id, r.from_initiator) AND first_seq = ANY (ARRAY(TABLE free))
            RETURNING 1)
        SELECT settled + count(*) INTO settled FROM gone;
        IF r.reason IS NULL THEN
            DELETE FROM gemel.broker_hindrance WHERE (conversation_id, from_initiator) = (r.conversation_id, r.from_initiator);
            CONTINUE;
        END IF;
        PERFORM gemel.broker_hinder(r);
        -- Nothing of it has arrived, so it may still follow a corrected route.
        IF r.next_seq = 0 AND r.from_initiator THEN
            PERFORM gemel.broker_reroute(r.conversation_id);
        END IF;
    END LOOP;
    RETURN settled;
END $$;
