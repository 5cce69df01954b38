package sqlrelay.federation.shard.catalog;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The queries for what a shard's catalog says of its tables. Run them after {@link #SETTINGS}. */
public final class CatalogSql {
    /** With this path, names in definitions come with their schemas. */
    public static final String SETTINGS = "SET LOCAL search_path = pg_catalog; SET LOCAL jit = off; "
            + "SET LOCAL standard_conforming_strings = on; SET LOCAL quote_all_identifiers = off; ";

    private static final String PREAMBLE = """
            WITH RECURSIVE rel AS (
                SELECT c.oid, n.nspname, c.relname, c.relkind, c.xmin FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND c.relpersistence <> 't'
                    AND n.nspname NOT IN ('information_schema', 'sqlrelay')),
            domains (oid, base, modifier) AS (
                SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
                UNION ALL SELECT d.oid, t.typbasetype, t.typtypmod FROM domains d JOIN pg_type t ON t.oid = d.base WHERE t.typtype = 'd')
            """;

    /** Changes whenever the answer to {@link #LOAD} may. */
    public static final String VERSION = PREAMBLE + "SELECT concat_ws(' ', "
            + "(SELECT sum(hashtext(concat_ws(' ', oid, nspname, relname, xmin))) FROM rel), "
            + Stream.of(
                            "pg_attribute WHERE attrelid IN (SELECT oid FROM rel)",
                            "pg_attrdef WHERE adrelid IN (SELECT oid FROM rel)",
                            "pg_index WHERE indrelid IN (SELECT oid FROM rel)",
                            "pg_constraint WHERE conrelid IN (SELECT oid FROM rel) OR contypid >= 16384",
                            "pg_trigger WHERE tgrelid IN (SELECT oid FROM rel)",
                            "pg_rewrite WHERE ev_class IN (SELECT oid FROM rel)",
                            "pg_policy",
                            "pg_inherits",
                            "pg_type WHERE oid >= 16384 AND typrelid = 0 AND typelem = 0",
                            "pg_operator WHERE oid >= 16384",
                            "pg_cast WHERE oid >= 16384",
                            "pg_proc WHERE oid >= 16384")
                    .map(rows -> "(SELECT sum(xmin::text::int8) FROM " + rows + ")")
                    .collect(Collectors.joining(", "))
            + ")";

    /** Each row is its {@link Section}'s name, a relation's id, and that section's values. */
    public static final String LOAD = PREAMBLE
            + Stream.of(Section.values()).map(Section::sql).collect(Collectors.joining("\nUNION ALL "))
            + "\nORDER BY 1, 2, 3";

    private static final int VALUES = 9;

    enum Section {
        RELATION(
                "rel",
                "oid",
                "nspname",
                "relname",
                "relkind",
                "CASE WHEN relkind IN ('v', 'm') THEN pg_get_viewdef(oid) END",
                "(SELECT min(inhparent::int8) FROM pg_inherits WHERE inhrelid = rel.oid)"),
        COLUMN(
                """
                rel JOIN pg_attribute a ON attrelid = rel.oid AND attnum > 0 AND NOT attisdropped
                JOIN pg_type own ON own.oid = atttypid
                LEFT JOIN (domains JOIN pg_type b ON b.oid = domains.base AND b.typtype <> 'd') ON domains.oid = atttypid
                LEFT JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum
                LEFT JOIN pg_collation c ON c.oid = attcollation""",
                "rel.oid",
                "lpad(attnum::text, 4, '0')",
                "attname",
                "format_type(coalesce(b.oid, own.oid), -1)",
                "format_type(coalesce(b.oid, own.oid), coalesce(domains.modifier, atttypmod))",
                "CASE WHEN c.collisdeterministic IS NOT FALSE AND coalesce(b.oid, own.oid) < 16384 THEN coalesce(b.typname, own.typname) END",
                """
                CASE WHEN attidentity <> '' THEN format('nextval(%L::regclass)', pg_get_serial_sequence(rel.oid::regclass::text, attname))
                ELSE coalesce(pg_get_expr(adbin, adrelid), pg_get_expr(own.typdefaultbin, 0)) END""",
                "attidentity",
                "attgenerated",
                """
                (SELECT min(typname::text) FROM pg_type WHERE coalesce(b.oid, own.oid) >= 16384
                  AND typname = coalesce(b.typname, own.typname) HAVING count(*) = 1)"""),
        /** Its columns are those that must be equal, bytewise, for two rows to conflict. */
        UNIQUE(
                "rel JOIN pg_index i ON indrelid = rel.oid AND (indisunique OR indisexclusion)",
                "rel.oid",
                "indexrelid::regclass",
                "indisprimary",
                """
                ARRAY(SELECT indkey[n] FROM generate_series(0, indnkeyatts - 1) n
                    WHERE NOT EXISTS (SELECT FROM pg_collation c WHERE c.oid = indcollation[n] AND NOT collisdeterministic)
                    AND NOT EXISTS (SELECT FROM pg_constraint JOIN pg_operator o ON o.oid = conexclop[n + 1]
                        WHERE conindid = indexrelid AND contype = 'x' AND oprname <> '='))""",
                "NOT indimmediate"),
        FOREIGN_KEY(
                "rel JOIN pg_constraint ON conrelid = rel.oid AND contype = 'f' AND conparentid = 0",
                "rel.oid",
                "conname",
                "confrelid",
                "conkey",
                "confkey",
                "confupdtype",
                "confdeltype"),
        /** Its own, and those of its columns' domains. */
        CHECK("""
                rel, LATERAL (SELECT conname, conbin, conrelid FROM pg_constraint WHERE conrelid = rel.oid AND contype = 'c'
                              UNION ALL
                              SELECT conname, conbin, conrelid FROM pg_attribute JOIN pg_constraint ON contypid = atttypid
                              WHERE attrelid = rel.oid AND atttypid >= 16384 AND contype = 'c') c
                WHERE relkind IN ('r', 'p')""", "rel.oid", "conname", "pg_get_expr(conbin, conrelid)"),
        TRIGGER(
                "rel JOIN pg_trigger ON tgrelid = rel.oid AND NOT tgisinternal JOIN pg_proc p ON p.oid = tgfoid",
                "rel.oid",
                "tgname",
                "proname",
                "CASE WHEN tgtype & 3 = 3 THEN prosrc END"),
        RULE("rel JOIN pg_rewrite ON ev_class = rel.oid AND rulename <> '_RETURN'", "rel.oid", "rulename"),
        POLICY(
                "rel JOIN pg_policy ON polrelid = rel.oid",
                "rel.oid",
                "polname",
                "concat_ws(' ', pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))"),
        /**
         * Operators and casts whose code can be read. One has a symbol if PostgreSQL has no use of its own for that. Otherwise
         * its last value has, one to a line, the names without which a statement can't use it: those of all that has its types,
         * or its symbol if no keyword stands for that. It is empty if any statement might.
         */
        OPERATOR("""
                (SELECT 'operator ' || oprname, oprcode::oid, nullif(oprname, (SELECT min(b.oprname::text) FROM pg_operator b
                   WHERE b.oprname = o.oprname AND b.oid < 16384)), ARRAY[oprleft, oprright],
                   CASE WHEN oprname !~ '[=<>~]' THEN oprname::text END FROM pg_operator o WHERE oid >= 16384
                 UNION ALL
                 SELECT format('cast from %s to %s', castsource::regtype, casttarget::regtype), castfunc, NULL,
                   ARRAY[CASE WHEN castsource >= 16384 THEN castsource ELSE casttarget END], NULL
                 FROM pg_cast WHERE oid >= 16384) o (title, code, symbol, types, sign)
                JOIN pg_proc p ON p.oid = code JOIN pg_language l ON l.oid = prolang
                WHERE symbol IS NOT NULL OR lanname NOT IN ('c', 'internal')""", "0", "title", "proname", "symbol", """
                WITH RECURSIVE bearer (id) AS (
                  SELECT oid FROM pg_type WHERE oid = ANY (types) AND oid >= 16384 AND typtype <> 'd' AND symbol IS NULL
                  UNION SELECT next FROM bearer, LATERAL (
                    SELECT objid FROM pg_depend WHERE refclassid IN ('pg_type'::regclass, 'pg_class'::regclass) AND refobjid = id
                    UNION ALL SELECT unnest(ARRAY[typelem, typrelid]) FROM pg_type WHERE oid = id
                    UNION ALL SELECT reltype FROM pg_class WHERE oid = id) n (next) WHERE next >= 16384)
                SELECT coalesce(string_agg(coalesce((SELECT typname FROM pg_type WHERE oid = id),
                  (SELECT proname FROM pg_proc WHERE oid = id)), chr(10)), sign) FROM bearer"""),
        /** Its code includes the calls and operators in its arguments' defaults, and the names of an aggregate's functions. */
        ROUTINE(
                "pg_proc p JOIN pg_language l ON l.oid = prolang WHERE p.oid >= 16384 OR prokind IN ('a', 'w') OR proretset",
                "0",
                "proname",
                "prokind IN ('a', 'w')",
                """
                CASE WHEN p.oid >= 16384 THEN concat_ws(chr(10),
                  CASE WHEN lanname NOT IN ('c', 'internal') THEN coalesce(pg_get_function_sqlbody(p.oid), prosrc) END,
                  regexp_replace(pg_get_expr(proargdefaults, 0), $$("[^"]*"[(])|'[^']*'|::[^ ,()]+|\\m\\w+\\M(?![(])$$, $$\\1$$, 'g'),
                  (SELECT string_agg(quote_ident(part.proname), ' ') FROM pg_aggregate JOIN pg_proc part ON part.oid
                    IN (aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn) WHERE aggfnoid = p.oid)) END""",
                "p.oid >= 16384 AND provolatile = 'v'",
                "proretset");

        private final String sql;

        Section(String from, String relation, String... values) {
            StringBuilder columns = new StringBuilder();
            for (int index = 0; index < VALUES; index++) {
                String value = index < values.length ? values[index] : "NULL";
                columns.append(", coalesce((").append(value).append(")::text, '') COLLATE \"C\"");
            }
            sql = "SELECT '%s', %s::int8%s FROM %s".formatted(name(), relation, columns, from);
        }

        String sql() {
            return sql;
        }
    }

    private CatalogSql() {}
}
