-- Statements that take all default privileges back to PostgreSQL's own.
SELECT format('ALTER DEFAULT PRIVILEGES FOR ROLE %s %s %s ON %s %s %s',
              defaclrole::regrole, 'IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace,
              CASE step WHEN 1 THEN 'REVOKE ALL' ELSE 'GRANT ' || privilege_type END,
              CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS'
                  WHEN 'T' THEN 'TYPES' WHEN 'n' THEN 'SCHEMAS' ELSE 'LARGE OBJECTS' END,
              CASE step WHEN 1 THEN 'FROM' ELSE 'TO' END,
              CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
FROM pg_default_acl, LATERAL (
    SELECT 1 AS step, * FROM aclexplode(nullif(defaclacl, '{}'))
    UNION ALL
    SELECT 2, * FROM aclexplode(acldefault(translate(defaclobjtype::text, 'S', 's')::"char", defaclrole))
    WHERE defaclnamespace = 0) acl
WHERE pg_has_role(defaclrole, 'USAGE')
ORDER BY step
