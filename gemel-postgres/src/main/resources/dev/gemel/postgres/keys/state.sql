-- Where sequences stand, given what was read from them. Values are counted in each one's own direction.
SELECT seen.relid, r.reached::bigint,
       CASE WHEN k.interleaved OR r.astray THEN r.reached
            -- A twin that lags by more than a stripe would draw among keys that may have been loaded.
            ELSE greatest(t.base + (div(greatest(r.reached - t.base, 0), t.width) - 1) * t.width - 1, -9e18) END::bigint,
       CASE WHEN k.interleaved THEN 0 ELSE least(t.width, 9e18) END::bigint,
       r.astray
FROM unnest(?::oid[], ?::numeric[], ?::boolean[]) seen(relid, last, called)
JOIN pg_sequence s ON s.seqrelid = seen.relid
JOIN gemel.sequence g ON g.relid = seen.relid
CROSS JOIN gemel.node n
CROSS JOIN LATERAL gemel.stripes(s) t
CROSS JOIN LATERAL (
    SELECT g.increment IN (1, -1) AS interleaved,
           seen.last + CASE WHEN seen.called THEN s.seqincrement ELSE 0 END AS upcoming) k
CROSS JOIN LATERAL (
    SELECT least(greatest(seen.last * sign(s.seqincrement)::int
               -- One that stands at its start has given nothing, not even the value before, which is the twin's.
               - CASE WHEN seen.called THEN 0 WHEN seen.last = s.seqstart THEN 2 ELSE 1 END,
               -9223372036854775807), 9223372036854775807) AS reached,
           gemel.own_value(s, k.interleaved, n.twin_rank, k.upcoming) <> k.upcoming AS astray) r
