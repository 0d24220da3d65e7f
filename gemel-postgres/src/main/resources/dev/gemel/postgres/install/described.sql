-- What a DDL event carries for subscribers of articles, and what such a subscriber remembers of it.

-- The objects that articles brought here, each as its subscription last described it, filtered.
CREATE TABLE gemel.article_object (
    subscription text NOT NULL,
    -- The object's id on the publisher, which outlasts renames, and its id here.
    id text NOT NULL,
    local text NOT NULL,
    entry jsonb NOT NULL,
    PRIMARY KEY (subscription, id)
);
CREATE INDEX article_object_by_local ON gemel.article_object (local);

-- An object's id here. A restore changes OIDs, so the remembered one counts only while it has the remembered name.
CREATE FUNCTION gemel.locate(class text, remembered oid, called name, identity text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN class || ':' || CASE class
        WHEN 'pg_class' THEN coalesce((SELECT oid FROM pg_class WHERE oid = remembered AND relname = called), to_regclass(identity))
        WHEN 'pg_type' THEN coalesce((SELECT oid FROM pg_type WHERE oid = remembered AND typname = called), to_regtype(identity))
        WHEN 'pg_proc' THEN coalesce((SELECT oid FROM pg_proc WHERE oid = remembered AND proname = called), to_regprocedure(identity))
        WHEN 'pg_collation' THEN to_regcollation(identity)::oid
        WHEN 'pg_extension' THEN (SELECT oid FROM pg_extension WHERE extname = called)
        ELSE (SELECT oid FROM pg_namespace WHERE nspname = called) END;
-- Before version 16, a missing type of an argument is an error.
EXCEPTION WHEN undefined_object OR invalid_schema_name THEN
    RETURN NULL;
END $$;

-- A dropped index does not say whose it was, and REINDEX CONCURRENTLY may have changed its OID, so it goes by name.
CREATE FUNCTION gemel.described_drops() RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        WITH gone AS (SELECT * FROM pg_event_trigger_dropped_objects() WHERE NOT is_temporary)
        SELECT jsonb_build_object(
            'dropped', ARRAY(SELECT classid::regclass || ':' || objid FROM gone WHERE object_type IN (
                'table', 'view', 'materialized view', 'sequence', 'type', 'function', 'procedure', 'collation', 'extension', 'schema')),
            'droppedIndexes', ARRAY(SELECT jsonb_build_object('schema', address_names[1], 'name', address_names[2]) FROM gone
                                    WHERE object_type IN ('index', 'statistics object')),
            'trimmed', ARRAY(
                SELECT DISTINCT gemel.holder('pg_class', c.oid)
                FROM gone JOIN pg_namespace n ON n.nspname = address_names[1]::name
                JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = address_names[2]::name
                WHERE object_type IN ('table column', 'composite type column', 'table constraint', 'default value', 'trigger',
                                      'policy', 'rule')
                UNION SELECT 'pg_type:' || t.oid FROM gone JOIN pg_type t ON t.typtype = 'd' AND format_type(t.oid, NULL) = address_names[1]
                WHERE object_type = 'domain constraint')));
END $$;

-- PostgreSQL does not tell which objects a grant was about. They are among those that this transaction has written,
-- less those whose rights it has sent as they are.
CREATE FUNCTION gemel.regranted() RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = on AS $$
DECLARE
    sent jsonb := coalesce(gemel.noted('granted'), '{}');
    rights jsonb;
BEGIN
    SELECT coalesce(jsonb_object_agg(id, hashtextextended(acl, 0)), '{}') INTO rights FROM (
        SELECT 'pg_class:' || c.oid, concat(c.relacl, (
            SELECT string_agg(attnum || attacl::text, '' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid))
        FROM pg_class c WHERE relkind IN ('r', 'p', 'v', 'm', 'S') AND oid = ANY (ARRAY(
            SELECT oid FROM pg_class WHERE age(xmin) <= 0 UNION SELECT attrelid FROM pg_attribute WHERE age(xmin) <= 0))
        UNION ALL SELECT 'pg_proc:' || oid, proacl::text FROM pg_proc WHERE proacl IS NOT NULL AND age(xmin) <= 0
        UNION ALL SELECT 'pg_type:' || oid, typacl::text FROM pg_type WHERE typacl IS NOT NULL AND age(xmin) <= 0
        UNION ALL SELECT 'pg_namespace:' || oid, nspacl::text FROM pg_namespace WHERE nspacl IS NOT NULL AND age(xmin) <= 0
    ) o (id, acl);
    PERFORM gemel.note('granted', rights::text);
    RETURN ARRAY(SELECT gemel.holder(split_part(key, ':', 1)::regclass, split_part(key, ':', 2)::oid)
                 FROM jsonb_each(rights) WHERE value IS DISTINCT FROM sent -> key);
END $$;

CREATE FUNCTION gemel.touched(tag text, objects gemel.object[], stack text, caller jsonb) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ids text[] := ARRAY(SELECT gemel.holder(class, id) FROM unnest(objects) WHERE id IS NOT NULL AND schema IS DISTINCT FROM 'pg_temp');
    tables oid[] := gemel.affected(tag, objects, stack, caller);
BEGIN
    IF tag IN ('GRANT', 'REVOKE', 'DROP OWNED') THEN
        RETURN gemel.regranted();
    ELSIF tag = 'ALTER SCHEMA' THEN
        ids := ids || gemel.members(ARRAY[(objects[1]).id]);
    ELSIF tag = 'CREATE INDEX' THEN
        tables := tables || ARRAY(SELECT t.relid::oid FROM pg_index i, pg_partition_tree(i.indrelid) t
                                  WHERE i.indexrelid = (objects[1]).id AND EXISTS (
                                      SELECT FROM pg_partitioned_table WHERE partrelid = i.indrelid));
    ELSIF tag = 'ALTER TABLE' AND tables @> ARRAY[(objects[1]).id]
            AND EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = (objects[1]).id)
            AND gemel.surrounding_text(stack) ~* '\mdetach\M' THEN
        -- The text did not show which partition left, but this transaction has written its row.
        tables := tables || ARRAY(
            SELECT coalesce(t.relid::oid, c.oid) FROM pg_class c
            LEFT JOIN LATERAL pg_partition_tree(CASE c.relkind WHEN 'p' THEN c.oid END) t ON true
            WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND age(c.xmin) <= 0);
    END IF;
    RETURN ids || ARRAY(SELECT gemel.holder('pg_class', relid) FROM unnest(tables) relid);
END $$;

-- `tables` says what became of the armed ones; one that was not armed before and needs no reload is new and empty.
CREATE FUNCTION gemel.description(ids text[], tables jsonb, drops jsonb, settings jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    ids := ARRAY(SELECT unnest(ids) UNION SELECT jsonb_array_elements_text(drops -> 'trimmed')
                 UNION SELECT 'pg_class:' || (t ->> 'relid') FROM jsonb_array_elements(tables) t ORDER BY 1);
    RETURN coalesce(drops - 'trimmed', '{}') || jsonb_build_object(
        'touched', ids, 'items', ARRAY(SELECT gemel.describe_all(ids)), 'settings', settings,
        'created', ARRAY(SELECT 'pg_class:' || (t ->> 'relid') FROM jsonb_array_elements(tables) t
                         WHERE t -> 'before' = 'null' AND t -> 'reload' = 'null'));
END $$;

-- A subscriber of articles sees no USING clause. It casts a column to its new type, which only this clause matches.
CREATE FUNCTION gemel.casts_otherwise(stack text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sql text := lower(gemel.surrounding_text(stack));
    type constant text := '((?:[\w. \[\]]|"[^"\n]+"|\([\d, ]+\))+)';
BEGIN
    RETURN (SELECT count(*) FROM regexp_matches(sql, '\musing\M(?!\s+(btree|hash|gin|gist|spgist|brin|heap|index)\M)', 'g'))
         > (SELECT count(*) FROM regexp_matches(sql, '\malter\s+(?:column\s+)?(\w+|"[^"]+")\s+(?:set\s+data\s+)?type\s+' || type
                || '\s+using\s+(\w+|"[^"]+")\s*::\s*' || type || '\s*(?=,|;|$|"\n)', 'g') m
            WHERE m[1] = m[3] AND trim(m[2]) = trim(m[4]));
END $$;
