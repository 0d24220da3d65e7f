-- Changes when a relation or a column is dropped and made again, which a dump does not show.
SELECT encode(sha256(convert_to(coalesce(string_agg(
           concat_ws(' ', oid, relnatts), ',' ORDER BY oid), ''), 'UTF8')), 'hex')
FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't' AND relkind IN ('r', 'p', 'i', 'I', 'S', 'v', 'm')
  AND relnamespace <> 'pg_toast'::regnamespace
