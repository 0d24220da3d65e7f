-- The parts of an object: what one statement adds to it and another takes away. Names in the statements are qualified.

-- The stage says when a first copy makes it: 0 before the rows, 1 after them, 2 once all tables have theirs.
CREATE FUNCTION gemel.part(kind text, id text, name text, make text, unmake text, needs jsonb DEFAULT '[]', stage int DEFAULT 0)
RETURNS jsonb LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN jsonb_build_object('kind', kind, 'id', id, 'name', name, 'make', make, 'unmake', unmake, 'needs', needs, 'stage', stage);
END $$;

-- The comment on an object, a column or a part, as a list of one part or none.
CREATE FUNCTION gemel.comment_part(class regclass, object oid, column_number int, address text, about jsonb DEFAULT '{}')
RETURNS jsonb LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT gemel.part('comment', concat_ws(':', class, object, column_number), concat_ws(' ', about ->> 'kind', about ->> 'name'),
                          format('COMMENT ON %s IS %L', address, description), format('COMMENT ON %s IS NULL', address),
                          coalesce(about -> 'needs', '[]'), coalesce((about -> 'stage')::int, 0))
        FROM pg_description WHERE objoid = object AND classoid = class AND objsubid = column_number));
END $$;

-- The owner's own rights are left as they are, since Gemel may write the table as its owner.
CREATE FUNCTION gemel.grant_parts(acl aclitem[], owner oid, address text, a pg_attribute DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT gemel.part('grant', concat_ws(' ', privilege_type, a.attnum, grantee), concat_ws(' ', what, whom),
                   format('GRANT %s ON %s TO %s%s', what, address, whom, CASE WHEN grantable THEN ' WITH GRANT OPTION' END),
                   format('REVOKE %s ON %s FROM %s CASCADE', what, address, whom),
                   CASE WHEN a.attnum IS NULL THEN '[]' ELSE jsonb_build_array(gemel.need('pg_class', a.attrelid, a.attnum)) END)
               || jsonb_build_object('roles', ARRAY(SELECT rolname FROM pg_roles WHERE oid = grantee))
        FROM (SELECT privilege_type, grantee, bool_or(is_grantable) AS grantable,
                     concat_ws(' ', privilege_type, '(' || quote_ident(a.attname) || ')') AS what,
                     CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS whom
              FROM aclexplode(nullif(acl, '{}')) WHERE grantee <> owner GROUP BY 1, 2) g
        ORDER BY whom, what));
END $$;

CREATE FUNCTION gemel.column_parts(c pg_class) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relid regclass := c.oid;
    a pg_attribute;
    own jsonb;
    alter_only text;
    alter_all text;
    parts jsonb := '[]';
BEGIN
    FOR a IN SELECT * FROM pg_attribute WHERE attrelid = relid AND attnum > 0 AND NOT attisdropped ORDER BY attnum LOOP
        own := jsonb_build_array(jsonb_build_object('id', 'pg_class:' || c.oid, 'column', a.attnum, 'relation', true));
        alter_only := format('ALTER TABLE ONLY %s ALTER %I ', relid, a.attname);
        alter_all := format('ALTER TABLE %s ALTER %I ', relid, a.attname);
        parts := parts || to_jsonb(ARRAY(
            SELECT gemel.part(kind, a.attnum::text, a.attname, make, unmake, own || needs) FROM (
                SELECT 'default', alter_only || 'SET DEFAULT ' || pg_get_expr(adbin, adrelid), alter_only || 'DROP DEFAULT',
                       gemel.needs('pg_attrdef', oid)
                FROM pg_attrdef WHERE adrelid = relid AND adnum = a.attnum AND a.attgenerated = ''
                UNION ALL SELECT 'not null', alter_all || 'SET NOT NULL', alter_all || 'DROP NOT NULL', '[]'
                WHERE a.attnotnull AND NOT EXISTS (
                    SELECT FROM pg_constraint WHERE conrelid = relid AND contype = 'n' AND conkey[1] = a.attnum AND NOT convalidated)
                UNION ALL SELECT 'identity', alter_all || format('ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)',
                        CASE a.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence, gemel.sequence_options(sequence)),
                    alter_all || 'DROP IDENTITY', '[]'
                FROM gemel.owned_sequences(relid) WHERE a.attidentity <> '' AND identity AND column_number = a.attnum
                UNION ALL SELECT 'statistics target', alter_only || 'SET STATISTICS ' || a.attstattarget,
                                 alter_only || 'SET STATISTICS -1', '[]' WHERE a.attstattarget >= 0
                UNION ALL SELECT 'storage', alter_only || gemel.storage_clause(a.attstorage),
                                 alter_only || gemel.storage_clause(typstorage), '[]'
                FROM pg_type WHERE oid = a.atttypid AND typstorage <> a.attstorage) p (kind, make, unmake, needs)))
            || gemel.comment_part('pg_class', relid, a.attnum, format('COLUMN %s.%I', relid, a.attname),
                                  jsonb_build_object('kind', 'column', 'name', a.attname, 'needs', own));
        IF a.attacl IS NOT NULL THEN
            parts := parts || gemel.grant_parts(a.attacl, c.relowner, 'TABLE ' || relid, a);
        END IF;
    END LOOP;
    RETURN parts;
END $$;

CREATE FUNCTION gemel.storage_clause(storage "char") RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'SET STORAGE ' || CASE storage WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END;

-- Constraints and indexes. A partitioned table's index is made on it alone, and each partition attaches its own.
CREATE FUNCTION gemel.index_parts(relid regclass) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    o record;
    above regclass;
    part jsonb;
    parts jsonb := '[]';
BEGIN
    FOR o IN
        SELECT CASE contype WHEN 'c' THEN 'check' WHEN 'f' THEN 'foreign key' ELSE 'key' END AS kind,
               'pg_constraint'::regclass AS class, oid, conname AS name, CASE WHEN contype <> 'f' THEN conindid END AS index,
               format('ALTER TABLE %s%s ADD CONSTRAINT %I %s', CASE WHEN contype NOT IN ('c', 'f') THEN 'ONLY ' END, relid,
                      conname, pg_get_constraintdef(oid)) AS make,
               format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I', relid, conname) AS unmake,
               format('ALTER TABLE %s RENAME CONSTRAINT %I TO ', relid, conname) AS rename,
               format('CONSTRAINT %I ON %s', conname, relid) AS address,
               -- The older rows may break a check that is not valid.
               CASE WHEN contype = 'f' THEN 2 WHEN contype = 'c' AND convalidated THEN 0 ELSE 1 END AS stage,
               coninhcount > 0 OR conparentid <> 0 AS inherited
        FROM pg_constraint k
        WHERE conrelid = relid AND contype IN ('c', 'p', 'u', 'x', 'f')
          AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = k.conparentid AND p.conrelid = relid)
        UNION ALL
        SELECT 'index', 'pg_class', x.oid, x.relname, x.oid, pg_get_indexdef(x.oid),
               format('DROP INDEX IF EXISTS %s', x.oid::regclass), format('ALTER INDEX %s RENAME TO ', x.oid::regclass),
               'INDEX ' || x.oid::regclass, 1, x.relispartition
        FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
        WHERE i.indrelid = relid AND (i.indisvalid OR x.relkind = 'I') AND NOT EXISTS (
            SELECT FROM pg_constraint WHERE conrelid = relid AND conindid = x.oid AND contype <> 'f')
        UNION ALL
        SELECT 'statistics', 'pg_statistic_ext', s.oid, stxname, NULL, pg_get_statisticsobjdef(s.oid),
               'DROP STATISTICS IF EXISTS ' || called, format('ALTER STATISTICS %s RENAME TO ', called), 'STATISTICS ' || called, 1, false
        FROM pg_statistic_ext s, format('%s.%I', stxnamespace::regnamespace, stxname) called
        WHERE stxrelid = relid AND stxnamespace = (SELECT relnamespace FROM pg_class WHERE oid = relid)
        ORDER BY stage, oid
    LOOP
        above := (SELECT inhparent FROM pg_inherits WHERE inhrelid = o.index);
        part := gemel.part(o.kind, o.oid::text, o.name, o.make, o.unmake, gemel.needs(o.class, o.oid)
                    || CASE o.kind WHEN 'key' THEN gemel.needs('pg_class', o.index) ELSE '[]' END, o.stage)
            || jsonb_build_object('rename', o.rename, 'inherited', o.inherited, 'under', above::text);
        parts := parts || part || gemel.comment_part(o.class, o.oid, 0, o.address, part);
        IF above IS NOT NULL THEN
            parts := parts || (gemel.part('attachment', o.oid::text, o.name,
                format('ALTER INDEX %s ATTACH PARTITION %s', above, o.index::regclass), NULL, part -> 'needs', 1)
                || '{"inherited": true}');
        END IF;
    END LOOP;
    RETURN parts;
END $$;

CREATE FUNCTION gemel.firing(relid regclass, what text, enabled "char") RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN enabled = 'O' THEN '' ELSE format('; ALTER TABLE %s %s %s', relid,
    CASE enabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE REPLICA' END, what) END;

-- Policies, triggers and rules. A restrictive policy that cannot be published must still restrict, so it has a fallback.
CREATE FUNCTION gemel.code_parts(relid regclass) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    o record;
    address text;
    part jsonb;
    parts jsonb := '[]';
BEGIN
    FOR o IN
        SELECT 'policy' AS kind, 'pg_policy'::regclass AS class, p.oid, polname AS name,
               concat(head, ' USING (' || pg_get_expr(polqual, polrelid) || ')',
                      ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')') AS make,
               CASE WHEN polpermissive THEN NULL WHEN polcmd = 'a' THEN head || ' WITH CHECK (false)'
                    ELSE head || ' USING (false)' END AS fallback,
               ARRAY(SELECT rolname FROM pg_roles WHERE oid = ANY (polroles) ORDER BY 1) AS roles
        FROM pg_policy p, format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, relid,
            CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
            CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
            (SELECT string_agg(CASE r WHEN 0 THEN 'PUBLIC' ELSE r::regrole::text END, ', ') FROM unnest(polroles) r)) head
        WHERE polrelid = relid
        UNION ALL
        SELECT 'trigger', 'pg_trigger', t.oid, tgname,
               pg_get_triggerdef(t.oid) || gemel.firing(relid, format('TRIGGER %I', tgname), tgenabled), NULL, '{}'
        FROM pg_trigger t JOIN pg_proc f ON f.oid = t.tgfoid
        WHERE tgrelid = relid AND NOT tgisinternal AND tgparentid = 0 AND f.pronamespace <> 'gemel'::regnamespace
        UNION ALL
        SELECT 'rule', 'pg_rewrite', oid, rulename,
               rtrim(pg_get_ruledef(oid), ';') || gemel.firing(relid, format('RULE %I', rulename), ev_enabled), NULL, '{}'
        FROM pg_rewrite WHERE ev_class = relid AND rulename <> '_RETURN'
        ORDER BY oid
    LOOP
        address := format('%s %I ON %s', upper(o.kind), o.name, relid);
        part := gemel.part(o.kind, o.oid::text, o.name, o.make, 'DROP ' || address, gemel.needs(o.class, o.oid), 2)
            || jsonb_build_object('rename', format('ALTER %s RENAME TO ', address), 'roles', o.roles, 'fallback', o.fallback);
        parts := parts || part || gemel.comment_part(o.class, o.oid, 0, address, part);
    END LOOP;
    RETURN parts;
END $$;

-- What a table has once. Its replica identity is its owner's, not the one that arming gave it.
CREATE FUNCTION gemel.setting_parts(c pg_class) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    head text := format('ALTER TABLE ONLY %s ', c.oid::regclass);
    armed gemel.armed := (SELECT a FROM gemel.armed a WHERE a.relid = c.oid);
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT gemel.part('setting', name, name, head || make, head || unmake, '[]', stage) FROM (
            SELECT 'row security', 'ENABLE ROW LEVEL SECURITY', 'DISABLE ROW LEVEL SECURITY', 0 WHERE c.relrowsecurity
            UNION ALL SELECT 'forced row security', 'FORCE ROW LEVEL SECURITY', 'NO FORCE ROW LEVEL SECURITY', 1
                      WHERE c.relforcerowsecurity
            UNION ALL SELECT 'replica identity', 'REPLICA IDENTITY FULL', 'REPLICA IDENTITY DEFAULT', 0
                      WHERE c.relreplident = 'f' AND armed.own_identity IS NULL
            UNION ALL SELECT 'option ' || option_name, format('SET (%I = %L)', option_name, option_value),
                             format('RESET (%I)', option_name), 0 FROM pg_options_to_table(c.reloptions)
        ) p (name, make, unmake, stage)
        UNION ALL
        SELECT gemel.part('setting', 'identity index', 'identity index',
                   head || format('REPLICA IDENTITY USING INDEX %I', x.relname), head || 'REPLICA IDENTITY DEFAULT',
                   gemel.needs('pg_class', x.oid) || gemel.needs('pg_constraint', k.oid), 1)
        FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
        LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.conindid = x.oid AND k.contype <> 'f'
        WHERE i.indrelid = c.oid AND (i.indisreplident OR x.oid = armed.own_index) AND c.relkind = 'r'));
END $$;
