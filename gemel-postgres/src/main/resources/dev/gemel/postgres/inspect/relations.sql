-- Relations and their parts, in the columns that schema.sql expects.
SELECT 'pg_class'::regclass, c.oid, 0, 0::oid, c.relnamespace, c.relowner,
       coalesce(c.relacl, acldefault(CASE c.relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", c.relowner)),
       concat_ws(' ',
           CASE c.relpersistence WHEN 'u' THEN CASE WHEN c.relkind NOT IN ('S', 'p') THEN 'unlogged' END END,
           CASE WHEN c.relrowsecurity THEN 'row security' END,
           CASE WHEN c.relforcerowsecurity THEN 'forced' END,
           'of ' || nullif(c.reloftype, 0)::regtype,
           (SELECT 'using ' || amname FROM pg_am WHERE oid = c.relam AND amname <> 'heap'),
           (SELECT 'with ' || string_agg(o, ', ' ORDER BY o COLLATE "C") FROM unnest(c.reloptions) o),
           (SELECT 'under ' || string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) FROM pg_inherits WHERE inhrelid = c.oid),
           (SELECT concat('server ', srvname, ' ', ftoptions) FROM pg_foreign_table JOIN pg_foreign_server s ON s.oid = ftserver
            WHERE ftrelid = c.oid),
           -- The start differs between armed twins.
           (SELECT concat_ws(' ', 'as', s.seqtypid::regtype, 'increment', coalesce(armed.increment, s.seqincrement),
                             'from', s.seqmin, 'to', s.seqmax, 'cache', s.seqcache, CASE WHEN s.seqcycle THEN 'cycle' END)
            FROM pg_sequence s LEFT JOIN armed ON armed.relid = s.seqrelid AND s.seqincrement::numeric = 2::numeric * armed.increment
            WHERE s.seqrelid = c.oid),
           (SELECT 'owned by ' || (pg_identify_object(refclassid, refobjid, refobjsubid)).identity FROM pg_depend
            WHERE c.relkind = 'S' AND classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('a', 'i') LIMIT 1),
           pg_get_expr(c.relpartbound, c.oid, true)),
       CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid, true) WHEN c.relkind = 'p' THEN pg_get_partkeydef(c.oid) END
FROM relation c WHERE c.relkind <> 'c'
UNION ALL
SELECT 'pg_class'::regclass, c.oid, a.attnum, c.oid, c.relnamespace, NULL, a.attacl,
       concat_ws(' ', format_type(a.atttypid, a.atttypmod),
           CASE WHEN a.attcollation <> t.typcollation THEN 'collate ' || a.attcollation::regcollation END,
           CASE WHEN a.attnotnull THEN 'not null' END,
           -- Partitions share their table's identity only since version 17.
           CASE WHEN NOT c.relispartition THEN
               CASE a.attidentity WHEN 'a' THEN 'identity always' WHEN 'd' THEN 'identity by default' END END,
           CASE a.attgenerated WHEN 's' THEN 'generated stored' WHEN 'v' THEN 'generated virtual' END,
           CASE WHEN a.attstorage <> t.typstorage THEN 'storage ' || a.attstorage::text END,
           'compression ' || nullif(a.attcompression::text, ''),
           'statistics ' || nullif(a.attstattarget, -1),
           (SELECT string_agg(o, ', ' ORDER BY o COLLATE "C") FROM unnest(a.attoptions || a.attfdwoptions) o),
           CASE WHEN a.atthasdef AND a.attgenerated = '' THEN 'default' END),
       pg_get_expr(d.adbin, d.adrelid, true)
FROM relation c
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
WHERE c.relkind <> 'S'
UNION ALL
-- An invalid index is being built, or its build has failed. A constraint's index goes with the constraint.
SELECT 'pg_class'::regclass, i.indexrelid, 0, c.oid, c.relnamespace, NULL, NULL,
       concat_ws(' ', CASE WHEN i.indisclustered THEN 'clustered' END,
           (SELECT 'under ' || inhparent::regclass FROM pg_inherits WHERE inhrelid = i.indexrelid)),
       pg_get_indexdef(i.indexrelid, 0, true)
FROM relation c JOIN pg_index i ON i.indrelid = c.oid
WHERE (i.indisvalid OR c.relkind = 'p')
  AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND conindid = i.indexrelid AND contype IN ('p', 'u', 'x'))
UNION ALL
-- Versions differ in how they name a foreign key's copies for partitions, and in whether NOT NULL is a constraint.
SELECT 'pg_constraint'::regclass, k.oid, 0, c.oid, c.relnamespace, NULL, NULL, NULL, pg_get_constraintdef(k.oid, true)
FROM relation c JOIN pg_constraint k ON k.conrelid = c.oid
WHERE k.contype NOT IN ('n', 't') AND NOT (k.contype = 'f' AND k.conparentid <> 0)
UNION ALL
SELECT 'pg_trigger'::regclass, g.oid, 0, c.oid, c.relnamespace, NULL, NULL,
       CASE g.tgenabled WHEN 'D' THEN 'disabled' WHEN 'R' THEN 'replica' WHEN 'A' THEN 'always' END, pg_get_triggerdef(g.oid, true)
FROM relation c JOIN pg_trigger g ON g.tgrelid = c.oid JOIN pg_proc f ON f.oid = g.tgfoid
WHERE NOT g.tgisinternal AND g.tgparentid = 0 AND f.pronamespace IS DISTINCT FROM to_regnamespace('gemel')
UNION ALL
SELECT 'pg_rewrite'::regclass, r.oid, 0, c.oid, c.relnamespace, NULL, NULL,
       CASE r.ev_enabled WHEN 'D' THEN 'disabled' WHEN 'R' THEN 'replica' WHEN 'A' THEN 'always' END, pg_get_ruledef(r.oid, true)
FROM relation c JOIN pg_rewrite r ON r.ev_class = c.oid WHERE r.rulename <> '_RETURN'
UNION ALL
SELECT 'pg_policy'::regclass, p.oid, 0, c.oid, c.relnamespace, NULL, NULL,
       concat_ws(' ', CASE WHEN NOT p.polpermissive THEN 'restrictive' END, 'for', p.polcmd,
           (SELECT 'to ' || string_agg(r::regrole::text, ', ' ORDER BY r::regrole::text COLLATE "C") FROM unnest(p.polroles) r WHERE r <> 0)),
       concat_ws(' ', 'USING ' || pg_get_expr(p.polqual, c.oid, true), 'WITH CHECK ' || pg_get_expr(p.polwithcheck, c.oid, true))
FROM relation c JOIN pg_policy p ON p.polrelid = c.oid
UNION ALL
-- The definition lists the columns in the table's order.
SELECT 'pg_statistic_ext'::regclass, s.oid, 0, c.oid, s.stxnamespace, s.stxowner, NULL,
       concat_ws(' ', 'on', c.oid::regclass, s.stxkind,
           (SELECT string_agg(attname, ', ' ORDER BY attname) FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (s.stxkeys))),
       array_to_string(pg_get_statisticsobjdef_expressions(s.oid), ', ')
FROM relation c JOIN pg_statistic_ext s ON s.stxrelid = c.oid
