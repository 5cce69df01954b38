package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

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
            + ") versions";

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
    private static final int OLDEST_WITH_PARSED_BODIES = 140000;

    /** Rows that maintenance rewrites, or updates in place, count by their contents; the others by their version. */
    private static final String SUM = "concat_ws(' ', "
            + String.join(
                    ",\n",
                    sum("hashnameextended(nspname, oid::int8)", "nsp"),
                    sum(
                            "hashnameextended(relname, (oid::int8 << 31) + relnamespace::int8 * 512"
                                    + " + ascii(relkind::text) * 2 + relrowsecurity::int4)",
                            "rel"),
                    sum(
                            "hashnameextended(attname, (attrelid::int8 << 31) # atttypid::int8"
                                    + " # (attnum::int8 << 20) # (atttypmod::int8 << 9))",
                            COLUMNS),
                    sum("hashoidextended(indexrelid, indisvalid::int4)", "pg_index WHERE indrelid" + IN_REL),
                    sum("hashoidextended(seqrelid, 0)", CACHED_SEQUENCES),
                    versions("inhrelid", "pg_inherits WHERE inhrelid" + IN_REL),
                    versions("oid", "pg_attrdef WHERE adrelid" + IN_REL),
                    versions("oid", "pg_trigger WHERE tgrelid" + IN_REL),
                    versions("oid", "pg_policy WHERE polrelid" + IN_REL),
                    versions("oid", "pg_rewrite WHERE ev_class" + IN_REL),
                    versions("oid", "pg_constraint WHERE oid >= 16384 AND connamespace" + IN_NSP),
                    versions("oid", "pg_proc WHERE oid >= 16384 AND pronamespace" + IN_NSP),
                    versions("oid", "pg_type WHERE oid >= 16384 AND typnamespace" + IN_NSP),
                    versions("oid", "pg_operator WHERE oid >= 16384 AND oprnamespace" + IN_NSP),
                    versions("oid", "pg_cast WHERE oid >= 16384"),
                    versions(
                            "oid",
                            "pg_enum WHERE enumtypid IN (SELECT oid FROM pg_type WHERE typnamespace" + IN_NSP + ")"),
                    versions("oid", "pg_event_trigger"),
                    versions("oid", "pg_extension"))
            + ")";

    static final String CHECKSUM = PREAMBLE + "SELECT " + SUM;

    /** One kind of row in the answer to {@link #load}. Its values follow the section's ordinal. */
    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    enum Section {
        CHECKSUM("", SUM),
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
                """
                pg_proc p JOIN pg_language l ON l.oid = prolang
                LEFT JOIN (SELECT objid, extname FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
                    WHERE classid = 'pg_proc'::regclass AND refclassid = 'pg_extension'::regclass AND deptype = 'e') x
                    ON objid = p.oid
                WHERE p.oid >= 16384 AND pronamespace""" + IN_NSP,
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
                "proconfig"),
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
                "pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum"
                        + " WHERE adbin::text NOT LIKE '{CONST %' AND adrelid" + IN_REL,
                "adrelid",
                "attgenerated <> ''",
                "adbin"),
        CACHED_SEQUENCES(CatalogSql.CACHED_SEQUENCES, "seqrelid"),
        IDENTITIES(
                "pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype = 'i'"
                        + " AND objid IN (SELECT oid FROM rel WHERE relkind = 'S')",
                "refobjid",
                "objid"),
        CHECKS("pg_constraint WHERE oid >= 16384 AND conbin IS NOT NULL", "conrelid", "contypid", "conbin"),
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
        RULES(
                "(SELECT *, (oid::int8 << 32) | xmin::text::int8 AS version FROM pg_rewrite) r",
                "ev_class",
                "ev_type",
                "version",
                "CASE WHEN version NOT IN (SELECT unnest('{KNOWN_RULES}'::int8[]))"
                        + " THEN concat_ws(' ', ev_qual, ev_action) END");

        private final String source;
        private final List<String> values;

        Section(String source, String... values) {
            this.source = source;
            this.values = List.of(values);
        }
    }

    private CatalogSql() {}

    /**
     * One statement, so that all of it comes from one snapshot.
     *
     * @param knownRules the versions of the rules and views whose trees, which are large, need not be sent again
     */
    static String load(String serverVersion, Collection<Long> knownRules) {
        int width = Section.ROUTINES.values.size();
        List<String> selects = new ArrayList<>();
        for (Section section : Section.values()) {
            selects.add("SELECT " + selects.size()
                    + section.values.stream().map(v -> ", (" + v + ")::text").collect(Collectors.joining())
                    + ", NULL::text".repeat(width - section.values.size())
                    + (section.source.isEmpty() ? "" : " FROM " + section.source));
        }
        boolean parsedBodies = Integer.parseInt(serverVersion) >= OLDEST_WITH_PARSED_BODIES;
        return (PREAMBLE + String.join("\nUNION ALL ", selects))
                .replace("prosqlbody", parsedBodies ? "prosqlbody" : "NULL")
                .replace("KNOWN_RULES", knownRules.stream().map(String::valueOf).collect(Collectors.joining(",")));
    }

    private static String versions(String id, String source) {
        return sum("hashoidextended(" + id + ", xmin::text::int8)", source);
    }

    private static String sum(String hash, String source) {
        return "(SELECT coalesce(sum(" + hash + "), 0) FROM " + source + ")";
    }
}
