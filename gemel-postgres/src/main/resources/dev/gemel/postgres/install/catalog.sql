-- The publications that this node offers or receives, who may use them, and the views of that.
-- `gemel run` rewrites the tables from the configuration at each start.

CREATE TABLE gemel.declared_publication (
    name text PRIMARY KEY,
    publisher text NOT NULL,
    -- False on a subscriber. Its copy of the access list only guards what the subscriber itself holds.
    is_local boolean NOT NULL,
    creator name NOT NULL DEFAULT session_user,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Names, not OIDs or grants: a role may be created later, and dropping one must not fail.
    access text[] NOT NULL
);

CREATE TABLE gemel.declared_article (
    publication text NOT NULL,
    article text NOT NULL,
    columns text[],
    filter text,
    PRIMARY KEY (publication, article)
);

CREATE TABLE gemel.declared_subscription (
    name text PRIMARY KEY,
    -- NULL between twins
    publication text,
    publisher text NOT NULL,
    subscriber text NOT NULL
);

-- Whether a login is an administrator, or a member of a role on the list. Only administrators are on the list of a
-- publication that does not exist. To a caller who is not on the list it says false, whoever is asked about.
CREATE FUNCTION gemel.may_access(publication text, login name) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT bool_and(EXISTS (
        SELECT FROM pg_roles asked
        WHERE asked.rolname = who
          AND (pg_has_role(asked.oid, (SELECT nspowner FROM pg_namespace WHERE nspname = 'gemel'), 'MEMBER')
               OR pg_has_role(asked.oid, (SELECT datdba FROM pg_database WHERE datname = current_database()), 'MEMBER')
               OR EXISTS (SELECT FROM gemel.declared_publication p
                          JOIN pg_roles listed ON listed.rolname = ANY (p.access || p.creator::text)
                          WHERE p.name = publication AND pg_has_role(asked.oid, listed.oid, 'MEMBER')))))
    FROM unnest(ARRAY[login, session_user]) who
$$;

-- The barriers keep a caller's own conditions from seeing the rows that are filtered out.
CREATE VIEW gemel.publications WITH (security_barrier) AS
SELECT name, publisher, is_local,
       NOT EXISTS (SELECT FROM gemel.declared_article a WHERE a.publication = p.name) AS whole_database,
       CASE WHEN is_local THEN creator END AS creator,
       CASE WHEN is_local THEN created_at END AS created_at
FROM gemel.declared_publication p
WHERE gemel.may_access(name, current_user);

CREATE VIEW gemel.articles WITH (security_barrier) AS
SELECT p.name AS publication, coalesce(a.article, '*.*') AS article, a.columns, a.filter
FROM gemel.declared_publication p LEFT JOIN gemel.declared_article a ON a.publication = p.name
WHERE gemel.may_access(p.name, current_user);

-- A publisher knows a subscription's standing; only the subscriber knows what its agent does.
CREATE VIEW gemel.subscriptions WITH (security_barrier) AS
SELECT d.name, d.publication, d.publisher, d.subscriber,
       CASE WHEN d.publisher = n.name THEN coalesce(served.state, 'active')
            WHEN agent.blocked THEN 'blocked'
            WHEN agent.paused THEN 'paused'
            WHEN fed.copying IS NOT FALSE THEN 'copying'
            ELSE 'active' END AS state,
       '0/0'::pg_lsn + coalesce(fed.position, served.position) AS position,
       coalesce(fed.applied_at, served.last_heard) AS last_heard
FROM gemel.declared_subscription d CROSS JOIN gemel.node n
LEFT JOIN gemel.subscriber served ON served.name = d.name
LEFT JOIN gemel.subscription fed ON fed.name = d.name
LEFT JOIN gemel.agent agent ON agent.name = d.name
WHERE gemel.may_access(d.publication, current_user);

CREATE VIEW gemel.access_list WITH (security_barrier) AS
SELECT p.name AS publication, entry.login, entry.reason,
       EXISTS (SELECT FROM pg_roles WHERE rolname = entry.login) AS role_exists
FROM gemel.declared_publication p, LATERAL (
    SELECT DISTINCT ON (login) login, reason
    FROM (SELECT p.creator, 'creator', 1
          UNION ALL
          SELECT rolname, 'administrator', 2 FROM pg_roles
          WHERE rolsuper OR oid IN ((SELECT nspowner FROM pg_namespace WHERE nspname = 'gemel'),
                                    (SELECT datdba FROM pg_database WHERE datname = current_database()))
          UNION ALL
          SELECT unnest(p.access)::name, 'access', 3) reasons (login, reason, rank)
    ORDER BY login, rank) entry
WHERE p.is_local AND gemel.may_access(p.name, current_user);
