-- Queues, their activation, and how those who wait for a message are woken.

CREATE FUNCTION gemel.broker_may_act_as(who name, role name) RETURNS boolean LANGUAGE sql STABLE
RETURN pg_has_role(to_regrole(quote_ident(who)), to_regrole(quote_ident(role)),
                   CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END) IS TRUE;

CREATE FUNCTION gemel.alter_queue(
    name text, status boolean DEFAULT NULL, retention boolean DEFAULT NULL, poison text DEFAULT NULL,
    procedure regproc DEFAULT NULL, max_readers int DEFAULT NULL, execute_as name DEFAULT NULL,
    activation boolean DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    q gemel.broker_queue;
BEGIN
    PERFORM gemel.broker_changing('queue', name, caller);
    SELECT * INTO q FROM gemel.broker_queue b WHERE b.name = name FOR NO KEY UPDATE;
    q.retention := coalesce(retention, q.retention);
    q.poison := coalesce(lower(poison), q.poison);
    q.max_readers := coalesce(max_readers, q.max_readers);
    q.activation := coalesce(activation, procedure IS NOT NULL OR q.activation);
    PERFORM gemel.broker_check(q.poison IN ('disable', 'set_aside', 'ignore'), 'poison is disable, set_aside or ignore');
    PERFORM gemel.broker_check(q.max_readers BETWEEN 0 AND 32, 'max_readers is from 0 to 32');
    IF procedure IS NOT NULL THEN
        q.procedure := (SELECT format('%s.%I', p.pronamespace::regnamespace, p.proname) FROM pg_proc p
                        WHERE p.oid = procedure AND p.pronargs = 0 AND p.prokind IN ('f', 'p')
                          AND p.pronamespace <> pg_my_temp_schema());
        PERFORM gemel.broker_check(q.procedure IS NOT NULL, 'activation needs a lasting procedure or function with no arguments');
    END IF;
    IF procedure IS NOT NULL OR execute_as IS NOT NULL THEN
        q.execute_as := coalesce(execute_as, q.execute_as, caller);
        q.activated_by := caller;
        IF NOT gemel.broker_may_act_as(caller, q.execute_as) THEN
            PERFORM gemel.broker_refuse('42501', format('role %I may not have a procedure run as %I', caller, q.execute_as),
                                        'For execute_as, name a role that exists and that you may SET ROLE to.');
        END IF;
    END IF;
    PERFORM gemel.broker_check(q.procedure IS NOT NULL OR NOT q.activation, 'activation needs a procedure');
    IF status THEN
        PERFORM gemel.broker_forgive(q.id, NULL);
        DELETE FROM gemel.alert WHERE subject = gemel.broker_alert('poison', name);
    END IF;
    IF NOT q.activation THEN
        DELETE FROM gemel.alert WHERE subject = gemel.broker_alert('activation', name);
    END IF;
    UPDATE gemel.broker_queue b
    SET retention = q.retention, poison = q.poison, activation = q.activation, procedure = q.procedure,
        max_readers = q.max_readers, execute_as = q.execute_as, activated_by = q.activated_by,
        disabled_at = CASE WHEN status IS NULL THEN b.disabled_at WHEN NOT status THEN coalesce(b.disabled_at, clock_timestamp()) END
    WHERE b.id = q.id;
    PERFORM pg_notify('gemel_broker_' || q.id, '');
END $$;

CREATE FUNCTION gemel.create_queue(
    name text, status boolean DEFAULT true, retention boolean DEFAULT false, poison text DEFAULT 'disable',
    procedure regproc DEFAULT NULL, max_readers int DEFAULT 1, execute_as name DEFAULT NULL,
    activation boolean DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    made int;
BEGIN
    PERFORM gemel.broker_creating('queue', name, caller);
    UPDATE gemel.broker SET queues_made = queues_made + 1 RETURNING queues_made INTO made;
    INSERT INTO gemel.broker_queue VALUES (made, name, caller);
    PERFORM gemel.alter_queue(name, status, retention, poison, procedure, max_readers, execute_as, activation, caller);
END $$;

CREATE FUNCTION gemel.drop_queue(name text, caller gemel.caller DEFAULT current_user) RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    dropped int;
BEGIN
    PERFORM gemel.broker_changing('queue', name, caller);
    DELETE FROM gemel.broker_queue q WHERE q.name = name RETURNING q.id INTO dropped;
    PERFORM gemel.broker_refuse_if_used('queue', name, format('service %L', s.name)) FROM gemel.broker_service s WHERE s.queue = dropped;
    DELETE FROM gemel.broker_message m WHERE m.queue IN (dropped, -dropped);
    DELETE FROM gemel.alert USING unnest('{poison,set aside,activation,external activation}'::text[]) topic
    WHERE subject = gemel.broker_alert(topic, name);
    PERFORM pg_notify('gemel_broker_' || dropped, '');
END $$;

-- NOTIFY makes commits take turns, so a bell is rung only while someone waits at it. Each bell has two advisory locks:
-- the first ("gemw") is shared by those who wait, the second ("gems") by senders that have not committed yet and so may
-- have missed them. A queue's bell is its id, and a node's is negative.
CREATE FUNCTION gemel.broker_ring(bell int) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN pg_try_advisory_xact_lock_shared(1734700403, bell) AND pg_try_advisory_lock(1734700407, bell)
            THEN pg_advisory_unlock(1734700407, bell)
            -- A transaction that has notified cannot be prepared.
            WHEN current_setting('gemel.two_phase', true) = 'on' THEN false
            ELSE pg_notify('gemel_broker_' || bell::text, '') IS NULL END;

CREATE FUNCTION gemel.broker_node_bell(node text) RETURNS int LANGUAGE sql IMMUTABLE
RETURN hashtext(node COLLATE "C") | (-2147483647 - 1);

CREATE FUNCTION gemel.broker_listen(bell int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_listening_channels() channel WHERE channel = 'gemel_broker_' || bell) THEN
        EXECUTE format('LISTEN %I', 'gemel_broker_' || bell);
        PERFORM pg_advisory_lock_shared(1734700407, bell);
    END IF;
END $$;

-- Whether every sender that may have missed a listener has finished.
CREATE FUNCTION gemel.broker_is_still(bell int) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN pg_try_advisory_lock(1734700403, bell) THEN pg_advisory_unlock(1734700403, bell) ELSE false END;

CREATE FUNCTION gemel.listen(queue text, caller gemel.caller DEFAULT current_user) RETURNS void LANGUAGE sql AS $$
    SELECT gemel.broker_listen((gemel.broker_usable_queue(queue, caller)).id)
$$;

-- Whether a listener may sleep until it is notified. A rollback cannot notify, so messages that others hold count too.
CREATE FUNCTION gemel.is_idle(queue text, caller gemel.caller DEFAULT current_user) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    q gemel.broker_queue := gemel.broker_usable_queue(queue, caller);
BEGIN
    IF q.disabled_at IS NOT NULL OR NOT gemel.broker_is_still(q.id) THEN
        RETURN false;
    END IF;
    RETURN NOT EXISTS (SELECT FROM gemel.broker_message m WHERE m.queue = q.id AND m.is_last);
END $$;

CREATE FUNCTION gemel.unlisten(caller gemel.caller DEFAULT current_user) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    channel text;
BEGIN
    FOR channel IN SELECT c FROM pg_listening_channels() c WHERE c ~ '^gemel_broker_-?\d+$' LOOP
        EXECUTE format('UNLISTEN %I', channel);
        PERFORM pg_advisory_unlock_shared(1734700407, substr(channel, 14)::int);
    END LOOP;
END $$;
