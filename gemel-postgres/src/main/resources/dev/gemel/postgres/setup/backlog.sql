-- Whether the slot holds a user's change after a position. Echoes of the twin's writes and tokens are none.
-- A message starts with its kind; then a change names its table, and an origin message its origin.
WITH message AS (
    SELECT lsn - '0/0' AS position, xid, chr(get_byte(data, 0)) AS kind, substr(data, 1, 40) AS data
    FROM pg_logical_slot_peek_binary_changes(
        gemel.slot_name(), NULL, 100000, 'proto_version', '1', 'publication_names', 'gemel,gemel_inserts')
)
SELECT (SELECT count(*) >= 100000 FROM message) OR EXISTS (
    SELECT FROM message GROUP BY xid::text
    -- The commit's message has the position of its record's end, and holds that of its start.
    HAVING bool_or(kind = 'C' AND substr(data, 3, 8) > int8send(?))
       AND NOT bool_or(kind = 'O' AND position(convert_to(gemel.slot_name(), 'UTF8') IN data) > 0)
       AND bool_or(kind = 'T' OR kind IN ('I', 'U', 'D')
           AND substr(data, 2, 4) <> oidsend('gemel.subscription'::regclass)
           AND NOT (substr(data, 2, 4) = oidsend('gemel.event'::regclass) AND substr(data, 14, 5) = 'token')))
