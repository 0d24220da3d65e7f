-- The slot as of now is compared with a note from the statement's start, and the log reader may move both in
-- between. A slot that is in use is therefore left to the log reader, which checks it when it connects.
SELECT note.slot AS name,
       coalesce(greatest(wal.written - slot.restart_lsn, 0), 0)::bigint AS retained,
       coalesce(greatest(wal.written - slot.confirmed_flush_lsn, 0), 0)::bigint AS unreleased,
       CASE
           WHEN slot.slot_name IS NULL THEN 'is gone'
           WHEN slot.wal_status = 'lost' OR to_jsonb(slot) ->> 'invalidation_reason' IS NOT NULL
               THEN 'was invalidated'
           WHEN NOT slot.active AND slot.confirmed_flush_lsn - '0/0'::pg_lsn > note.released_to
               THEN 'was recreated or advanced by someone else'
       END AS damage
FROM gemel.console_feed() note
CROSS JOIN (SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END) wal (written)
LEFT JOIN pg_replication_slots slot ON slot.slot_name = note.slot
