-- Each of the users' objects: its name, its relation's name, the facts that every version words alike, its code as
-- this server prints it, and its OID. The placeholders stand for the armed sequences, relations.sql and objects.sql.
WITH armed(relid, increment) AS (:armed
), derived(classid, objid) AS MATERIALIZED (
    -- An extension's members, and what PostgreSQL makes for a range type by itself.
    SELECT classid, objid FROM pg_depend
    WHERE deptype = 'e' OR (deptype = 'i' AND classid IN ('pg_proc'::regclass, 'pg_cast'::regclass))
), space AS MATERIALIZED (
    SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$|gemel$)'
), relation AS MATERIALIZED (
    SELECT * FROM pg_class
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S', 'c') AND relnamespace IN (TABLE space)
      AND ('pg_class'::regclass, oid) NOT IN (TABLE derived) AND ('pg_type'::regclass, reltype) NOT IN (TABLE derived)
), object(classid, objid, subid, relid, namespace, owner, acl, facts, code) AS (
:relations
UNION ALL
:objects
)
SELECT (SELECT type || ' ' || identity FROM pg_identify_object(o.classid, o.objid, o.subid)),
       CASE WHEN o.relid <> 0 THEN (SELECT type || ' ' || identity FROM pg_identify_object('pg_class'::regclass, o.relid, 0))
            ELSE '' END,
       concat_ws('; ', 'owner ' || o.owner::regrole,
           -- MAINTAIN is unknown before version 17, and grants to Gemel's roles are each node's own.
           (SELECT 'grants ' || string_agg(DISTINCT g.text, ', ' ORDER BY g.text)
            FROM aclexplode(CASE WHEN cardinality(o.acl) > 0 THEN o.acl END) a,
                 LATERAL (SELECT concat(a.privilege_type, CASE WHEN a.is_grantable THEN '*' END, ' to ',
                                        coalesce(nullif(a.grantee, 0)::regrole::text, 'public')) COLLATE "C") g(text)
            WHERE a.privilege_type <> 'MAINTAIN' AND a.grantee::regrole::text !~ 'gemel'
              AND a.grantee IS DISTINCT FROM o.owner),
           (SELECT 'owner may ' || string_agg(DISTINCT left(a.privilege_type, 3), ' ' ORDER BY left(a.privilege_type, 3))
            FROM aclexplode(CASE WHEN cardinality(o.acl) > 0 THEN o.acl END) a
            WHERE a.privilege_type <> 'MAINTAIN' AND a.grantee = o.owner),
           -- An extension's comment comes with its version, and that on public with the server's.
           CASE WHEN o.classid <> 'pg_extension'::regclass AND d.description <> 'standard public schema'
                THEN 'comment ' || d.description END),
       concat(o.facts), concat(o.code), o.objid || '.' || o.subid
FROM object o
LEFT JOIN pg_description d ON (d.classoid, d.objoid, d.objsubid) = (o.classid, o.objid, o.subid)
WHERE (o.objid >= 16384 OR o.classid = 'pg_namespace'::regclass)
  AND (o.namespace IS NULL OR o.namespace IN (TABLE space))
  AND (o.classid, o.objid) NOT IN (TABLE derived)
