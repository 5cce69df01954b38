WITH spaces AS (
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
), checks AS MATERIALIZED (
    SELECT conrelid, contypid, conbin FROM pg_constraint
     WHERE contype = 'c' AND EXISTS (
           SELECT FROM regexp_matches(conbin::text, 'funcid ([0-9]+)', 'g') called
            WHERE (SELECT provolatile FROM pg_proc WHERE oid = called[1]::oid) = 'v')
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
                  CASE WHEN proconfig::text LIKE '%search_path%' OR prosrc = '' THEN 'p' END),
           '', '', '', 0
      FROM pg_proc p JOIN spaces ON spaces.oid = pronamespace JOIN pg_language l ON l.oid = prolang
     WHERE s <> 'sqlrelay' AND (provolatile <> 'i' OR prokind IN ('a', 'w') OR lanname IN ('sql', 'plpgsql'))
    UNION ALL
    SELECT 'M', s, proname::text, pg_get_expr(proargdefaults, 0), 'p', '', '', '', 0
      FROM pg_proc JOIN spaces ON spaces.oid = pronamespace WHERE proargdefaults IS NOT NULL AND s <> 'sqlrelay'
    UNION ALL
    SELECT 'V', s, n, pg_get_expr(conbin, conrelid), '', '', '', '', 0 FROM checks JOIN r ON r.oid = conrelid
    UNION ALL
    SELECT 'V', s, n, pg_get_expr(conbin, 0), '', '', '', '', 0
      FROM checks JOIN pg_attribute ON atttypid = contypid AND NOT attisdropped JOIN r ON r.oid = attrelid
    UNION ALL
    SELECT 'O', '', oprname::text, concat(oprcode::regproc, '()'), '', '', '', '', 0
      FROM pg_operator o JOIN spaces ON spaces.oid = oprnamespace JOIN pg_proc p ON p.oid = oprcode
     WHERE provolatile = 'v'
        OR (provolatile = 's' AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = o.tableoid AND objid = o.oid AND deptype = 'e'))
    UNION ALL
    SELECT 'W', s, proname::text, '', '', '', '', '', 0
      FROM pg_proc JOIN spaces ON spaces.oid = pronamespace JOIN pg_type t ON t.oid = proargtypes[0]
     WHERE pronargs - pronargdefaults <= 1 AND prokind = 'f'
       AND (typtype = 'c' OR typname IN ('record', 'anyelement', 'anynonarray', 'anycompatible'))
    UNION ALL
    SELECT 'E', '', evtname::text, concat(evtfoid::regproc, '()'), '', '', '', '', 0 FROM pg_event_trigger WHERE evtenabled <> 'D'
    UNION ALL
    SELECT 'T', s, typname::text, '', '', '', '', '', 0
      FROM pg_type JOIN spaces ON spaces.oid = typnamespace WHERE typdefaultbin IS NOT NULL
    UNION ALL
    SELECT DISTINCT 'S', '', proname::text, '', '', '', '', '', 0 FROM pg_proc WHERE proretset
    UNION ALL
    SELECT DISTINCT 'B', '', proname::text, '', '', '', '', '', 0 FROM pg_proc
     WHERE pronamespace = 'pg_catalog'::regnamespace AND (provolatile = 'v' OR prokind IN ('a', 'w'))
)
SELECT letter, s, n, a, b, c, d, e FROM parts ORDER BY s COLLATE "C", n COLLATE "C", place
