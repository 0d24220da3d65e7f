-- Writes a table's definition from the catalog, for tables whose own statement cannot be run again elsewhere.

-- A sequence's options as its owner gave them, before arming.
CREATE FUNCTION gemel.sequence_options(sequence oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT format('INCREMENT BY %s MINVALUE %s MAXVALUE %s START WITH %s CACHE %s %s CYCLE',
                      coalesce(g.increment, s.seqincrement), s.seqmin, s.seqmax, coalesce(g.start, s.seqstart), s.seqcache,
                      CASE WHEN NOT s.seqcycle THEN 'NO' END)
        FROM pg_sequence s LEFT JOIN gemel.sequence g ON g.relid = s.seqrelid WHERE s.seqrelid = sequence);
END $$;

CREATE FUNCTION gemel.owned_sequences(relid oid) RETURNS TABLE (sequence regclass, column_number int, identity boolean)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT d.objid::regclass, d.refobjsubid, d.deptype = 'i'
    FROM pg_depend d JOIN pg_sequence s ON s.seqrelid = d.objid
    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = relid AND d.classid = 'pg_class'::regclass
    ORDER BY d.objid
$$;

CREATE FUNCTION gemel.column_definition(relid oid, number int) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT concat_ws(' ', quote_ident(a.attname), format_type(a.atttypid, a.atttypmod),
        CASE a.attcompression WHEN 'p' THEN 'COMPRESSION pglz' WHEN 'l' THEN 'COMPRESSION lz4' END,
        CASE WHEN a.attcollation <> t.typcollation THEN 'COLLATE ' || a.attcollation::regcollation END,
        CASE WHEN a.attgenerated <> '' THEN format('GENERATED ALWAYS AS (%s) %s', e.expression,
                 CASE a.attgenerated WHEN 's' THEN 'STORED' ELSE 'VIRTUAL' END)
             -- A default that leans on a temporary object goes when the session does.
             WHEN e.expression !~ '\mpg_temp(_\d+)?\.' THEN format('DEFAULT (%s)', e.expression) END,
        (SELECT format('GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)',
                       CASE a.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence,
                       gemel.sequence_options(sequence))
         FROM gemel.owned_sequences(relid) WHERE identity AND column_number = number),
        (SELECT format('CONSTRAINT %I', conname) FROM pg_constraint
         WHERE conrelid = relid AND contype = 'n' AND conkey[1] = number),
        CASE WHEN a.attnotnull THEN 'NOT NULL' END)
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN LATERAL (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = relid AND adnum = number)
        e (expression) ON true
    WHERE a.attrelid = relid AND a.attnum = number
$$;

-- The statements that create the table, empty. Names in them are qualified.
CREATE FUNCTION gemel.definition(relid regclass) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    c pg_class := (SELECT t FROM pg_class t WHERE oid = relid);
    parents text := (SELECT string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) FROM pg_inherits WHERE inhrelid = relid);
BEGIN
    RETURN ARRAY(
        SELECT format('CREATE SEQUENCE %s AS %s %s', sequence, s.seqtypid::regtype, gemel.sequence_options(sequence))
        FROM gemel.owned_sequences(relid) JOIN pg_sequence s ON s.seqrelid = sequence WHERE NOT identity ORDER BY 1
    ) || concat_ws(' ', 'CREATE', CASE c.relpersistence WHEN 'u' THEN 'UNLOGGED' END, 'TABLE', relid,
        format('(%s)', (SELECT string_agg(gemel.column_definition(relid, attnum), ', ' ORDER BY attnum) FROM pg_attribute
                        WHERE attrelid = relid AND attnum > 0 AND NOT attisdropped AND (attislocal OR c.relispartition))),
        CASE WHEN NOT c.relispartition THEN 'INHERITS (' || parents || ')' END,
        'PARTITION BY ' || pg_get_partkeydef(relid),
        (SELECT format('USING %I', amname) FROM pg_am WHERE oid = c.relam AND amname <> 'heap'),
        (SELECT 'WITH (' || string_agg(format('%s%I = %L', prefix, option_name, option_value), ', ') || ')'
         FROM (SELECT '', c.reloptions UNION ALL SELECT 'toast.', reloptions FROM pg_class WHERE oid = c.reltoastrelid)
              o (prefix, options), pg_options_to_table(options)),
        (SELECT format('TABLESPACE %I', spcname) FROM pg_tablespace WHERE oid = c.reltablespace)
    ) || ARRAY(
        SELECT format('ALTER SEQUENCE %s OWNED BY %s.%I', sequence, relid, a.attname)
        FROM gemel.owned_sequences(relid) JOIN pg_attribute a ON (a.attrelid, a.attnum) = (relid, column_number)
        WHERE NOT identity ORDER BY 1
    ) || ARRAY(
        SELECT format('ALTER TABLE ONLY %s ALTER %I SET STORAGE %s', relid, a.attname, CASE a.attstorage
                   WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END)
        FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        WHERE a.attrelid = relid AND a.attnum > 0 AND a.attstorage <> t.typstorage ORDER BY a.attnum
    ) || ARRAY(
        SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', relid, conname, pg_get_constraintdef(oid))
        FROM pg_constraint
        WHERE conrelid = relid AND contype IN ('c', 'p', 'u', 'x', 'f') AND (conislocal OR c.relispartition)
          AND (contype <> 'f' OR conparentid = 0)
        ORDER BY contype = 'f', oid
    ) || ARRAY(
        SELECT pg_get_indexdef(i.indexrelid) FROM pg_index i
        WHERE i.indrelid = relid AND i.indisvalid AND NOT EXISTS (
            SELECT FROM pg_constraint WHERE conrelid = relid AND conindid = i.indexrelid AND contype <> 'f')
        ORDER BY i.indexrelid
    ) || ARRAY(
        SELECT pg_get_statisticsobjdef(oid) FROM pg_statistic_ext WHERE stxrelid = relid ORDER BY oid
    ) || ARRAY(
        SELECT format('COMMENT ON %s IS %L', object, comment) FROM (
            SELECT 'TABLE ' || relid, obj_description(relid, 'pg_class')
            UNION ALL SELECT format('COLUMN %s.%I', relid, attname), col_description(relid, attnum)
                      FROM pg_attribute WHERE attrelid = relid AND attnum > 0
            UNION ALL SELECT format('CONSTRAINT %I ON %s', conname, relid), obj_description(oid, 'pg_constraint')
                      FROM pg_constraint WHERE conrelid = relid
            UNION ALL SELECT 'INDEX ' || indexrelid::regclass, obj_description(indexrelid, 'pg_class')
                      FROM pg_index WHERE indrelid = relid) comments (object, comment)
        WHERE comment IS NOT NULL ORDER BY 1
    ) || ARRAY(
        SELECT format('ALTER TABLE %s ATTACH PARTITION %s %s', parents, relid, pg_get_expr(c.relpartbound, relid))
        WHERE c.relispartition);
END $$;

CREATE FUNCTION gemel.foreign_options(options text[]) RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'OPTIONS (' || string_agg(format('%I %L', option_name, option_value), ', ') || ')' FROM pg_options_to_table(options)
$$;

-- The statements that create an imported foreign table. Its server may have changed by the time of a replay.
CREATE FUNCTION gemel.foreign_definition(relid regclass) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('CREATE FOREIGN TABLE %s (%s) SERVER %I %s', relid,
        (SELECT string_agg(gemel.column_definition(relid, attnum), ', ' ORDER BY attnum) FROM pg_attribute
         WHERE attrelid = relid AND attnum > 0), s.srvname, gemel.foreign_options(t.ftoptions)
    ) || ARRAY(
        SELECT format('ALTER FOREIGN TABLE %s ', relid)
            || string_agg(format('ALTER %I %s', attname, gemel.foreign_options(attfdwoptions)), ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = relid AND attfdwoptions IS NOT NULL HAVING count(*) > 0)
    FROM pg_foreign_table t JOIN pg_foreign_server s ON s.oid = t.ftserver WHERE t.ftrelid = relid
$$;

-- What a concurrent build elsewhere needs to know of an index. It is plain if it involves no code but PostgreSQL's.
CREATE FUNCTION gemel.index_definition(index oid) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT jsonb_build_object(
        'name', index::regclass::text, 'ownName', c.relname, 'table', i.indrelid::regclass::text,
        'definition', pg_get_indexdef(index),
        'tablespace', coalesce((SELECT spcname FROM pg_tablespace WHERE oid = c.reltablespace), ''),
        'plain', NOT EXISTS (
            SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = index
              AND refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass, 'pg_type'::regclass)))
    FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indexrelid = index
$$;
