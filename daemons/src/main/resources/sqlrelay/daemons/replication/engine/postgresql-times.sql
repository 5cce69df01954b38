WITH lasting AS MATERIALIZED (
    SELECT oid, relpartbound FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't'
), definitions (sql) AS (
    SELECT pg_get_expr(relpartbound, oid) FROM lasting
    UNION ALL SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN lasting ON lasting.oid = adrelid
    UNION ALL SELECT pg_get_ruledef(w.oid) FROM pg_rewrite w JOIN lasting ON lasting.oid = ev_class
    UNION ALL SELECT pg_get_expr(indpred, indrelid) FROM pg_index JOIN lasting ON lasting.oid = indrelid
    UNION ALL SELECT pg_get_expr(conbin, conrelid) FROM pg_constraint JOIN lasting ON lasting.oid = conrelid
    UNION ALL SELECT pg_get_expr(typdefaultbin, 0) FROM pg_type
)
SELECT count(*), sum(hashtextextended(sql, 0)) FROM definitions WHERE sql ~ '[0-9][-/.:][0-9][0-9]'
