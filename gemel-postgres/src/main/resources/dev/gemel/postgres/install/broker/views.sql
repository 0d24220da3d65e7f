-- The broker's catalog. Definitions are open to all, as PostgreSQL's own are; dialogs and messages only to their queue's users.

CREATE VIEW gemel.broker_nodes WITH (security_barrier) AS
SELECT b.name, b.name = n.name AS is_local, CASE WHEN b.name = n.name THEN s.instance END AS instance, b.is_up, b.has_tls
FROM gemel.broker_node b, gemel.node n, gemel.broker s
WHERE b.name = n.name OR gemel.broker_may(current_user, s.routers);

CREATE VIEW gemel.message_types AS SELECT name, owner, validation, xml_schema FROM gemel.broker_type;

CREATE VIEW gemel.contracts AS
SELECT name, owner, message_type,
       CASE WHEN message_type <> ALL (target) THEN 'initiator' WHEN message_type <> ALL (initiator) THEN 'target' ELSE 'any' END AS sent_by
FROM gemel.broker_contract, LATERAL (SELECT DISTINCT unnest(initiator || target)) t (message_type);

CREATE VIEW gemel.queues AS
SELECT name, owner,
       disabled_at IS NULL AND id NOT IN (SELECT queue FROM gemel.broker_poisoned() p WHERE p.poison = 'disable') AS status,
       retention, poison, activation, procedure, max_readers, execute_as
FROM gemel.broker_queue;

CREATE VIEW gemel.services AS
SELECT s.name, s.owner, q.name AS queue, s.contracts FROM gemel.broker_service s JOIN gemel.broker_queue q ON q.id = s.queue;

CREATE VIEW gemel.routes AS SELECT name, owner, service, node, instance, mirror, expires_at FROM gemel.broker_route;

CREATE VIEW gemel.priorities AS SELECT name, owner, level, contract, local_service, remote_service FROM gemel.broker_priority;

CREATE VIEW gemel.broker_rights AS
SELECT 'create' AS privilege, unnest(creators) AS role, NULL::text AS object FROM gemel.broker
UNION ALL SELECT 'route', unnest(routers), NULL FROM gemel.broker
UNION ALL SELECT 'send', unnest(senders), name FROM gemel.broker_service
UNION ALL SELECT 'receive', unnest(receivers), name FROM gemel.broker_queue;

-- The endpoints that the current role may see. One whose queue has been dropped is for administrators.
CREATE VIEW gemel.broker_visible AS
SELECT e.*, q.name AS queue_name, q.disabled_at
FROM gemel.broker_endpoint e LEFT JOIN gemel.broker_queue q ON q.id = e.queue
WHERE e.queue IN (SELECT id FROM gemel.broker_queue WHERE gemel.broker_may(current_user, owner || receivers))
   OR (SELECT gemel.broker_may(current_user, '{}'));

CREATE VIEW gemel.conversation_endpoints WITH (security_barrier) AS
SELECT handle AS conversation_handle, conversation_id, group_id AS conversation_group_id, is_initiator, queue_name AS queue,
       service, far_service, far_node, contract, priority,
       CASE WHEN ended_at IS NOT NULL THEN 'ended' WHEN failed THEN 'error' WHEN NOT failed THEN 'far side ended'
            WHEN is_initiator AND sent = 0 AND members IS NULL THEN 'started' ELSE 'conversing' END AS state,
       sent, encrypted, one_way,
       set_aside OR handle IN (SELECT p.handle FROM gemel.broker_poisoned() p WHERE p.poison = 'set_aside') AS set_aside,
       expires_at, (SELECT due_at FROM gemel.broker_timer t WHERE t.handle = e.handle AND NOT is_lifetime) AS timer_at
FROM gemel.broker_visible e, LATERAL (
    SELECT (SELECT bool_or(is_error) FROM gemel.broker_closure c WHERE c.handle = e.handle),
           (SELECT max(next_seq) FROM gemel.broker_counter c WHERE c.handle = e.handle)) s (failed, sent)
WHERE ended_at IS NULL OR failed IS NULL;

CREATE VIEW gemel.conversation_groups WITH (security_barrier) AS
SELECT group_id AS conversation_group_id, service, count(*) AS conversations
FROM gemel.broker_visible WHERE ended_at IS NULL GROUP BY 1, 2;

CREATE VIEW gemel.messages WITH (security_barrier) AS
SELECT e.queue_name AS queue, m.status, e.handle AS conversation_handle, e.group_id AS conversation_group_id,
       greatest(m.seq, -1) AS sequence_number, m.message_type, m.body, m.binary_body, e.service, e.contract, e.priority,
       m.sender, m.enqueued_at
FROM gemel.broker_visible e JOIN (
    SELECT handle, CASE WHEN queue < 0 THEN 'set aside' ELSE 'ready' END AS status, CASE turn WHEN 2 THEN seq ELSE -1 END AS seq,
           enqueued_at, message_type, sender, body, binary_body
    FROM gemel.broker_message
    UNION ALL TABLE gemel.broker_retained) m USING (handle)
WHERE e.ended_at IS NULL AND (m.status = 'ready' AND m.enqueued_at > e.disabled_at) IS NOT TRUE;

-- What came for a disabled queue is in place already, and is shown here until the queue is enabled.
CREATE VIEW gemel.transmission_queue WITH (security_barrier) AS
SELECT e.handle AS conversation_handle, e.conversation_id, e.service AS from_service, e.far_service AS to_service,
       nullif(o.node, '') AS to_node, (o.envelope).message_type,
       CASE WHEN o.first_seq < 4611686018427387904 THEN o.first_seq + nth - 1 ELSE -1 END AS sequence_number, o.queued_at,
       coalesce(CASE WHEN o.node = '' THEN format('there is no route to service %L', e.far_service)
                     WHEN n.name IS NULL THEN format('node %s is not in the configuration', o.node) END,
                h.reason, CASE WHEN NOT EXISTS (
                    SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'gemel broker')
                    THEN '`gemel run` is not at work on this node' END,
                n.reason, 'on its way') AS reason
FROM gemel.broker_outbox o CROSS JOIN generate_series(1, o.count) nth
JOIN gemel.broker_visible e ON (e.conversation_id, e.is_initiator) = (o.conversation_id, o.from_initiator)
LEFT JOIN gemel.broker_node n ON n.name = o.node
LEFT JOIN gemel.broker_hindrance h ON (h.conversation_id, h.from_initiator) = (o.conversation_id, o.from_initiator)
UNION ALL
SELECT e.handle, e.conversation_id, e.far_service, e.service, (SELECT name FROM gemel.node), m.message_type,
       CASE m.turn WHEN 2 THEN m.seq ELSE -1 END, m.enqueued_at, format('queue %L is disabled', e.queue_name)
FROM gemel.broker_visible e JOIN gemel.broker_message m USING (handle)
WHERE e.disabled_at IS NOT NULL AND m.enqueued_at > e.disabled_at AND e.ended_at IS NULL AND m.queue > 0;
