-- All that is no part of a relation, in the columns that schema.sql expects.
-- Versions differ in who owns the schema public and in who may create in it.
SELECT 'pg_namespace'::regclass, oid, 0, 0::oid, oid, CASE WHEN nspname <> 'public' THEN nspowner END,
       CASE WHEN nspname <> 'public' THEN coalesce(nspacl, acldefault('n', nspowner))
            ELSE ARRAY(SELECT a FROM unnest(nspacl) a, aclexplode(ARRAY[a]) e WHERE e.grantee NOT IN (0, nspowner)) END,
       NULL, NULL
FROM pg_namespace
UNION ALL
-- CREATE EXTENSION takes each server's own default version.
SELECT 'pg_extension'::regclass, oid, 0, 0, NULL, NULL, NULL, 'in ' || extnamespace::regnamespace, NULL FROM pg_extension
UNION ALL
SELECT 'pg_type'::regclass, t.oid, 0, 0, t.typnamespace, t.typowner, coalesce(t.typacl, acldefault('T', t.typowner)),
       CASE t.typtype
           WHEN 'e' THEN concat('enum ', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder))
           WHEN 'd' THEN concat_ws(' ', 'domain over', format_type(t.typbasetype, t.typtypmod), nullif(t.typcollation, 0)::regcollation,
                                   CASE WHEN t.typnotnull THEN 'not null' END)
           WHEN 'r' THEN (SELECT concat_ws(' ', 'range of', rngsubtype::regtype, rngcanonical, rngsubdiff,
                                           nullif(rngcollation, 0)::regcollation, rngmultitypid::regtype)
                          FROM pg_range WHERE rngtypid = t.oid)
           WHEN 'c' THEN concat('composite ', ARRAY(SELECT attname FROM pg_attribute
                                                    WHERE attrelid = t.typrelid AND NOT attisdropped ORDER BY attnum))
           ELSE concat_ws(' ', t.typtype, t.typinput, t.typoutput, t.typlen) END,
       pg_get_expr(t.typdefaultbin, 0, true)
FROM pg_type t
WHERE t.oid >= 16384 AND t.typtype <> 'm' AND NOT EXISTS (SELECT FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid)
  AND (t.typrelid = 0 OR (SELECT relkind FROM pg_class WHERE oid = t.typrelid) = 'c')
UNION ALL
SELECT 'pg_constraint'::regclass, k.oid, 0, 0, k.connamespace, NULL, NULL, NULL, pg_get_constraintdef(k.oid, true)
FROM pg_constraint k
WHERE k.contypid <> 0 AND k.contype = 'c' AND ('pg_type'::regclass, k.contypid) NOT IN (TABLE derived)
UNION ALL
SELECT 'pg_proc'::regclass, p.oid, 0, 0, p.pronamespace, p.proowner, coalesce(p.proacl, acldefault('f', p.proowner)),
       concat_ws(' ', 'returns ' || pg_get_function_result(p.oid), 'language', l.lanname, 'kind', p.prokind,
           'volatility', p.provolatile, 'parallel', p.proparallel, CASE WHEN p.proisstrict THEN 'strict' END,
           CASE WHEN p.prosecdef THEN 'security definer' END, CASE WHEN p.proleakproof THEN 'leakproof' END,
           'cost', p.procost, 'rows', p.prorows, p.proconfig, p.probin,
           (SELECT concat_ws(' ', aggkind, aggtransfn, aggtranstype::regtype, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn,
                             nullif(aggsortop, 0)::regoperator, agginitval) FROM pg_aggregate WHERE aggfnoid = p.oid),
           p.prosrc),
       concat_ws(' ', '(' || pg_get_function_arguments(p.oid) || ')', pg_get_function_sqlbody(p.oid))
FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang WHERE p.oid >= 16384
UNION ALL
SELECT 'pg_operator'::regclass, oid, 0, 0, oprnamespace, oprowner, NULL,
       concat_ws(' ', oprcode, oprcom::regoperator, oprnegate::regoperator, oprrest, oprjoin, oprcanhash, oprcanmerge), NULL
FROM pg_operator WHERE oprcode <> 0
UNION ALL
SELECT 'pg_opclass'::regclass, oid, 0, 0, opcnamespace, opcowner, NULL, concat_ws(' ', opcintype::regtype, opcdefault), NULL FROM pg_opclass
UNION ALL
SELECT 'pg_opfamily'::regclass, f.oid, 0, 0, opfnamespace, opfowner, NULL,
       concat(ARRAY(SELECT concat(amopstrategy, ' ', amopopr::regoperator) COLLATE "C" FROM pg_amop WHERE amopfamily = f.oid ORDER BY 1),
              ARRAY(SELECT concat(amprocnum, ' ', amproc::regprocedure) COLLATE "C" FROM pg_amproc WHERE amprocfamily = f.oid ORDER BY 1)),
       NULL
FROM pg_opfamily f WHERE f.oid >= 16384
UNION ALL
SELECT 'pg_cast'::regclass, oid, 0, 0, NULL, NULL, NULL, concat_ws(' ', castfunc::regprocedure, castcontext, castmethod), NULL FROM pg_cast
UNION ALL
-- The column that holds an ICU locale has had three names.
SELECT 'pg_collation'::regclass, oid, 0, 0, collnamespace, collowner, NULL,
       concat_ws(' ', collprovider, collisdeterministic, to_jsonb(c) ->> 'collicurules',
                 lower(translate(coalesce(to_jsonb(c) ->> 'colllocale', to_jsonb(c) ->> 'colliculocale', collcollate::text), '_', '-'))),
       NULL
FROM pg_collation c WHERE oid >= 16384 AND collnamespace <> 'pg_catalog'::regnamespace
UNION ALL
SELECT 'pg_conversion'::regclass, oid, 0, 0, connamespace, conowner, NULL,
       concat_ws(' ', conforencoding, contoencoding, conproc, condefault), NULL FROM pg_conversion
UNION ALL
SELECT 'pg_ts_config'::regclass, c.oid, 0, 0, cfgnamespace, cfgowner, NULL,
       (SELECT string_agg(concat(maptokentype, ' ', mapdict::regdictionary), ', ' ORDER BY maptokentype, mapseqno)
        FROM pg_ts_config_map WHERE mapcfg = c.oid), NULL
FROM pg_ts_config c WHERE c.oid >= 16384
UNION ALL
SELECT 'pg_ts_dict'::regclass, d.oid, 0, 0, dictnamespace, dictowner, NULL, concat_ws(' ', tmplname, dictinitoption), NULL
FROM pg_ts_dict d JOIN pg_ts_template t ON t.oid = dicttemplate
UNION ALL
SELECT 'pg_ts_parser'::regclass, oid, 0, 0, prsnamespace, NULL, NULL, concat_ws(' ', prsstart, prstoken, prsend), NULL FROM pg_ts_parser
UNION ALL
SELECT 'pg_ts_template'::regclass, oid, 0, 0, tmplnamespace, NULL, NULL, concat_ws(' ', tmplinit, tmpllexize), NULL FROM pg_ts_template
UNION ALL
SELECT 'pg_language'::regclass, oid, 0, 0, NULL, lanowner, coalesce(lanacl, acldefault('l', lanowner)),
       concat_ws(' ', lanplcallfoid::regproc, lanpltrusted), NULL FROM pg_language
UNION ALL
SELECT 'pg_transform'::regclass, oid, 0, 0, NULL, NULL, NULL, concat_ws(' ', trffromsql, trftosql), NULL FROM pg_transform
UNION ALL
SELECT 'pg_am'::regclass, oid, 0, 0, NULL, NULL, NULL, amhandler::text, NULL FROM pg_am
UNION ALL
-- Options can hold passwords, so differences in them are found but not shown.
SELECT 'pg_foreign_data_wrapper'::regclass, oid, 0, 0, NULL, fdwowner, coalesce(fdwacl, acldefault('F', fdwowner)),
       concat_ws(' ', fdwhandler::regproc, fdwvalidator::regproc, (SELECT 'options ' || sum(hashtext(o)) FROM unnest(fdwoptions) o)), NULL
FROM pg_foreign_data_wrapper
UNION ALL
SELECT 'pg_foreign_server'::regclass, s.oid, 0, 0, NULL, srvowner, coalesce(srvacl, acldefault('S', srvowner)),
       concat_ws(' ', fdwname, srvtype, srvversion, (SELECT 'options ' || sum(hashtext(o)) FROM unnest(srvoptions) o)), NULL
FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw
UNION ALL
SELECT 'pg_user_mapping'::regclass, umid, 0, 0, NULL, NULL, NULL, NULL, NULL FROM pg_user_mappings
UNION ALL
SELECT 'pg_event_trigger'::regclass, e.oid, 0, 0, f.pronamespace, evtowner, NULL,
       concat_ws(' ', evtevent, evtfoid::regproc, evtenabled, evttags), NULL
FROM pg_event_trigger e JOIN pg_proc f ON f.oid = evtfoid
UNION ALL
SELECT 'pg_default_acl'::regclass, oid, 0, 0, nullif(defaclnamespace, 0), NULL, defaclacl, NULL, NULL FROM pg_default_acl
