-- Arms the tables that a statement touched, and describes what became of them.

CREATE FUNCTION gemel.objects() RETURNS gemel.object[] LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT (classid, objid, object_type, regexp_replace(
                    CASE WHEN object_type IN ('trigger', 'rule', 'policy', 'table constraint')
                         THEN (pg_identify_object_as_address(classid, objid, 0)).object_names[1] ELSE schema_name END,
                    '^pg_temp_\d+$', 'pg_temp'), object_identity)::gemel.object
        FROM pg_event_trigger_ddl_commands());
END $$;

-- The leaf tables whose name, columns, key or triggers the statement may have changed.
CREATE FUNCTION gemel.affected(tag text, objects gemel.object[], stack text, caller jsonb) RETURNS oid[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    o gemel.object;
    roots oid[] := '{}';
    sql text;
BEGIN
    IF tag = 'CREATE EXTENSION' THEN
        RETURN ARRAY(SELECT unnest(extconfig) FROM pg_extension);
    ELSIF tag = 'ALTER EXTENSION' THEN
        RETURN ARRAY(SELECT gemel.unarmed()::oid UNION SELECT unnest(extconfig) FROM pg_extension);
    ELSIF tag IN ('COMMENT', 'SECURITY LABEL') THEN
        RETURN '{}';
    END IF;
    FOREACH o IN ARRAY objects LOOP
        IF o.schema = 'pg_temp' THEN
            CONTINUE;
        ELSIF o.type = 'index' THEN
            roots := roots || ARRAY(SELECT indrelid FROM pg_index WHERE indexrelid = o.id AND indisunique);
        ELSIF o.type = 'table constraint' THEN
            roots := roots || ARRAY(SELECT conrelid FROM pg_constraint WHERE oid = o.id);
        ELSIF tag = 'ALTER SCHEMA' THEN
            roots := roots || ARRAY(SELECT objid FROM pg_depend
                                    WHERE refclassid = o.class AND refobjid = o.id AND classid = 'pg_class'::regclass);
        ELSIF tag = 'ALTER TYPE' AND o.class = 'pg_class'::regclass THEN
            roots := roots || ARRAY(SELECT d.objid FROM pg_class c JOIN pg_depend d ON d.refobjid = c.reltype
                                    WHERE c.oid = o.id AND d.refclassid = 'pg_type'::regclass
                                      AND d.classid = 'pg_class'::regclass AND d.objsubid = 0);
        ELSIF o.class = 'pg_class'::regclass THEN
            roots := roots || o.id;
        END IF;
    END LOOP;
    -- Attaching or detaching names the parent, and must not cost as much as it has partitions.
    IF tag = 'ALTER TABLE' AND EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = roots[1]) THEN
        sql := gemel.surrounding_text(stack);
        IF octet_length(sql) < 8192 AND sql !~ ';\s*\S' THEN
            roots := coalesce(nullif(ARRAY[gemel.moved_partition(sql, caller)], '{NULL}'), roots);
        END IF;
    END IF;
    RETURN ARRAY(
        WITH RECURSIVE tree (relid) AS (
            SELECT unnest(roots) UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = relid)
        SELECT relid FROM tree ORDER BY relid);
END $$;

CREATE FUNCTION gemel.moved_partition(sql text, caller jsonb) RETURNS oid
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN gemel.resolve((regexp_match(gemel.without_comments(sql),
        '^(?:SQL statement ")?\s*alter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?' || gemel.name_pattern()
        || '\s+(?:attach|detach)\s+partition\s+(' || gemel.name_pattern() || ')', 'i'))[1], caller);
END $$;

-- Arms a table, and says what it was and what it is; NULL if it neither did nor does replicate. A table that has
-- begun to replicate is reloaded, unless the statement `created` it empty.
CREATE FUNCTION gemel.rearm(target oid, created boolean, pending jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    was gemel.armed;
    now gemel.armed;
    published boolean := gemel.publication_of(target) IS NOT NULL OR pending -> 'withdrawn' @> to_jsonb(target::bigint);
    reloaded boolean;
BEGIN
    SELECT * INTO was FROM gemel.armed WHERE relid = target;
    PERFORM gemel.keep_armed(was) WHERE was.relid IS NOT NULL;
    PERFORM gemel.arm(target);
    SELECT * INTO now FROM gemel.armed WHERE relid = target;
    IF was.relid IS NULL AND now.relid IS NULL THEN
        RETURN NULL;
    END IF;
    reloaded := now.relid IS NOT NULL AND NOT created
        AND (published IS NOT TRUE OR (pending -> 'rewritten' -> target::text)::boolean IS TRUE);
    RETURN gemel.table_change(was, now) || jsonb_build_object(
        'rewritten', reloaded OR (pending -> 'rewritten' ? target::text) IS TRUE,
        'reload', CASE WHEN reloaded THEN jsonb_build_object(
            'columns', gemel.sent_columns(target), 'key', coalesce(gemel.key_of(target), '{}')) END);
END $$;

CREATE FUNCTION gemel.table_change(was gemel.armed, now gemel.armed) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN jsonb_build_object('relid', coalesce(was.relid, now.relid)::oid::bigint,
        'before', CASE WHEN was.relid IS NOT NULL
                       THEN jsonb_build_object('schema', was.schema, 'name', was.name, 'columns', was.columns) END,
        'after', CASE WHEN now.relid IS NOT NULL
                      THEN jsonb_build_object('schema', now.schema, 'name', now.name, 'columns', now.columns) END);
END $$;

-- CREATE INDEX holds a weaker lock than arming takes, and waiting for more could deadlock two of them.
CREATE FUNCTION gemel.lock_briefly(target oid) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '50ms' AS $$
BEGIN
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE ROW EXCLUSIVE MODE', target::regclass);
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected OR undefined_table THEN
    RETURN false;
END $$;

CREATE FUNCTION gemel.rearm_all(tag text, objects gemel.object[], stack text, caller jsonb, pending jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    targets oid[];
    target oid;
    changes jsonb[] := '{}';
BEGIN
    IF EXISTS (SELECT FROM gemel.node WHERE state = 'copying') THEN
        RETURN '[]';
    END IF;
    targets := gemel.affected(tag, objects, stack, caller) || ARRAY(
        SELECT jsonb_array_elements_text(pending -> 'withdrawn')::oid
        UNION SELECT jsonb_array_elements_text(pending -> 'shrunk')::oid
        UNION SELECT jsonb_object_keys(pending -> 'rewritten')::oid);
    FOR target IN SELECT oid FROM pg_class WHERE oid = ANY (targets) AND relkind = 'r' ORDER BY oid LOOP
        IF tag = 'CREATE INDEX' AND EXISTS (SELECT FROM gemel.armed WHERE relid = target) THEN
            IF (gemel.arming(target, true, false)).steps <> '{}' AND NOT gemel.lock_briefly(target) THEN
                INSERT INTO gemel.arm_later VALUES (target);
                CONTINUE;
            END IF;
        ELSIF tag = 'ALTER TABLE' AND EXISTS (SELECT FROM gemel.armed WHERE relid = target AND own_identity IS NOT NULL)
                AND EXISTS (SELECT FROM unnest(objects) WHERE id = target) THEN
            -- Once the owner asks for FULL too, it is no longer Gemel's to take back.
            IF gemel.intentions(stack) -> 'full' = 'true' THEN
                UPDATE gemel.armed SET own_identity = NULL, own_index = NULL WHERE relid = target;
            END IF;
        END IF;
        changes := changes || gemel.rearm(target, tag = 'CREATE EXTENSION'
            OR tag IN ('CREATE TABLE', 'CREATE SCHEMA') AND target = ANY (ARRAY(SELECT id FROM unnest(objects))), pending);
    END LOOP;
    PERFORM gemel.arm_user_sequence(seqrelid) FROM pg_sequence
    WHERE seqrelid = ANY (ARRAY(
        SELECT id FROM unnest(objects) WHERE type = 'sequence' AND schema <> 'pg_temp' AND tag <> 'COMMENT'
        UNION SELECT unnest(extconfig) FROM pg_extension WHERE tag LIKE '% EXTENSION'));
    RETURN to_jsonb(array_remove(changes, NULL));
END $$;

-- What the end trigger must know of a statement's drops.
CREATE FUNCTION gemel.drops() RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found jsonb;
BEGIN
    WITH gone AS (
        SELECT *, is_temporary OR object_type <> 'schema' AND address_names[1] ~ '^pg_temp(_\d+)?$' AS temporary
        FROM pg_event_trigger_dropped_objects())
    SELECT jsonb_build_object(
        'objects', ARRAY(SELECT object_type || ' ' || object_identity FROM gone
                         WHERE original AND temporary IS NOT TRUE ORDER BY 1),
        'temporary', ARRAY(SELECT object_name FROM gone WHERE original AND temporary AND object_name IS NOT NULL),
        'tables', ARRAY(SELECT gemel.table_change(a, NULL) FROM gone JOIN gemel.armed a ON a.relid = objid
                        WHERE object_type = 'table'),
        'shrunk', ARRAY(SELECT objid::bigint FROM gone WHERE object_type = 'table column'
                        UNION SELECT a.relid::oid::bigint FROM gone JOIN gemel.armed a
                              ON (a.schema, a.key_index) = (schema_name::name, object_name::name) WHERE object_type = 'index'),
        -- A failed concurrent build, or a table that escaped capture, exists on this node alone.
        'mayBeMissing', EXISTS (SELECT FROM gone WHERE original AND temporary IS NOT TRUE AND (object_type = 'index'
            OR object_type = 'table' AND NOT EXISTS (SELECT FROM gemel.armed WHERE relid = objid))))
    INTO found;
    PERFORM gemel.forget_table((t ->> 'relid')::oid) FROM jsonb_array_elements(found -> 'tables') t;
    RETURN found;
END $$;
