-- Sends schema changes into the stream, and keeps them until the twin has seen them.

-- This node's own DDL events. Rows are never updated, because their xmin gives their commit time.
CREATE TABLE gemel.ddl (
    -- The log's position orders them, where nextval would change the user's lastval().
    place pg_lsn NOT NULL DEFAULT pg_current_wal_insert_lsn(),
    transaction xid8 NOT NULL DEFAULT pg_current_xact_id(),
    payload text NOT NULL,
    PRIMARY KEY (place, transaction)
);

-- Those among them that the twin has run too, or has overruled.
CREATE TABLE gemel.ddl_settled (
    place pg_lsn,
    transaction xid8,
    PRIMARY KEY (place, transaction)
);

CREATE TABLE gemel.ddl_purged (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    count bigint NOT NULL
);
INSERT INTO gemel.ddl_purged (count) VALUES (0);

-- Roles that a replay needed and this server lacked.
CREATE TABLE gemel.created_role (
    name name NOT NULL,
    statement text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- How many DDL events this node's users have committed.
CREATE FUNCTION gemel.schema_version() RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count FROM gemel.ddl_purged) + (SELECT pg_catalog.count(*) FROM gemel.ddl);
END $$;

CREATE FUNCTION gemel.send_ddl(event jsonb) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relayed boolean := gemel.is_relaying();
    written text := event || jsonb_build_object(
        'version', current_setting('server_version_num')::int / 10000, 'relayed', relayed,
        'powers', gemel.powers_of(event ->> 'role'));
BEGIN
    INSERT INTO gemel.event (kind, payload) VALUES ('ddl', written);
    IF NOT relayed AND NOT EXISTS (SELECT FROM gemel.node WHERE twin_rank IS NULL) THEN
        INSERT INTO gemel.ddl (payload) VALUES (CASE WHEN event ? 'described' THEN (written::jsonb - 'described')::text ELSE written END);
    END IF;
END $$;

-- Whether this server accepts a setting's value, which may name a locale or a tablespace that it lacks.
CREATE FUNCTION gemel.accepts(setting text, value text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    was text := current_setting(setting);
BEGIN
    PERFORM set_config(setting, value, true), set_config(setting, was, true);
    RETURN true;
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN false;
END $$;
