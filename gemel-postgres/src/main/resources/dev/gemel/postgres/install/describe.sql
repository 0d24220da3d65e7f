-- Describes an object from the catalog, for subscribers of articles. It runs no code of users.

CREATE FUNCTION gemel.describe_columns(relid oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT jsonb_build_object('number', a.attnum, 'name', a.attname, 'type', format_type(a.atttypid, a.atttypmod),
            'collation', CASE WHEN a.attcollation <> t.typcollation THEN a.attcollation::regcollation::text END,
            'typeId', concat_ws(':', a.atttypid, a.atttypmod, a.attcollation), 'local', a.attislocal,
            'generated', pg_get_expr(d.adbin, d.adrelid), 'virtual', a.attgenerated = 'v',
            'stored', CASE WHEN a.atthasmissing THEN array_to_string(a.attmissingval, '') END,
            'needs', gemel.needs('pg_class', relid, a.attnum) || CASE WHEN d.oid IS NULL THEN '[]' ELSE gemel.needs('pg_attrdef', d.oid) END)
        FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum) AND a.attgenerated <> ''
        WHERE a.attrelid = relid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum));
END $$;

CREATE FUNCTION gemel.describe_sequence(c pg_class) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relid regclass := c.oid;
    options text := (SELECT format('%s AS %s %s', relid, seqtypid::regtype, gemel.sequence_options(relid))
                     FROM pg_sequence WHERE seqrelid = relid);
    owned jsonb := to_jsonb(ARRAY(
        SELECT gemel.part('owned', '', '', format('ALTER SEQUENCE %s OWNED BY %s.%I', relid, a.attrelid::regclass, a.attname),
                          format('ALTER SEQUENCE %s OWNED BY NONE', relid),
                          jsonb_build_array(gemel.need('pg_class', a.attrelid, a.attnum)))
        FROM pg_depend d JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
        WHERE d.classid = 'pg_class'::regclass AND d.objid = relid AND d.refclassid = d.classid AND d.deptype = 'a'));
BEGIN
    RETURN jsonb_build_object('kind', 'SEQUENCE', 'create', 'CREATE SEQUENCE ' || options,
        'parts', owned || gemel.part('setting', '', '', format('ALTER SEQUENCE %s RESTART', options), NULL)
            || gemel.grant_parts(c.relacl, c.relowner, 'SEQUENCE ' || relid));
END $$;

CREATE FUNCTION gemel.describe_relation(c pg_class) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relid regclass := c.oid;
    found jsonb;
BEGIN
    IF c.relkind = 'S' THEN
        RETURN gemel.describe_sequence(c);
    END IF;
    found := jsonb_build_object('columns', gemel.describe_columns(relid), 'parts',
        gemel.column_parts(c) || gemel.index_parts(relid) || CASE WHEN c.relkind <> 'v' THEN gemel.setting_parts(c) ELSE '[]' END
        || gemel.code_parts(relid) || gemel.grant_parts(c.relacl, c.relowner, 'TABLE ' || relid));
    IF c.relkind IN ('v', 'm') THEN
        RETURN found || jsonb_build_object(
            'kind', CASE c.relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED_VIEW' END, 'populated', c.relkind = 'm' AND c.relispopulated,
            'needs', (SELECT gemel.needs('pg_rewrite', oid) FROM pg_rewrite WHERE ev_class = relid AND rulename = '_RETURN'),
            'create', format(CASE c.relkind WHEN 'v' THEN 'CREATE OR REPLACE VIEW %1$s %3$s AS %2$s'
                                            ELSE 'CREATE MATERIALIZED VIEW %s AS %s WITH NO DATA' END,
                relid, rtrim(pg_get_viewdef(relid), ';'),
                (SELECT 'WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
                 FROM pg_options_to_table(c.reloptions))));
    END IF;
    RETURN found || jsonb_build_object('kind', 'TABLE', 'table', jsonb_build_object(
            'parents', ARRAY(SELECT jsonb_build_object('id', 'pg_class:' || inhparent, 'identity', inhparent::regclass::text)
                             FROM pg_inherits WHERE inhrelid = relid ORDER BY inhseqno),
            'bound', pg_get_expr(c.relpartbound, relid), 'partitionBy', pg_get_partkeydef(relid),
            'unlogged', c.relpersistence = 'u' AND c.relkind = 'r', 'width', c.relnatts,
            'fed', EXISTS (SELECT FROM gemel.replicated r WHERE r.relid = c.oid)),
        -- The columns of a partition key depend on their table.
        'needs', CASE WHEN c.relkind = 'p' THEN gemel.needs('pg_class', relid) || to_jsonb(ARRAY(
            SELECT gemel.need('pg_class', relid, objsubid) FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND objid = relid AND refobjid = relid AND deptype = 'i' ORDER BY objsubid)) END);
END $$;

CREATE FUNCTION gemel.describe_type(t pg_type) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    called text := format('%s.%I', t.typnamespace::regnamespace, t.typname);
    head text := format('ALTER DOMAIN %s ', called);
    parts jsonb := gemel.grant_parts(coalesce(t.typacl, acldefault('T', t.typowner)), t.typowner, 'TYPE ' || called);
BEGIN
    RETURN jsonb_build_object('identity', called, 'parts', parts, 'needs', gemel.needs('pg_type', t.oid)) || CASE t.typtype
        WHEN 'e' THEN jsonb_build_object('kind', 'ENUM', 'labels', ARRAY(
            SELECT jsonb_build_object('id', oid, 'text', enumlabel) FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder))
        WHEN 'c' THEN jsonb_build_object('kind', 'COMPOSITE', 'columns', gemel.describe_columns(t.typrelid))
        WHEN 'r' THEN jsonb_build_object('kind', 'RANGE', 'create', (
            SELECT format('CREATE TYPE %s AS RANGE (%s)', called, concat_ws(', ', 'subtype = ' || format_type(rngsubtype, NULL),
                (SELECT format('subtype_opclass = %s.%I', opcnamespace::regnamespace, opcname) FROM pg_opclass
                 WHERE oid = rngsubopc AND NOT opcdefault),
                'collation = ' || nullif(nullif(rngcollation, 0), 100)::regcollation,
                'subtype_diff = ' || nullif(rngsubdiff::oid, 0)::regproc, 'multirange_type_name = ' || rngmultitypid::regtype))
            FROM pg_range WHERE rngtypid = t.oid))
        WHEN 'd' THEN jsonb_build_object('kind', 'DOMAIN',
            'create', concat_ws(' ', 'CREATE DOMAIN', called, 'AS', format_type(t.typbasetype, t.typtypmod),
                (SELECT 'COLLATE ' || t.typcollation::regcollation FROM pg_type b
                 WHERE b.oid = t.typbasetype AND b.typcollation <> t.typcollation)),
            'parts', parts || to_jsonb(ARRAY(
                SELECT gemel.part('default', '', '', head || 'SET DEFAULT ' || pg_get_expr(t.typdefaultbin, 0), head || 'DROP DEFAULT')
                WHERE t.typdefaultbin IS NOT NULL
                UNION ALL SELECT gemel.part('not null', '', '', head || 'SET NOT NULL', head || 'DROP NOT NULL') WHERE t.typnotnull
                UNION ALL (
                    SELECT gemel.part('check', oid::text, conname,
                               head || format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)),
                               head || format('DROP CONSTRAINT %I', conname), gemel.needs('pg_constraint', oid))
                           || jsonb_build_object('rename', head || format('RENAME CONSTRAINT %I TO ', conname))
                    -- One that is not valid would refuse the older rows when they are copied.
                    FROM pg_constraint WHERE contypid = t.oid AND contype = 'c' AND convalidated ORDER BY oid))))
    END;
END $$;

-- The columns that hold a collation's locale differ between versions.
CREATE FUNCTION gemel.collation_options(c jsonb) RETURNS text LANGUAGE sql IMMUTABLE
RETURN concat_ws(', ', CASE c ->> 'collprovider'
        WHEN 'c' THEN format('lc_collate = %L, lc_ctype = %L', c ->> 'collcollate', c ->> 'collctype')
        ELSE format('provider = %s, locale = %L', CASE c ->> 'collprovider' WHEN 'i' THEN 'icu' ELSE 'builtin' END,
                    coalesce(c ->> 'colllocale', c ->> 'colliculocale', c ->> 'collcollate')) END,
    'rules = ' || quote_literal(c ->> 'collicurules'), 'deterministic = ' || (c ->> 'collisdeterministic'));

-- NULL for an object that is gone, temporary, Gemel's own, or of a kind that does not follow articles.
CREATE FUNCTION gemel.describe(id text) RETURNS jsonb LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_nestloop = on SET jit = off AS $$
DECLARE
    class regclass := split_part(id, ':', 1);
    object oid := split_part(id, ':', 2);
    namespace oid;
    schema name;
    name name;
    owner oid;
    found jsonb;
BEGIN
    CASE class::text
    WHEN 'pg_class' THEN
        SELECT relnamespace, relname, relowner, gemel.describe_relation(c) || jsonb_build_object('identity', oid::regclass::text)
        INTO namespace, name, owner, found FROM pg_class c
        WHERE oid = object AND relkind IN ('r', 'p', 'v', 'm', 'S') AND relpersistence <> 't';
    WHEN 'pg_type' THEN
        SELECT typnamespace, typname, typowner, gemel.describe_type(t) INTO namespace, name, owner, found
        FROM pg_type t WHERE oid = object;
    WHEN 'pg_proc' THEN
        SELECT pronamespace, proname, proowner, jsonb_build_object('kind', 'ROUTINE', 'identity', oid::regprocedure::text,
            'create', pg_get_functiondef(oid), 'needs', gemel.routine_needs(p),
            'parts', gemel.grant_parts(coalesce(proacl, acldefault('f', proowner)), proowner, 'ROUTINE ' || oid::regprocedure))
        INTO namespace, name, owner, found FROM pg_proc p WHERE oid = object AND prokind <> 'a';
    WHEN 'pg_collation' THEN
        SELECT collnamespace, collname, collowner, jsonb_build_object('kind', 'COLLATION', 'identity', oid::regcollation::text,
            'create', format('CREATE COLLATION %s (%s)', oid::regcollation, gemel.collation_options(to_jsonb(c))))
        INTO namespace, name, owner, found FROM pg_collation c WHERE oid = object;
    WHEN 'pg_extension' THEN
        SELECT extnamespace, extname, extowner, jsonb_build_object('kind', 'EXTENSION', 'identity', quote_ident(extname),
            'create', format('CREATE EXTENSION %I SCHEMA %s', extname, extnamespace::regnamespace),
            'needs', gemel.needs(class, oid), 'version', extversion)
        INTO namespace, name, owner, found FROM pg_extension WHERE oid = object;
    WHEN 'pg_namespace' THEN
        SELECT oid, nspname, nspowner, jsonb_build_object('kind', 'SCHEMA', 'identity', quote_ident(nspname),
            'parts', gemel.grant_parts(nspacl, nspowner, format('SCHEMA %I', nspname)))
        INTO namespace, name, owner, found FROM pg_namespace WHERE oid = object;
    ELSE
        RETURN NULL;
    END CASE;
    schema := (SELECT nspname FROM pg_namespace WHERE oid = namespace);
    IF found IS NULL OR schema = 'gemel' OR starts_with(schema, 'pg_') AND found ->> 'kind' <> 'EXTENSION' THEN
        RETURN NULL;
    END IF;
    RETURN found || jsonb_build_object('id', id, 'schemaId', 'pg_namespace:' || namespace, 'schema', schema, 'name', name,
        'owner', pg_get_userbyid(owner),
        'parts', coalesce(found -> 'parts', '[]') || CASE found ->> 'kind' WHEN 'EXTENSION' THEN '[]' ELSE
            gemel.comment_part(class, object, 0, CASE class WHEN 'pg_type'::regclass THEN 'TYPE'
                ELSE replace(found ->> 'kind', '_', ' ') END || ' ' || (found ->> 'identity')) END);
END $$;

-- The objects, their parents, and all but relations that they need, however indirectly.
CREATE FUNCTION gemel.describe_all(ids text[]) RETURNS SETOF jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    seen text[] := '{}';
    items jsonb[];
BEGIN
    WHILE ids <> '{}' LOOP
        items := array_remove(ARRAY(SELECT gemel.describe(id) FROM unnest(ids) id), NULL);
        RETURN QUERY SELECT unnest(items);
        seen := seen || ids;
        ids := ARRAY(
            SELECT id #>> '{}' FROM unnest(items) item, unnest(ARRAY[
                    '$.schemaId', '$.table.parents[*].id', '$.needs[*] ? (@.relation == false).id',
                    '$.columns[*].needs[*] ? (@.relation == false).id', '$.parts[*].needs[*] ? (@.relation == false).id'
                ]::jsonpath[]) path, jsonb_path_query(item, path) id
            EXCEPT SELECT unnest(seen));
    END LOOP;
END $$;

-- The objects in some schemas that are described by themselves, and not with another.
CREATE FUNCTION gemel.members(schemas oid[]) RETURNS text[] LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT 'pg_namespace:' || unnest(schemas)
        UNION SELECT gemel.holder(classid, objid) FROM pg_depend
        WHERE refclassid = 'pg_namespace'::regclass AND refobjid = ANY (schemas) AND objid >= 16384);
END $$;
