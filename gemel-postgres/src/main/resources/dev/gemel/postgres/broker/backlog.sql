-- The present place, and what `gemel wait` still waits for. A dialog that a node will not take holds up nothing.
-- Receipts are fetched at leisure, so the courier is told to hurry.
WITH asked (nodes, up_to) AS (VALUES (?::text[], ?::bigint)),
oldest AS MATERIALIZED (
    SELECT o.node, n.reason FROM asked, gemel.broker_outbox o LEFT JOIN gemel.broker_node n ON n.name = o.node
    WHERE o.place <= up_to
      AND CASE WHEN o.node = '' THEN (gemel.broker_destination((envelope).to_service, (envelope).instance)).node IS NOT NULL
               ELSE n.name IS NOT NULL END
      AND NOT EXISTS (SELECT FROM gemel.broker_hindrance h WHERE (h.conversation_id, h.from_initiator) = (o.conversation_id, o.from_initiator))
    LIMIT 1)
SELECT least(gemel.broker_place(), up_to),
       CASE WHEN NOT nodes <@ ARRAY(SELECT name COLLATE "default" FROM gemel.broker_node)
                 OR NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'gemel broker')
                 THEN 'to have its broker started'
            ELSE (SELECT concat('to deliver its messages', ' to ' || nullif(node, ''), ': ' || reason,
                                pg_notify('gemel_broker_' || gemel.broker_node_bell(node), '')) FROM oldest) END
FROM asked
