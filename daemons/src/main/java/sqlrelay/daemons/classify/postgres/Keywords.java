package sqlrelay.daemons.classify.postgres;

import java.util.Set;

/** The words that PostgreSQL's grammar keeps from being names. */
final class Keywords {
    /** Never a table or a column unless quoted or after a dot. */
    static final Set<String> RESERVED = words("""
            all analyse analyze and any array as asc asymmetric both case cast check collate column constraint create
            current_catalog current_date current_role current_time current_timestamp current_user default deferrable
            desc distinct do else end except false fetch for foreign from grant group having in initially intersect
            into lateral leading limit localtime localtimestamp not null offset on only or order placing primary
            references returning select session_user some symmetric table then to trailing true union unique user
            using variadic when where window with""");

    /** Never a table or a column, but may be a function. */
    static final Set<String> FUNCTION_ONLY = words("""
            authorization binary collation concurrently cross current_schema freeze full ilike inner is isnull join
            left like natural notnull outer overlaps right similar tablesample verbose""");

    /** May stand before a parenthesis without being a function in the catalog. */
    static final Set<String> SYNTAX = words("""
            between bit by char character coalesce columns conflict content cube cursor dec decimal document escape
            exists extract filter first float greatest grouping groups insert interval json json_array json_arrayagg
            json_exists json_object json_objectagg json_query json_scalar json_serialize json_table json_value least
            materialized merge_action nchar next normalize nullif numeric operator over overlay passing position range
            ref repeatable reverse rollup row rows second set sets substring time timestamp treat trim value values
            varchar varying xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi
            xmlroot xmlserialize xmltable zone""");

    private Keywords() {}

    static Set<String> words(String separatedBySpace) {
        return Set.of(separatedBySpace.split("\\s+", -1));
    }
}
