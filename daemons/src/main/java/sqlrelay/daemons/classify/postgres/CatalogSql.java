package sqlrelay.daemons.classify.postgres;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The queries that read the catalog. They touch only the catalog's own tables, which anyone may read. */
final class CatalogSql {
    /** The snapshot stays the same until some transaction that wrote has ended. */
    static final String PROBE =
            // A standby's snapshot lists no running transactions, so a commit may leave it as it was.
            "SELECT concat(txid_current_snapshot(), CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() END),"
                    + " pg_postmaster_start_time(), current_setting('server_version_num')";

    /** Compiling these queries, or starting workers for them, takes longer than running them. */
    private static final String SETTINGS =
            "SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL enable_nestloop = off;\n";

    /**
     * Changes whenever a row of these catalogs does, a temporary object's too, and costs only their scan. The oldest
     * rows have no age, and subtracting that of a fixed id keeps the others' from moving.
     */
    static final String ROW_VERSIONS = SETTINGS
            + "SELECT count(*) || ' ' || sum(nullif(age(xmin), 2147483647) - (SELECT age('3'::xid)::int8)) FROM ("
            + Keywords.words("""
                    pg_namespace pg_class pg_attribute pg_index pg_sequence pg_inherits pg_attrdef pg_trigger pg_policy
                    pg_rewrite pg_constraint pg_proc pg_type pg_operator pg_cast pg_enum pg_event_trigger
                    pg_extension""").stream()
                    .map(catalog -> "SELECT xmin FROM " + catalog)
                    .collect(Collectors.joining(" UNION ALL "))
            + " UNION ALL SELECT xmin FROM pg_depend WHERE refclassid = 'pg_extension'::regclass) versions";

    private static final String PREAMBLE = SETTINGS + """
            WITH nsp AS (SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^pg_(toast|temp_)'),
            rel AS (SELECT oid, relname, relnamespace, relkind, relrowsecurity FROM pg_class
                WHERE oid >= 16384 AND relpersistence <> 't' AND relkind NOT IN ('i', 'I', 't'))
            """;

    private static final String IN_REL = " IN (SELECT oid FROM rel)";
    private static final String IN_NSP = " IN (SELECT oid FROM nsp)";
    private static final String COLUMNS =
            "pg_attribute WHERE attnum > 0 AND attrelid IN (SELECT oid FROM rel WHERE relkind <> 'S')";
    private static final String CACHED_SEQUENCES = "pg_sequence WHERE seqcache > 1 AND seqrelid" + IN_REL;
    private static final String IDENTITIES = "pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = classid"
            + " AND deptype = 'i' AND objid IN (SELECT oid FROM rel WHERE relkind = 'S')";
    private static final String ROUTINES = """
            pg_proc p JOIN pg_language l ON l.oid = prolang JOIN nsp ON nsp.oid = pronamespace
            LEFT JOIN (SELECT objid, extname FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
                WHERE classid = 'pg_proc'::regclass AND refclassid = 'pg_extension'::regclass AND deptype = 'e') x
                ON objid = p.oid
            WHERE p.oid >= 16384""";
    private static final String COMMON = String.valueOf(CatalogPage.COMMON);
    private static final int OLDEST_WITH_PARSED_BODIES = 140000;

    /**
     * The terms of each page's checksum. Whatever a {@link Section} sends must count for the page that it is sent to.
     * Rows that maintenance rewrites, or updates in place, count by their contents; the others by their version.
     */
    private static final List<String> TERMS = List.of(
            "SELECT generate_series(0, " + (CatalogPage.COUNT - 1) + ") AS page, 0 AS term",
            term(COMMON, "hashnameextended(nspname, oid::int8)", "nsp"),
            term(
                    "oid",
                    "hashnameextended(relname, (oid::int8 << 31) # (relnamespace::int8 * 512"
                            + " + ascii(relkind::text) * 2 + relrowsecurity::int4))",
                    "rel"),
            term(
                    "attrelid",
                    "hashnameextended(attname, (attrelid::int8 << 31) # atttypid::int8"
                            + " # (attnum::int8 << 20) # (atttypmod::int8 << 9))",
                    COLUMNS),
            term("indrelid", "hashoidextended(indexrelid, indisvalid::int4)", "pg_index WHERE indrelid" + IN_REL),
            term("seqrelid", "hashoidextended(seqrelid, 0)", CACHED_SEQUENCES),
            term("refobjid", "hashoidextended(objid, refobjid::int8)", IDENTITIES),
            term("p.oid", "hashtextextended(concat_ws(' ', p.xmin, nspname, lanname, extname), p.oid::int8)", ROUTINES),
            versions("0", "oid", "pg_proc WHERE oid < 16384"),
            versions("0", "oid", "pg_rewrite WHERE ev_class < 16384"),
            versions("inhparent", "inhrelid", "pg_inherits WHERE inhrelid" + IN_REL),
            versions("adrelid", "oid", "pg_attrdef WHERE adrelid" + IN_REL),
            versions("tgrelid", "oid", "pg_trigger WHERE tgrelid" + IN_REL),
            versions("polrelid", "oid", "pg_policy WHERE polrelid" + IN_REL),
            versions("ev_class", "oid", "pg_rewrite WHERE ev_class" + IN_REL),
            versions(
                    "greatest(conrelid, contypid)",
                    "oid",
                    "pg_constraint WHERE oid >= 16384 AND connamespace" + IN_NSP),
            versions("confrelid", "oid", "pg_constraint WHERE contype = 'f' AND connamespace" + IN_NSP),
            versions("oid", "oid", "pg_type WHERE oid >= 16384 AND typnamespace" + IN_NSP),
            versions(
                    "enumtypid",
                    "oid",
                    "pg_enum WHERE enumtypid IN (SELECT oid FROM pg_type WHERE typnamespace" + IN_NSP + ")"),
            versions(COMMON, "oid", "pg_operator WHERE oid >= 16384 AND oprnamespace" + IN_NSP),
            versions(COMMON, "oid", "pg_cast WHERE oid >= 16384"),
            versions(COMMON, "oid", "pg_event_trigger"),
            versions(COMMON, "oid", "pg_extension"));

    /**
     * One kind of row in the answer to {@link #load}. Its values follow the section's name, and the first is the id
     * of the object that the row belongs to.
     */
    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    enum Section {
        PAGES("changed", "page", "checksum"),
        SCHEMAS("nsp", "oid", "nspname"),
        BUILT_IN_ROUTINES(
                "pg_proc WHERE oid < 16384",
                "oid",
                "proname",
                "pronamespace",
                "provolatile",
                "proparallel = 's'",
                "pronargs = 1 AND proargtypes[0] <> 'internal'::regtype"),
        TYPES(
                "pg_type t LEFT JOIN pg_range ON rngtypid = t.oid WHERE t.oid >= 16384 AND typnamespace" + IN_NSP,
                "t.oid",
                "typname",
                "typnamespace",
                "typbasetype",
                "coalesce(rngsubtype, typelem)",
                "typrelid",
                "typdefaultbin"),
        RELATIONS(
                "pg_class WHERE relpersistence <> 't' AND relkind NOT IN ('i', 'I', 't')",
                "oid",
                "relname",
                "relnamespace",
                "relkind",
                "reltype",
                "relrowsecurity"),
        ROUTINES(
                CatalogSql.ROUTINES,
                "p.oid",
                "proname",
                "pronamespace",
                "provolatile",
                "pronargs > 0 AND pronargs - pronargdefaults <= 1",
                "concat_ws(' ', prorettype, nullif(proargtypes::text, ''), array_to_string(proallargtypes, ' '))",
                "lanname",
                "extname",
                "prosrc",
                "concat_ws(' ', proargdefaults, prosqlbody)",
                "proconfig",
                "nspname"),
        AGGREGATES(
                "pg_aggregate WHERE aggfnoid::oid >= 16384",
                "aggfnoid::oid",
                "concat_ws(' ', aggtransfn::oid, aggfinalfn::oid, aggcombinefn::oid, aggserialfn::oid,"
                        + " aggdeserialfn::oid, aggmtransfn::oid, aggminvtransfn::oid, aggmfinalfn::oid)"),
        OPERATORS("pg_operator WHERE oid >= 16384", "oprcode::oid", "oprname", "oprnamespace"),
        CASTS("pg_cast WHERE oid >= 16384", "castfunc", "castsource", "casttarget"),
        COLUMNS(
                CatalogSql.COLUMNS + " AND NOT attisdropped",
                "attrelid",
                "attname",
                "attnum",
                "atttypid",
                "atttypmod <> -1"),
        DEFAULTS(
                "pg_attrdef WHERE adbin::text NOT LIKE '{CONST %' AND adrelid" + IN_REL,
                "adrelid",
                "(SELECT attgenerated <> '' FROM pg_attribute WHERE attrelid = adrelid AND attnum = adnum)",
                "adbin"),
        CACHED_SEQUENCES(CatalogSql.CACHED_SEQUENCES, "seqrelid"),
        IDENTITIES(CatalogSql.IDENTITIES, "refobjid", "objid"),
        CHECKS(
                "pg_constraint WHERE oid >= 16384 AND conbin IS NOT NULL",
                "greatest(conrelid, contypid)",
                "conrelid = 0",
                "conbin"),
        FOREIGN_KEYS("pg_constraint WHERE contype = 'f'", "confrelid", "conrelid", "confupdtype", "confdeltype"),
        INDEXES(
                "pg_index WHERE indrelid" + IN_REL,
                "indrelid",
                "indisunique AND indisvalid",
                "indnkeyatts",
                "indkey",
                "concat_ws(' ', indexprs, indpred)"),
        PARTITION_KEYS("pg_partitioned_table WHERE partexprs IS NOT NULL", "partrelid", "partexprs"),
        CHILDREN("pg_inherits WHERE inhrelid" + IN_REL, "inhparent", "inhrelid"),
        TRIGGERS("pg_trigger WHERE NOT tgisinternal OR tgfoid >= 16384", "tgrelid", "tgfoid", "tgtype", "tgqual"),
        EVENT_TRIGGERS("pg_event_trigger WHERE evtenabled <> 'D' AND evtevent <> 'login'", "evtfoid"),
        POLICIES(
                "pg_policy WHERE polrelid IN (SELECT oid FROM rel WHERE relrowsecurity)",
                "polrelid",
                "polcmd",
                "polqual",
                "polwithcheck"),
        RULES("pg_rewrite", "ev_class", "ev_type", "concat_ws(' ', ev_qual, ev_action)");

        private final String source;
        private final List<String> values;

        Section(String source, String... values) {
            this.source = source;
            this.values = List.of(values);
        }

        /** Whether its rows belong to {@link CatalogPage#COMMON} instead. */
        boolean isCommon() {
            return this == SCHEMAS || this == OPERATORS || this == CASTS || this == EVENT_TRIGGERS;
        }
    }

    private CatalogSql() {}

    /**
     * Asks for the pages whose checksums differ from these, section by section. It is one statement, so that they and the
     * pages that stay are of one snapshot.
     */
    static String load(String serverVersion, List<String> checksums) {
        String sections =
                Arrays.stream(Section.values()).map(CatalogSql::select).collect(Collectors.joining("\nUNION ALL "));
        boolean parsedBodies = Integer.parseInt(serverVersion) >= OLDEST_WITH_PARSED_BODIES;
        return withChanged(checksums) + sections.replace("prosqlbody", parsedBodies ? "prosqlbody" : "NULL");
    }

    /** Gives a row if {@link #load} would, for a fraction of its planning. */
    static String anyChange(List<String> checksums) {
        return withChanged(checksums) + "SELECT page FROM changed LIMIT 1";
    }

    private static String withChanged(List<String> checksums) {
        return PREAMBLE + """
                , changed AS (SELECT page, sum(term)::text AS checksum FROM (%s) terms GROUP BY page
                    HAVING sum(term)::text <> ('{"%s"}'::text[])[page + 1])
                """.formatted(String.join("\nUNION ALL ", TERMS), String.join("\",\"", checksums));
    }

    private static String select(Section section) {
        List<String> columns = IntStream.range(0, section.values.size())
                .mapToObj(at -> "c" + at)
                .toList();
        String select = "SELECT '%s'::text, %s::text%s FROM (SELECT %s FROM %s) s (%s)"
                .formatted(
                        section.name(),
                        String.join("::text, ", columns),
                        ", NULL::text".repeat(Section.ROUTINES.values.size() - columns.size()),
                        String.join(", ", section.values),
                        section.source,
                        String.join(", ", columns));
        // The first condition spares the scan when nothing has changed.
        return section == Section.PAGES
                ? select
                : select + " WHERE EXISTS (SELECT FROM changed) AND "
                        + CatalogPage.numberOf(section.isCommon() ? COMMON : "c0")
                        + " = ANY (ARRAY(SELECT page FROM changed))";
    }

    private static String versions(String owner, String id, String source) {
        return term(owner, "hashoidextended(" + id + ", xmin::text::int8)", source);
    }

    private static String term(String owner, String hash, String source) {
        return "SELECT " + CatalogPage.numberOf(owner) + ", " + hash + " FROM " + source;
    }
}
