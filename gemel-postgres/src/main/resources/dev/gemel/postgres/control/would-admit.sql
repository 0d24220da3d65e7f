-- gemel.may_access, for a list that is not stored yet. A listed login need not exist on the publisher.
SELECT given.login = ANY (given.access) OR EXISTS (
    SELECT FROM pg_roles asked, pg_roles listed
    WHERE asked.rolname = given.login AND pg_has_role(asked.oid, listed.oid, 'MEMBER')
      AND (listed.rolname = ANY (given.access || given.creator)
           OR listed.oid IN ((SELECT nspowner FROM pg_namespace WHERE nspname = 'gemel'),
                             (SELECT datdba FROM pg_database WHERE datname = current_database()))))
FROM (SELECT ?::text, ?::text[], ?::text) given (login, access, creator)
