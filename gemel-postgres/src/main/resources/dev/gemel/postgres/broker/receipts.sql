SELECT ROW(c.conversation_id, c.from_initiator, a.next_seq, NULL)::gemel.broker_receipt::text
FROM unnest(?::text[]::gemel.broker_receipt[]) c
JOIN gemel.broker_endpoint e ON e.conversation_id = c.conversation_id AND e.is_initiator = (NOT c.from_initiator)
JOIN gemel.broker_arrival a USING (handle)
WHERE a.next_seq > c.next_seq
