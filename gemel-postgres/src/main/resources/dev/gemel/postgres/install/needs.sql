-- What an object needs in order to exist elsewhere. An object's id is its catalog and its OID, as in pg_class:16400.

-- The object that is described as a whole, for one that is a part of it.
CREATE FUNCTION gemel.holder(class regclass, object oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    above record;
BEGIN
    SELECT refclassid AS class, refobjid AS id INTO above FROM pg_depend
    WHERE classid = class AND objid = object AND objsubid = 0
      AND (deptype = 'e' OR deptype = 'i' AND class IN ('pg_proc'::regclass, 'pg_type'::regclass)
           OR deptype = 'i' AND EXISTS (SELECT FROM pg_class WHERE class = 'pg_class'::regclass AND oid = object
                                          AND relkind IN ('S', 'c')))
    ORDER BY deptype LIMIT 1;
    IF FOUND THEN
        RETURN gemel.holder(above.class, above.id);
    END IF;
    RETURN coalesce('pg_class:' || CASE class::text
            WHEN 'pg_class' THEN (SELECT indrelid FROM pg_index WHERE indexrelid = object)
            WHEN 'pg_constraint' THEN (SELECT nullif(conrelid, 0) FROM pg_constraint WHERE oid = object)
            WHEN 'pg_attrdef' THEN (SELECT adrelid FROM pg_attrdef WHERE oid = object)
            WHEN 'pg_trigger' THEN (SELECT tgrelid FROM pg_trigger WHERE oid = object)
            WHEN 'pg_policy' THEN (SELECT polrelid FROM pg_policy WHERE oid = object)
            WHEN 'pg_rewrite' THEN (SELECT ev_class FROM pg_rewrite WHERE oid = object)
            WHEN 'pg_statistic_ext' THEN (SELECT stxrelid FROM pg_statistic_ext WHERE oid = object) END,
        (SELECT 'pg_type:' || contypid FROM pg_constraint WHERE class = 'pg_constraint'::regclass AND oid = object),
        class || ':' || object);
END $$;

-- A relation is not described for being needed, or one foreign key would pull in the whole database. A need is loose
-- if it was read from a function's text, so that the function can be created without it.
CREATE FUNCTION gemel.need(class regclass, object oid, column_number int, loose boolean DEFAULT false) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    id text := gemel.holder(class, object);
BEGIN
    RETURN jsonb_build_object('id', id, 'column', greatest(column_number, 0), 'loose', loose,
        'schema', (SELECT nspname FROM pg_namespace WHERE oid = to_regnamespace((pg_identify_object(class, object, 0)).schema)),
        'relation', EXISTS (SELECT FROM pg_class WHERE starts_with(id, 'pg_class:') AND oid = split_part(id, ':', 2)::oid
                              AND relkind <> 'S'));
END $$;

CREATE FUNCTION gemel.needs(class regclass, object oid, column_number int DEFAULT 0) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT DISTINCT gemel.need(refclassid, refobjid, refobjsubid) FROM pg_depend
        WHERE classid = class AND objid = object AND objsubid = column_number AND refobjid >= 16384
          AND (deptype = 'n' OR deptype = 'a' AND (class <> 'pg_class'::regclass OR column_number > 0
                                                   OR EXISTS (SELECT FROM pg_index WHERE indexrelid = object)))
          AND refclassid NOT IN ('pg_namespace'::regclass, 'pg_constraint'::regclass)
          -- A table's parents are not needed: one that is not published is left out.
          AND NOT (class = 'pg_class'::regclass AND refclassid = class
                   AND EXISTS (SELECT FROM pg_inherits WHERE inhrelid = object AND inhparent = refobjid))
        ORDER BY 1));
END $$;

CREATE FUNCTION gemel.words(source text) RETURNS name[] LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(SELECT lower(m[1])::name FROM regexp_matches(source, '([\w$]+)', 'g') m
                 UNION SELECT replace(m[1], '""', '"')::name FROM regexp_matches(source, '"((?:[^"\n]|"")+)"', 'g') m);
END $$;

-- The columns of a relation that a text may name.
CREATE FUNCTION gemel.named_columns(relid oid, source text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    words name[] := gemel.words(source);
BEGIN
    RETURN to_jsonb(ARRAY(SELECT gemel.need('pg_class', relid, attnum, true) FROM pg_attribute
                          WHERE attrelid = relid AND attnum > 0 AND attname = ANY (words) ORDER BY attnum));
END $$;

-- PostgreSQL does not record what a function's text refers to, so this goes by the names in it.
CREATE FUNCTION gemel.routine_needs(p pg_proc) RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    words name[] := gemel.words(p.prosrc);
    schemas oid[] := ARRAY(SELECT oid FROM pg_namespace WHERE nspname = ANY (words || 'public'::name) AND nspname <> 'gemel')
        || p.pronamespace;
    caller jsonb := jsonb_build_object('role', pg_get_userbyid(p.proowner), 'settings', jsonb_build_object('search_path',
        coalesce((SELECT substr(s, 13) FROM unnest(p.proconfig) s WHERE starts_with(s, 'search_path=')),
                 p.pronamespace::regnamespace || ', public')));
    needs jsonb := gemel.needs('pg_proc', p.oid);
    relid oid;
BEGIN
    FOR relid IN
        SELECT gemel.resolve(m[1], caller) FROM regexp_matches(gemel.without_comments(p.prosrc),
            '\m(?:from|join|into|update|table|truncate)\s+(?:only\s+|table\s+)?(' || gemel.name_pattern() || ')', 'gi') m
        UNION SELECT split_part(n ->> 'id', ':', 2)::oid FROM jsonb_array_elements(needs) n WHERE (n -> 'relation')::boolean
        ORDER BY 1
    LOOP
        IF EXISTS (SELECT FROM pg_class WHERE oid = relid AND oid >= 16384 AND relpersistence <> 't') THEN
            needs := needs || gemel.need('pg_class', relid, 0, true) || gemel.named_columns(relid, p.prosrc);
        END IF;
    END LOOP;
    RETURN needs || to_jsonb(ARRAY(
        SELECT gemel.need('pg_proc', oid, 0, true) FROM pg_proc
        WHERE proname = ANY (words) AND pronamespace = ANY (schemas) AND oid >= 16384 AND oid <> p.oid
        UNION SELECT gemel.need('pg_type', t.oid, 0, true) FROM pg_type t
        WHERE typname = ANY (words) AND typnamespace = ANY (schemas) AND t.oid >= 16384
          AND NOT EXISTS (SELECT FROM pg_class WHERE oid = typrelid AND relkind <> 'c')
        ORDER BY 1));
END $$;
