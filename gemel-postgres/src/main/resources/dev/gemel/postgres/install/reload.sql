-- Sends a table's rows after DDL whose result a replay cannot recompute.

CREATE FUNCTION gemel.sent_columns(relid oid) RETURNS name[] LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(SELECT attname FROM pg_attribute
                 WHERE attrelid = relid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum);
END $$;

-- The role to read a table as, or NULL for Gemel's own: merely planning a query evaluates some of its expressions.
CREATE FUNCTION gemel.reader_of(target oid) RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner name := (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = target);
BEGIN
    IF NOT gemel.is_trusted(owner) AND (
            EXISTS (SELECT FROM pg_index WHERE indrelid = target AND (indexprs IS NOT NULL OR indpred IS NOT NULL))
            OR EXISTS (SELECT FROM pg_statistic_ext WHERE stxrelid = target AND stxexprs IS NOT NULL)
            OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = target AND attgenerated = 'v')
            OR EXISTS (SELECT FROM pg_partition_ancestors(target) a JOIN pg_partitioned_table p ON p.partrelid = a.relid
                       WHERE p.partexprs IS NOT NULL)) THEN
        RETURN coalesce(gemel.writer_of(target), owner);
    END IF;
    RETURN NULL;
END $$;

-- The caller has pinned the formats. format calls each type's output function, where a cast could be a user's.
CREATE FUNCTION gemel.send_rows(target oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off SET constraint_exclusion = off
SET enable_seqscan = on AS $$
DECLARE
    chunk_bytes constant int := 512 * 1024;
    reader text := gemel.reader_of(target);
    detour text := format('gemel.rows_of_%s()', target);
    query text := format('SELECT array_to_json(ARRAY[%s]::text[])::text FROM ONLY %s t',
        (SELECT string_agg(format('CASE WHEN num_nulls(t.%1$I) = 0 THEN format(''%%s'', t.%1$I) END', name), ', ')
         FROM unnest(gemel.sent_columns(target)) name), target::regclass);
    cells text;
    chunk text[] := '{}';
    bytes bigint := 0;
BEGIN
    IF reader IS NOT NULL THEN
        -- The owner's code may set the path for good, which would outlast a SET clause.
        PERFORM gemel.run_own(
            format('CREATE FUNCTION %s RETURNS SETOF text LANGUAGE plpgsql SECURITY DEFINER AS %L', detour, format(
                'BEGIN RETURN QUERY EXECUTE %L; SET LOCAL search_path = pg_catalog, pg_temp; END', query)),
            format('ALTER FUNCTION %s OWNER TO %I', detour, reader));
        query := 'SELECT * FROM ' || detour;
    END IF;
    FOR cells IN EXECUTE query LOOP
        chunk := chunk || cells;
        bytes := bytes + octet_length(cells) + 32;
        IF bytes >= chunk_bytes THEN
            PERFORM gemel.send_chunk(target, chunk);
            chunk := '{}';
            bytes := 0;
        END IF;
    END LOOP;
    IF bytes > 0 THEN
        PERFORM gemel.send_chunk(target, chunk);
    END IF;
    IF reader IS NOT NULL THEN
        PERFORM gemel.run_own('DROP FUNCTION ' || detour);
    END IF;
END $$;

CREATE FUNCTION gemel.send_chunk(relid oid, chunk text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO gemel.event (kind, payload)
    VALUES ('rows', format('{"relid":%s,"rows":[%s]}', relid, array_to_string(chunk, ',')));
END $$;

-- Whether a rewrite in progress may give other values elsewhere. In doubt it says yes, which only costs time.
CREATE FUNCTION gemel.cannot_recompute(relid oid, reason int, stack text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    new_default constant int := 2;
    new_type constant int := 4;
    plain_cast constant text := '\s*\(?(\w+|"[^"]+")\)?(\s*::\s*([\w.\s\[\]]|"[^"\n]+"|\([\d,\s]+\))+)+\s*(,|;|$|"\n)';
BEGIN
    -- A rewrite also spreads the default of a column that the same statement added.
    RETURN EXISTS (SELECT FROM pg_attribute
                   WHERE attrelid = relid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND age(xmin) <= 0
                     AND (atthasmissing OR reason & new_default <> 0))
        OR reason & new_type <> 0 AND (SELECT described FROM gemel.node) IS TRUE AND gemel.casts_otherwise(stack)
        OR reason & new_type <> 0 AND regexp_replace(gemel.surrounding_text(stack),
               '\musing\M(\s+(btree|hash|gin|gist|spgist|brin|heap|index)\M|' || plain_cast || ')', ' ', 'gi') ~* '\musing\M';
END $$;
