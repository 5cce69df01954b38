WITH RECURSIVE spaces AS (
    SELECT oid, nspname::text AS s FROM pg_namespace
     WHERE nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'sqlrelay_same')
), r AS (
    SELECT c.oid, s, relname::text AS n, relkind, relpersistence, relispopulated
      FROM pg_class c JOIN spaces ON spaces.oid = relnamespace
     WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
       AND NOT (s = 'sqlrelay' AND relname IN ('copies', 'copy_commits', 'version'))
), identities AS (
    SELECT refobjid, refobjsubid, objid FROM pg_depend
     WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND deptype = 'i' AND refobjsubid > 0
), suspects AS MATERIALIZED (
    -- Only code that can't be read is taken at its word.
    SELECT p.oid, lanname IN ('c', 'internal') AS is_compiled FROM pg_proc p JOIN pg_language l ON l.oid = prolang
     WHERE provolatile <> 'i' OR (p.oid >= 16384 AND lanname IN ('sql', 'plpgsql'))
), expressions (relation, type, tree, is_check) AS (
    SELECT conrelid, contypid, conbin, true FROM pg_constraint WHERE contype = 'c' AND oid >= 16384
    UNION ALL SELECT indrelid, 0, tree, true FROM pg_index, LATERAL (VALUES (indexprs), (indpred)) trees (tree)
               WHERE tree IS NOT NULL
    UNION ALL SELECT partrelid, 0, partexprs, false FROM pg_partitioned_table
    UNION ALL SELECT adrelid, 0, adbin, false FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
               WHERE attgenerated <> ''
), calling AS MATERIALIZED (
    SELECT * FROM expressions
     WHERE tree::text LIKE '%{COERCETODOMAIN %'
        OR EXISTS (SELECT FROM regexp_matches(tree::text, 'funcid ([0-9]+)', 'g') called
                    WHERE (called[1]::oid IN (SELECT oid FROM suspects)) IS TRUE) -- As a join it would read them all each time.
), operators AS (
    SELECT oprname::text AS symbol, oprleft, oprright, oprresult, oprcode,
           oprname IN ('=', '<>', '<', '<=', '>', '>=', '~~', '!~~', '~~*', '!~~*', '~', '!~') AS has_word
      FROM pg_operator WHERE oid >= 16384
), typed (function, one, other) AS (
    SELECT castfunc, castsource, casttarget FROM pg_cast WHERE oid >= 16384
    UNION ALL SELECT oprcode::oid, oprleft, oprright FROM operators WHERE has_word
    UNION ALL SELECT amproc::oid, amproclefttype, amprocrighttype FROM pg_amproc WHERE oid >= 16384
), holders (code, weakest, catalog, id) AS (
    -- From the user's type that a piece of code needs, to all that has a value of that type.
    SELECT concat(function::regproc, '()'), 'READ', 'pg_type'::regclass::oid, greatest(one, other) FROM typed
      JOIN suspects ON suspects.oid = function
     WHERE NOT (is_compiled AND EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = function AND deptype = 'e'))
    UNION SELECT pg_get_expr(tree, 0), 'MENTION', 'pg_type'::regclass::oid, type FROM calling WHERE type <> 0
    UNION SELECT code, weakest, CASE WHEN c.oid IS NULL THEN classid ELSE catalog END, coalesce(reltype, objid)
            FROM holders JOIN pg_depend ON refclassid = catalog AND refobjid = id
            LEFT JOIN pg_class c ON classid = c.tableoid AND objid = c.oid
           WHERE catalog = 'pg_type'::regclass AND id >= 16384 AND reltype IS DISTINCT FROM 0
), cues (cue, code, weakest) AS (
    SELECT CASE WHEN id < 16384 THEN '' ELSE typname::text END, code, weakest
      FROM holders JOIN pg_type t ON t.tableoid = catalog AND t.oid = id
    UNION SELECT proname::text, code, weakest FROM holders JOIN pg_proc p ON p.tableoid = catalog AND p.oid = id
    UNION SELECT symbol, code, weakest FROM holders JOIN operators ON catalog = 'pg_type'::regclass AND id >= 16384
             AND oprresult = id AND id NOT IN (oprleft, oprright)
    UNION SELECT symbol, concat(oprcode::regproc, '()'), 'READ' FROM operators
           WHERE NOT has_word AND oprcode::oid IN (SELECT oid FROM suspects)
), parts (letter, s, n, a, b, c, d, e, place) AS (
    SELECT 'R', s, n, format('%I.%I', s, n),
           CASE WHEN relkind = 'v' OR NOT relispopulated THEN 'VIEW' WHEN relkind = 'f' THEN 'UNSAFE'
                WHEN relkind <> 'S' THEN 'TABLE'
                WHEN seqincrement > 0 AND seqcache = 1 AND NOT seqcycle THEN 'SEQUENCE' ELSE 'ODD_SEQUENCE' END,
           '', '', '', 0
      FROM r LEFT JOIN pg_sequence ON seqrelid = r.oid
    UNION ALL
    SELECT 'C', s, n, attname::text, quote_ident(attname), format_type(atttypid, atttypmod),
           CASE WHEN attgenerated <> '' THEN NULL
                WHEN attidentity <> '' THEN format('nextval(%L::regclass)', objid::regclass)
                ELSE coalesce(pg_get_expr(adbin, adrelid), pg_get_expr(typdefaultbin, 0)) END,
           concat(attidentity::text, CASE WHEN adbin IS NULL AND typdefaultbin IS NOT NULL THEN 'o' END), attnum
      FROM r JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped
      JOIN pg_type t ON t.oid = atttypid
      LEFT JOIN pg_attrdef ON adrelid = r.oid AND adnum = attnum
      LEFT JOIN identities ON attidentity <> '' AND refobjid = r.oid AND refobjsubid = attnum
     WHERE relkind <> 'S'
    UNION ALL
    SELECT 'K', s, n, indexrelid::regclass::text, attname::text, '', '', '', 0
      FROM r JOIN pg_index ON indrelid = r.oid JOIN pg_attribute ON attrelid = r.oid AND attnum = ANY (indkey)
     WHERE indisunique AND indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL
       AND (relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = r.oid))
    UNION ALL
    SELECT 'H', s, n,
           concat(CASE WHEN tgtype & 4 > 0 THEN 'i' END, CASE WHEN tgtype & 16 > 0 THEN 'u' END,
                  CASE WHEN tgtype & 8 > 0 THEN 'd' END, CASE WHEN tgtype & 32 > 0 THEN 't' END,
                  CASE WHEN tgdeferrable THEN 'D' END),
           CASE WHEN tgisinternal THEN ''
                ELSE concat(tgfoid::regproc, '() ', substring(pg_get_triggerdef(t.oid) FROM ' WHEN (.*) EXECUTE ')) END,
           '', '', '', 0
      FROM r JOIN pg_trigger t ON tgrelid = r.oid WHERE tgenabled <> 'D' AND (tgdeferrable OR NOT tgisinternal)
    UNION ALL
    SELECT 'H', s, n, translate(ev_type::text, '1234', 'suid'),
           CASE ev_type WHEN '1' THEN pg_get_viewdef(r.oid)
                ELSE substring(pg_get_ruledef(w.oid) FROM ' TO \S+(.*)') END, '', '', '', 0
      FROM r JOIN pg_rewrite w ON ev_class = r.oid WHERE relkind <> 'm'
    UNION ALL
    SELECT 'H', s, n, 'siud', concat_ws(' AND ', pg_get_expr(polqual, r.oid), pg_get_expr(polwithcheck, r.oid)), '', '', '', 0
      FROM r JOIN pg_policy ON polrelid = r.oid
    UNION ALL
    SELECT 'P', r.s, r.n, parent.s, parent.n, '', '', '', 0
      FROM pg_inherits JOIN r ON r.oid = inhrelid JOIN r parent ON parent.oid = inhparent
    UNION ALL
    SELECT 'F', r.s, r.n, parent.s, parent.n,
           translate(confupdtype::text, 'cndar', 'uuu'), translate(confdeltype::text, 'cndar', 'duu'), '', 0
      FROM pg_constraint JOIN r ON r.oid = conrelid JOIN r parent ON parent.oid = confrelid WHERE contype = 'f'
    UNION ALL
    SELECT 'M', s, proname::text,
           CASE WHEN lanname IN ('c', 'internal') THEN ''
                WHEN lanname = 'sql' AND prosrc = '' THEN substring(pg_get_functiondef(p.oid) FROM '\n((?:BEGIN ATOMIC|RETURN ).*)')
                WHEN lanname IN ('sql', 'plpgsql') THEN prosrc END,
           concat(CASE WHEN lanname IN ('c', 'internal') THEN 'c' END,
                  CASE WHEN provolatile = 'v' OR (provolatile = 's' AND NOT EXISTS (
                            SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e')) THEN 'v' END,
                  CASE WHEN proconfig::text LIKE '%search_path%' THEN 's' WHEN prosrc = '' THEN 'p' END,
                  CASE WHEN provolatile = 'i' THEN 'i' END),
           '', '', '', 0
      FROM pg_proc p JOIN spaces ON spaces.oid = pronamespace JOIN pg_language l ON l.oid = prolang
     WHERE s <> 'sqlrelay' AND (provolatile <> 'i' OR prokind IN ('a', 'w') OR lanname IN ('sql', 'plpgsql'))
    UNION ALL
    SELECT 'M', s, proname::text, pg_get_expr(proargdefaults, 0), 'p', '', '', '', 0
      FROM pg_proc JOIN spaces ON spaces.oid = pronamespace WHERE proargdefaults IS NOT NULL AND s <> 'sqlrelay'
    UNION ALL
    SELECT 'M', s, proname::text,
           array_to_string(array_remove(ARRAY[aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn],
                                        0::regproc), '() ') || '() ', 'p', '', '', '', 0
      FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid JOIN spaces ON spaces.oid = pronamespace
    UNION ALL
    SELECT 'I', '', cue, code, weakest, CASE weakest WHEN 'MENTION' THEN 'check' ELSE '' END, '', '', 0 FROM cues
    UNION ALL
    SELECT 'I', '', n, pg_get_expr(tree, relation), 'WRITE', CASE WHEN is_check THEN 'check' ELSE '' END, '', '', 0
      FROM calling JOIN r ON r.oid = relation
    UNION ALL
    SELECT 'I', '', n, pg_get_expr(adbin, adrelid), 'WRITE', '', '', '', 0
      FROM pg_constraint JOIN r ON r.oid = conrelid JOIN pg_attrdef ON adrelid = r.oid AND adnum = ANY (conkey)
     WHERE 'd' IN (confupdtype, confdeltype)
    UNION ALL
    SELECT 'I', '', n, pg_get_viewdef(r.oid), 'WRITE', 'check', '', '', 0 FROM r WHERE relkind = 'm'
    UNION ALL
    SELECT 'W', s, proname::text, '', '', '', '', '', 0
      FROM pg_proc JOIN spaces ON spaces.oid = pronamespace JOIN pg_type t ON t.oid = proargtypes[0]
     WHERE pronargs - pronargdefaults <= 1 AND prokind = 'f'
       AND (typtype = 'c' OR typname IN ('record', 'anyelement', 'anynonarray', 'anycompatible'))
    UNION ALL
    SELECT 'E', '', evtname::text, concat(evtfoid::regproc, '()'),
           coalesce(lower(array_to_string(evttags, ',')),
                    CASE WHEN evtevent = 'sql_drop' THEN 'drop index' WHEN evtevent::text NOT LIKE 'ddl%' THEN ''
                         WHEN current_setting('server_version_num')::int < 170000 THEN 'create index,drop index'
                         ELSE 'create index,drop index,reindex' END), '', '', '', 0
      FROM pg_event_trigger WHERE evtenabled <> 'D'
    UNION ALL
    SELECT 'T', s, typname::text, '', '', '', '', '', 0
      FROM pg_type JOIN spaces ON spaces.oid = typnamespace WHERE typdefaultbin IS NOT NULL
    UNION ALL
    SELECT DISTINCT 'S', '', proname::text, '', '', '', '', '', 0 FROM pg_proc WHERE proretset
    UNION ALL
    SELECT DISTINCT 'B', '', proname::text, provolatile::text, '', '', '', '', 0 FROM pg_proc
     WHERE pronamespace = 'pg_catalog'::regnamespace AND (provolatile = 'v' OR prokind IN ('a', 'w'))
)
SELECT letter, s, n, a, b, c, d, e FROM parts ORDER BY s COLLATE "C", n COLLATE "C", place
