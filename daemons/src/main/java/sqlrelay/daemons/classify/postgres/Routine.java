package sqlrelay.daemons.classify.postgres;

import java.util.Map;
import java.util.Set;
import sqlrelay.daemons.classify.Effect;

/**
 * A function, procedure or aggregate.
 *
 * @param volatility i, s or v
 * @param declaredHarmless whether the operator has vouched for it
 * @param source the body as text; for one that the catalog keeps parsed, empty
 * @param trees the parsed body and the parameters' defaults
 * @param config the SET clauses
 */
record Routine(
        long oid,
        String name,
        String volatility,
        boolean parallelSafe,
        String language,
        String extension,
        boolean declaredHarmless,
        String source,
        String trees,
        String config) {

    private static final Set<String> HARMLESS_EXTENSIONS = Keywords.words("""
            address_standardizer amcheck bloom btree_gin btree_gist citext cube dict_int dict_xsyn earthdistance
            fuzzystrmatch hstore insert_username intagg intarray lo ltree moddatetime pageinspect pg_buffercache
            pg_freespacemap pg_stat_statements pg_trgm pg_visibility pgcrypto pgrowlocks pgstattuple postgis
            postgis_raster postgis_sfcgal seg tsm_system_rows tsm_system_time unaccent uuid-ossp vector""");

    boolean isBuiltIn() {
        return oid < PgCatalog.FIRST_USER_OID;
    }

    void addTo(Code code, Use use, Map<Long, Routine> builtIns) {
        boolean isVolatile = volatility.equals("v");
        boolean isSupplied = isBuiltIn() || !extension.isEmpty();
        if (isVolatile && isSupplied && !declaredHarmless && ActingFunctions.include(name)) {
            code.evadeReadOnly();
        }
        if (isBuiltIn()) {
            code.unproven |= !BuiltIns.isPure(name, isVolatile, parallelSafe);
            // In "person.age", the name is a column's: no such function takes a table's row.
            code.unrepeatable |= use != Use.FIELD && !Repeatable.isFunction(name, volatility);
            if (use != Use.CALL) { // A call in plain sight was read where it stands, with its arguments.
                BuiltIns.call(name, index -> Argument.UNKNOWN, Context.body(code));
            }
            return;
        }
        code.unproven |= isVolatile || BuiltIns.isReadOnlyFlag(config);
        if (extension.equals("pg_trgm") && name.equals("set_limit")) {
            code.add(Effect.SETS);
            code.settings.add("pg_trgm.similarity_threshold");
        }
        boolean immutable = volatility.equals("i");
        if (HARMLESS_EXTENSIONS.contains(extension)) {
            code.unrepeatable |= !immutable;
            return;
        }
        code.foldsUserCode |= immutable && use != Use.APPLY;
        NodeTree.read(declaredHarmless ? "" : trees, builtIns, code);
        if (declaredHarmless || isTrusted(immutable, use)) {
            // The operator vouches for the session, not for the tables.
            code.writesUnknown |= declaredHarmless && isVolatile;
            code.unrepeatable |= declaredHarmless && !immutable;
            return;
        }
        code.unrepeatable |= Repeatable.mayNameThePresent(source);
        Bodies.read(language, source, Context.body(code));
        if (!code.opaqueReason.isEmpty()) {
            code.opaqueReason = "the function " + name + ": " + code.opaqueReason;
        }
    }

    /**
     * Aggregates and range constructors are immutable and internal. And an extension's type overloads names such as
     * {@code =}, so distrusting the compiled code behind its operators would pin every statement.
     */
    private boolean isTrusted(boolean immutable, Use use) {
        return source.equals("aggregate_dummy")
                || (immutable && (language.equals("internal") || (language.equals("c") && use == Use.APPLY)));
    }
}
