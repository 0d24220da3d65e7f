WITH peer AS (SELECT * FROM unnest(?::text[], ?::boolean[], ?::boolean[], ?::boolean[]) p (name, is_up, has_tls, rides)),
unlisted AS (DELETE FROM gemel.broker_node WHERE name NOT IN (SELECT name FROM peer))
INSERT INTO gemel.broker_node AS n TABLE peer
ON CONFLICT (name) DO UPDATE SET is_up = excluded.is_up, has_tls = excluded.has_tls, rides = excluded.rides
WHERE (n.is_up, n.has_tls, n.rides) IS DISTINCT FROM (excluded.is_up, excluded.has_tls, excluded.rides)
