-- The broker's state. None of it is copied or replicated. Roles are kept by name, so that dropping one never fails.

-- A definer function cannot see who called it. A default of this type is worked out, and checked, before the call.
CREATE DOMAIN gemel.caller AS name CHECK (VALUE = current_user);

CREATE TABLE gemel.broker (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Unlike the node's id, it survives a reinitialization.
    instance uuid NOT NULL DEFAULT gen_random_uuid(),
    queues_made int NOT NULL DEFAULT 0,
    creators name[] NOT NULL DEFAULT '{}',
    routers name[] NOT NULL DEFAULT '{}'
);
INSERT INTO gemel.broker DEFAULT VALUES;

-- Written to make a commit wait for the disk. No user's transaction ever holds it.
CREATE TABLE gemel.broker_flush (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), count bigint NOT NULL DEFAULT 0);
INSERT INTO gemel.broker_flush DEFAULT VALUES;

-- The nodes of the configuration, this one too, as `gemel run` last saw them.
CREATE TABLE gemel.broker_node (
    name text COLLATE "C" PRIMARY KEY,
    is_up boolean NOT NULL,
    -- Whether Gemel reaches both that node and this one over TLS; NULL until it knows.
    has_tls boolean,
    -- Whether exactly one subscription leads there, so that messages can travel in it.
    rides boolean NOT NULL,
    -- Why all messages for it wait.
    reason text
);

CREATE TABLE gemel.broker_type (
    name text COLLATE "C" PRIMARY KEY,
    owner name NOT NULL,
    validation text NOT NULL,
    xml_schema text
);
INSERT INTO gemel.broker_type VALUES ('DEFAULT', current_user, 'none');

CREATE TABLE gemel.broker_contract (
    name text COLLATE "C" PRIMARY KEY,
    owner name NOT NULL,
    initiator text[] NOT NULL,
    target text[] NOT NULL
);
INSERT INTO gemel.broker_contract VALUES ('DEFAULT', current_user, '{DEFAULT}', '{DEFAULT}');

CREATE TABLE gemel.broker_queue (
    id int PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    owner name NOT NULL,
    receivers name[] NOT NULL DEFAULT '{}',
    disabled_at timestamptz,
    retention boolean NOT NULL DEFAULT false,
    poison text NOT NULL DEFAULT 'disable',
    activation boolean NOT NULL DEFAULT false,
    procedure text,
    max_readers int NOT NULL DEFAULT 1,
    execute_as name,
    -- Who chose the procedure and its role, and must still be able to act as that role.
    activated_by name
);

CREATE TABLE gemel.broker_service (
    name text COLLATE "C" PRIMARY KEY,
    owner name NOT NULL,
    senders name[] NOT NULL DEFAULT '{}',
    queue int NOT NULL,
    contracts text[] NOT NULL
);

CREATE TABLE gemel.broker_route (
    name text COLLATE "C" PRIMARY KEY,
    owner name NOT NULL,
    service text,
    instance uuid,
    -- NULL for this node
    node text,
    mirror text,
    expires_at timestamptz
);
INSERT INTO gemel.broker_route VALUES ('local', current_user);

CREATE TABLE gemel.broker_priority (
    name text COLLATE "C" PRIMARY KEY,
    owner name NOT NULL,
    contract text,
    local_service text,
    remote_service text,
    level int NOT NULL
);

-- A group is held by locking its row.
CREATE TABLE gemel.broker_group (id uuid PRIMARY KEY);

-- One side of a dialog. Only the holder of its group writes it, so whatever an arrival changes is kept elsewhere.
CREATE TABLE gemel.broker_endpoint (
    handle uuid PRIMARY KEY,
    conversation_id uuid NOT NULL,
    is_initiator boolean NOT NULL,
    group_id uuid NOT NULL,
    service text NOT NULL,
    queue int NOT NULL,
    contract text NOT NULL,
    sendable text[] NOT NULL,
    receivable text[] NOT NULL,
    priority int NOT NULL,
    far_service text,
    far_instance uuid,
    -- NULL until a route is chosen
    far_node text,
    -- 'local': straight into the queue; 'riding': in a subscription if there is one; 'carried': by the courier alone
    path text,
    encrypted boolean NOT NULL,
    one_way boolean NOT NULL,
    -- The dialogs of a broadcast, whose own row has no far side.
    members uuid[],
    expires_at timestamptz,
    set_aside boolean NOT NULL DEFAULT false,
    ended_at timestamptz,
    UNIQUE (conversation_id, is_initiator)
);
CREATE INDEX broker_endpoint_by_group ON gemel.broker_endpoint (group_id);
CREATE INDEX broker_endpoint_ended ON gemel.broker_endpoint (ended_at) WHERE ended_at IS NOT NULL;

-- The next number to send. It is in the key so that the newest version is found first: a transaction that sends many
-- messages would otherwise walk past all of its own earlier versions each time.
CREATE TABLE gemel.broker_counter (handle uuid, next_seq bigint, PRIMARY KEY (handle, next_seq));

-- The next number expected from another node. Only Gemel writes it.
CREATE TABLE gemel.broker_arrival (handle uuid PRIMARY KEY, next_seq bigint NOT NULL);

-- The far side has ended, or the dialog has failed. The id keeps two writers from waiting for each other.
CREATE TABLE gemel.broker_closure (
    handle uuid,
    is_error boolean NOT NULL,
    id uuid DEFAULT gen_random_uuid(),
    PRIMARY KEY (handle, id)
);

CREATE TABLE gemel.broker_timer (
    handle uuid,
    is_lifetime boolean,
    due_at timestamptz NOT NULL,
    PRIMARY KEY (handle, is_lifetime)
);
CREATE INDEX broker_timer_by_time ON gemel.broker_timer (due_at);

-- The log's position orders messages, where nextval would change the user's lastval().
CREATE FUNCTION gemel.broker_place() RETURNS bigint LANGUAGE sql
RETURN (pg_current_wal_insert_lsn() - '0/0')::bigint;

CREATE TABLE gemel.broker_message (
    handle uuid,
    -- 0 for a timer, 1 for an error, 2 for the rest: the order in which they are received
    turn int,
    -- Negative while its dialog is set aside.
    queue int NOT NULL,
    seq bigint,
    place bigint NOT NULL,
    enqueued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    priority int NOT NULL,
    message_type text NOT NULL,
    sender text,
    body text,
    binary_body bytea,
    -- The last message of a call is taken last, so it alone keeps the call's place in the queue's order.
    is_last boolean NOT NULL DEFAULT true,
    PRIMARY KEY (handle, turn, seq)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 2000, vacuum_truncate = off);
CREATE INDEX broker_message_in_order ON gemel.broker_message (queue, priority DESC, place, handle) WHERE is_last;

CREATE TABLE gemel.broker_retained (
    handle uuid,
    status text,
    seq bigint,
    enqueued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    message_type text NOT NULL,
    sender text,
    body text,
    binary_body bytea,
    PRIMARY KEY (handle, status, seq)
);

CREATE TYPE gemel.broker_envelope AS (
    conversation_id uuid,
    from_initiator boolean,
    first_seq bigint,
    message_type text,
    is_binary boolean,
    sender text,
    -- Whether the sender has the rights of Gemel's own role.
    trusted boolean,
    from_service text,
    to_service text,
    contract text,
    instance uuid,
    expires_at timestamptz,
    encrypted boolean,
    one_way boolean
);

-- One parcel for each call that sent to another node, kept until that node has it safely. Bodies are UTF-8.
CREATE TABLE gemel.broker_outbox (
    conversation_id uuid,
    from_initiator boolean,
    first_seq bigint,
    place bigint DEFAULT gemel.broker_place(),
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    count int NOT NULL,
    size_bytes int NOT NULL,
    -- Empty while there is no route.
    node text COLLATE "C" NOT NULL,
    envelope gemel.broker_envelope NOT NULL,
    bodies bytea[] NOT NULL,
    PRIMARY KEY (conversation_id, from_initiator, first_seq, place)
) WITH (vacuum_truncate = off);
ALTER TABLE gemel.broker_outbox ALTER bodies SET STORAGE EXTERNAL;
CREATE INDEX broker_outbox_in_order ON gemel.broker_outbox (node, place);

-- The part of the outbox that the log reader sees.
CREATE TABLE gemel.broker_rider (PRIMARY KEY (conversation_id, from_initiator, first_seq, place))
INHERITS (gemel.broker_outbox) WITH (vacuum_truncate = off);
CREATE INDEX broker_rider_in_order ON gemel.broker_rider (node, place);
ALTER PUBLICATION gemel_inserts ADD TABLE gemel.broker_rider;

-- Why a dialog's next parcel was not taken, and when to offer it again.
CREATE TABLE gemel.broker_hindrance (
    conversation_id uuid,
    from_initiator boolean,
    next_seq bigint NOT NULL,
    reason text NOT NULL,
    since timestamptz NOT NULL DEFAULT now(),
    retry_at timestamptz NOT NULL,
    PRIMARY KEY (conversation_id, from_initiator)
);

-- An error does not wait for the messages before it, so it takes a number past all others.
CREATE FUNCTION gemel.broker_error_seq() RETURNS bigint LANGUAGE sql IMMUTABLE RETURN 4611686018427387904;
