SELECT s.publisher_id, c.articles, c.exclude,
       s.copying IS NOT FALSE
           OR EXISTS (SELECT FROM gemel.snapshot_order o WHERE o.subscription = own.name)
           OR EXISTS (SELECT FROM gemel.subscribed_table t WHERE t.subscription = own.name AND NOT t.live),
       c.overwrites IS TRUE, a.problem, a.remedy
FROM (VALUES (?)) own (name)
LEFT JOIN gemel.subscription s ON s.name = own.name
LEFT JOIN gemel.snapshot c ON c.subscription = own.name
LEFT JOIN gemel.agent a ON a.name = own.name AND a.blocked
