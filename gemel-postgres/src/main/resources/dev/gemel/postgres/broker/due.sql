-- A page of parcels, if any is for the courier: one that rides no subscription, or should have arrived by now.
SELECT conversation_id || ' ' || from_initiator, envelope::text,
       CASE WHEN (envelope).encrypted AND NOT ? THEN '{}' ELSE bodies::text END
FROM (SELECT *, sum(size_bytes) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) - size_bytes AS bytes_before
      FROM (SELECT * FROM gemel.broker_offer WHERE node = ? ORDER BY place LIMIT 2000) oldest) page
WHERE bytes_before < 2097152
  AND EXISTS (SELECT FROM gemel.broker_offer WHERE node = ? AND (NOT rides OR queued_at < now() - interval '2 seconds'))
ORDER BY place
