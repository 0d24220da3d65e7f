-- Finds the text that holds the running statement. `stack` is the error context around it, empty at the top level.
-- Picking the statement out of that text takes a lexer, and is left to the log reader.

CREATE FUNCTION gemel.function_bodies(stack text) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT p.prosrc FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
        WHERE p.proname = substring(left(stack, 200) FROM '^SQL function "(.*?)" statement \d')::name AND l.lanname = 'sql');
END $$;

CREATE FUNCTION gemel.surrounding_text(stack text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN coalesce(CASE WHEN stack = '' THEN current_query()
                         WHEN starts_with(stack, 'SQL function "') THEN array_to_string(gemel.function_bodies(stack), ';')
                         ELSE stack END, '');
END $$;

-- A sequence's currval is the only state that a session keeps across rollbacks and that its user cannot set.
CREATE SEQUENCE gemel.statement_count MINVALUE 0;

-- Counts this statement among those of the client's query string, from 1.
CREATE FUNCTION gemel.count_statement() RETURNS int LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    span constant bigint := 1 << 22;
    query bigint := hashint8extended(gemel.micros(statement_timestamp()), pg_backend_pid()) & ((1::bigint << 40) - 1);
    last bigint;
BEGIN
    BEGIN
        last := currval('gemel.statement_count');
    EXCEPTION WHEN object_not_in_prerequisite_state THEN
        -- The session's first DDL, or the first after DISCARD SEQUENCES.
        last := (SELECT last_value FROM gemel.statement_count);
    END;
    RETURN setval('gemel.statement_count', CASE WHEN last / span = query THEN last ELSE query * span END + 1) % span;
END $$;

-- Where the statement is. A text that this transaction has just sent is named by its id, and not sent again.
CREATE FUNCTION gemel.source(stack text, nth int) RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind text := CASE WHEN stack = '' THEN 'query' ELSE 'stack' END;
    id text;
BEGIN
    IF starts_with(stack, 'SQL function "') THEN
        RETURN jsonb_build_object('kind', 'function', 'bodies', gemel.function_bodies(stack),
                                  'nth', substring(left(stack, 200) FROM '" statement (\d+)')::int);
    END IF;
    id := CASE kind WHEN 'query' THEN gemel.micros(statement_timestamp())::text
                    ELSE encode(sha256(convert_to(stack, getdatabaseencoding())), 'hex') END;
    IF gemel.noted('sent_' || kind) = id THEN
        RETURN jsonb_build_object('kind', kind, 'id', id, 'nth', nth);
    END IF;
    PERFORM gemel.note('sent_' || kind, id);
    RETURN jsonb_build_object('kind', kind, 'id', id, 'nth', nth, 'text', gemel.surrounding_text(stack));
END $$;

-- A regular expression for a name that may be qualified.
CREATE FUNCTION gemel.name_pattern() RETURNS text LANGUAGE sql IMMUTABLE
RETURN '(?:(?:"[^"]*")+|[^\s."(),;*]+)(?:\s*\.\s*(?:(?:"[^"]*")+|[^\s."(),;*]+)){0,2}';

CREATE FUNCTION gemel.without_comments(sql text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(sql, '--[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/', ' ', 'g');

-- The table that a name means to the caller; NULL if there is none, or it is no name.
CREATE FUNCTION gemel.resolve(written text, caller jsonb) RETURNS oid
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    path text := regexp_replace(caller #>> '{settings,search_path}', '"?\$user"?',
                                replace(quote_ident(caller ->> 'role'), '\', '\\'));
    found oid;
BEGIN
    PERFORM set_config('search_path', path, true);
    found := pg_catalog.to_regclass(written);
    RETURN found;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR feature_not_supported OR data_exception THEN
    RETURN NULL;
END $$;
