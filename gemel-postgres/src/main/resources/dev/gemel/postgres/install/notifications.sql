-- How far each notification has come, by the name of its agent.
CREATE TABLE gemel.notification (
    agent text PRIMARY KEY,
    -- Its tables and its condition, which are being captured.
    terms text NOT NULL,
    -- The installation whose log it reads: this node's, or its twin's.
    history uuid NOT NULL,
    -- All up to this change of this transaction was sent, or is not wanted.
    position bigint NOT NULL,
    ordinal bigint NOT NULL,
    -- The last transaction of what is being sent. It is written first, so that a repeat has the same content and id.
    goal bigint NOT NULL DEFAULT 0,
    -- A person's order to pass what it is stuck at.
    skip boolean NOT NULL DEFAULT false,
    -- Its side of the dialog with a service.
    dialog uuid,
    sent bigint NOT NULL DEFAULT 0,
    sent_at timestamptz
) WITH (fillfactor = 10);

-- The tables that each captured partition has belonged to. It may be dropped before its changes are sent.
CREATE TABLE gemel.lineage (
    schema name NOT NULL,
    name name NOT NULL,
    ancestor_schema name NOT NULL,
    ancestor name NOT NULL
);
CREATE INDEX lineage_by_name ON gemel.lineage (schema, name);

CREATE FUNCTION gemel.note_lineage(target oid) RETURNS void LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    INSERT INTO gemel.lineage
    SELECT n.nspname, c.relname, an.nspname, a.relname
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, pg_partition_ancestors(c.oid) up
    JOIN pg_class a ON a.oid = up.relid JOIN pg_namespace an ON an.oid = a.relnamespace
    WHERE c.oid = target AND a.oid <> c.oid AND NOT EXISTS (
        SELECT FROM gemel.lineage l
        WHERE (l.schema, l.name, l.ancestor_schema, l.ancestor) = (n.nspname, c.relname, an.nspname, a.relname))
$$;

-- Only a node with notifications notes it.
CREATE FUNCTION gemel.note_armed() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM gemel.note_lineage(NEW.relid) FROM gemel.node WHERE notifies;
    RETURN NULL;
END $$;
CREATE TRIGGER gemel_lineage AFTER INSERT OR UPDATE OF schema, name ON gemel.armed
FOR EACH ROW EXECUTE FUNCTION gemel.note_armed();
ALTER TABLE gemel.armed ENABLE ALWAYS TRIGGER gemel_lineage;

CREATE FUNCTION gemel.console_lineage(own_schema name, own_name name) RETURNS TABLE (schema name, name name)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT ancestor_schema, ancestor FROM gemel.lineage l
    WHERE (l.schema, l.name) = (own_schema, own_name) AND gemel.console_admits()
$$;

CREATE FUNCTION gemel.end_notifying(dialog uuid) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM gemel.end_conversation(handle) FROM gemel.broker_endpoint WHERE handle = dialog AND ended_at IS NULL;
END $$;

-- Puts a delivery into the queue of a service of this node, or fails. One dialog keeps a notification's in order.
CREATE FUNCTION gemel.notify_service(sender text, to_service text, under text, message_type text, body text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    used uuid := (SELECT dialog FROM gemel.notification WHERE agent = sender);
BEGIN
    IF NOT EXISTS (SELECT FROM gemel.broker_endpoint
                   WHERE handle = used AND service = to_service AND contract = under AND ended_at IS NULL)
       OR EXISTS (SELECT FROM gemel.broker_closure WHERE handle = used) THEN
        PERFORM gemel.end_notifying(used);
        used := gemel.begin_dialog(to_service, to_service, under);
        UPDATE gemel.notification SET dialog = used WHERE agent = sender;
    END IF;
    PERFORM gemel.send(used, message_type, body);
    -- The broker answers a refusal with a message, and a delivery that it refused later would be lost.
    IF EXISTS (SELECT FROM gemel.broker_closure WHERE handle = used AND is_error) THEN
        RAISE '%', (SELECT substring(m.body FROM '<Description>(.*)</Description>') FROM gemel.broker_message m
                    WHERE m.handle = used AND m.message_type = 'gemel/Error' LIMIT 1);
    ELSIF (SELECT path FROM gemel.broker_endpoint WHERE handle = used) IS DISTINCT FROM 'local' THEN
        RAISE 'a route leads service % away from this node, or contract % has an XML schema',
            quote_literal(to_service), quote_literal(under);
    END IF;
END $$;
