-- Who may do what, and the errors that the broker's functions share. docs/broker.md lists the codes.

CREATE FUNCTION gemel.broker_refuse(code text, problem text, remedy text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = code, MESSAGE = problem, HINT = remedy;
END $$;

CREATE FUNCTION gemel.broker_missing(kind text, name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_refuse('GB001', format('%s %s does not exist on this node', kind, quote_nullable(name)),
                                'Check the name, or create it here: each node has its own broker objects.');
END $$;

CREATE FUNCTION gemel.broker_check(holds boolean, rule text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        PERFORM gemel.broker_refuse('GB004', rule, 'Correct the argument.');
    END IF;
END $$;

-- Whether a role has the rights of one of the others, of the database's owner or of Gemel's role. No role is "public".
CREATE FUNCTION gemel.broker_may(who name, roles name[]) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    asked oid := to_regrole(quote_ident(who));
    listed name;
BEGIN
    IF who IS NULL OR roles && ARRAY[who, 'public'] THEN
        RETURN who IS NOT NULL;
    ELSIF asked IS NULL OR pg_has_role(asked, 'pg_database_owner', 'USAGE') THEN
        RETURN asked IS NOT NULL;
    END IF;
    FOREACH listed IN ARRAY coalesce(roles, '{}') LOOP
        IF pg_has_role(asked, to_regrole(quote_ident(listed)), 'USAGE') THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN pg_has_role(asked, (SELECT nspowner FROM pg_namespace WHERE nspname = 'gemel'), 'USAGE');
END $$;

CREATE FUNCTION gemel.broker_deny(who name, privilege text, object text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_refuse(
        '42501',
        format('role %s lacks the right to %s', quote_ident(who), CASE privilege
            WHEN 'send' THEN 'send to service ' || quote_literal(object)
            WHEN 'receive' THEN 'use queue ' || quote_literal(object)
            WHEN 'route' THEN 'define routes and priorities' ELSE 'create broker objects' END),
        format('The owner can give it: SELECT gemel.grant(%L, %L%s);', privilege, who, ', ' || quote_literal(object)));
END $$;

-- Changes to definitions take turns, so that none can rely on an object that another is dropping.
CREATE FUNCTION gemel.broker_define() RETURNS gemel.broker LANGUAGE plpgsql AS $$
DECLARE
    settings gemel.broker;
BEGIN
    SELECT * INTO STRICT settings FROM gemel.broker FOR UPDATE;
    PERFORM pg_notify('gemel_broker', '');
    RETURN settings;
END $$;

-- The owner of an object; NULL if there is none of that name.
CREATE FUNCTION gemel.broker_owner(kind text, wanted text) RETURNS name LANGUAGE plpgsql AS $$
DECLARE
    owner name;
BEGIN
    EXECUTE format('SELECT owner FROM gemel.%I WHERE name = $1', 'broker_' || replace(kind, 'message ', ''))
    INTO owner USING wanted;
    RETURN owner;
END $$;

CREATE FUNCTION gemel.broker_check_name(kind text, name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_check(length(name) BETWEEN 1 AND 128 AND name !~ '^gemel/|[[:cntrl:]]', format(
        'the name of a %s has 1 to 128 characters, no control character, and does not start with gemel/', kind));
END $$;

-- Comes before each creation. Routes and priorities steer other roles' dialogs, so they need a right of their own.
CREATE FUNCTION gemel.broker_creating(kind text, wanted text, who name) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    settings gemel.broker := gemel.broker_define();
BEGIN
    IF kind IN ('route', 'priority') THEN
        PERFORM gemel.broker_deny(who, 'route', NULL) WHERE NOT gemel.broker_may(who, settings.routers);
    ELSIF (gemel.broker_may(who, settings.creators) OR has_database_privilege(who, current_database(), 'CREATE')) IS NOT TRUE THEN
        PERFORM gemel.broker_deny(who, 'create', NULL);
    END IF;
    PERFORM gemel.broker_check_name(kind, wanted);
    IF gemel.broker_owner(kind, wanted) IS NOT NULL THEN
        PERFORM gemel.broker_refuse('GB002', format('%s %L exists already', kind, wanted), 'Choose another name, or alter or drop it.');
    END IF;
END $$;

-- Comes before each change and each drop.
CREATE FUNCTION gemel.broker_changing(kind text, wanted text, who name) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    settings gemel.broker := gemel.broker_define();
    owner name := gemel.broker_owner(kind, wanted);
BEGIN
    IF owner IS NULL THEN
        PERFORM gemel.broker_missing(kind, wanted);
    ELSIF kind IN ('route', 'priority') THEN
        PERFORM gemel.broker_deny(who, 'route', NULL) WHERE NOT gemel.broker_may(who, settings.routers);
    ELSIF NOT gemel.broker_may(who, ARRAY[owner]) THEN
        PERFORM gemel.broker_refuse('42501', format('role %I does not own %s %L', who::text, kind, wanted),
                                    format('Act as %I, or as the owner of the database.', owner));
    END IF;
    PERFORM gemel.broker_check(wanted <> 'DEFAULT' OR kind NOT IN ('message type', 'contract'), format('the %s DEFAULT cannot be changed', kind));
END $$;

CREATE FUNCTION gemel.broker_require_all(kind text, names text[]) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gemel.broker_missing(kind, name) FROM unnest(names) name WHERE gemel.broker_owner(kind, name) IS NULL;
    RETURN ARRAY(SELECT DISTINCT unnest(names) ORDER BY 1);
END $$;

CREATE FUNCTION gemel.broker_refuse_if_used(kind text, name text, used_by text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF used_by IS NOT NULL THEN
        PERFORM gemel.broker_refuse('GB003', format('%s %L is used by %s', kind, name, used_by), 'End or drop that first.');
    END IF;
END $$;

CREATE FUNCTION gemel.broker_usable_queue(wanted text, who name) RETURNS gemel.broker_queue LANGUAGE plpgsql AS $$
DECLARE
    q gemel.broker_queue;
BEGIN
    SELECT * INTO q FROM gemel.broker_queue WHERE name = wanted;
    IF NOT FOUND THEN
        PERFORM gemel.broker_missing('queue', wanted);
    ELSIF (who = q.owner OR gemel.broker_may(who, q.owner || q.receivers)) IS NOT TRUE THEN
        PERFORM gemel.broker_deny(who, 'receive', wanted);
    END IF;
    RETURN q;
END $$;

CREATE FUNCTION gemel.broker_entitle(privilege text, role name, object text, given boolean, who name) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    added name[] := CASE WHEN given THEN ARRAY[role] END;
BEGIN
    PERFORM gemel.broker_check(privilege IN ('send', 'receive', 'create', 'route'), 'a right is send, receive, create or route');
    PERFORM gemel.broker_check(role <> '' AND (object IS NULL) = (privilege IN ('create', 'route')),
        'name a role; for send also a service, for receive a queue, and for create and route nothing more');
    -- A sender may be a role of another node.
    IF given AND privilege <> 'send' AND role <> 'public' AND to_regrole(quote_ident(role)) IS NULL THEN
        PERFORM gemel.broker_refuse('GB001', format('role %I does not exist', role), 'Check the name, or create the role.');
    END IF;
    IF privilege = 'send' THEN
        PERFORM gemel.broker_changing('service', object, who);
        UPDATE gemel.broker_service SET senders = array_remove(senders, role) || added WHERE name = object;
    ELSIF privilege = 'receive' THEN
        PERFORM gemel.broker_changing('queue', object, who);
        UPDATE gemel.broker_queue SET receivers = array_remove(receivers, role) || added WHERE name = object;
    ELSIF NOT gemel.broker_may(who, '{}') THEN
        PERFORM gemel.broker_refuse('42501', format('role %I may not give or take the right to %s', who::text, privilege),
                                    'Act as the owner of the database.');
    ELSIF privilege = 'create' THEN
        UPDATE gemel.broker SET creators = array_remove(creators, role) || added;
    ELSE
        UPDATE gemel.broker SET routers = array_remove(routers, role) || added;
    END IF;
END $$;

CREATE FUNCTION gemel.grant(privilege text, role name, object text DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE sql AS $$ SELECT gemel.broker_entitle(lower(privilege), role, object, true, caller) $$;

CREATE FUNCTION gemel.revoke(privilege text, role name, object text DEFAULT NULL, caller gemel.caller DEFAULT current_user)
RETURNS void LANGUAGE sql AS $$ SELECT gemel.broker_entitle(lower(privilege), role, object, false, caller) $$;
