package sqlrelay.daemons.backend.jdbc.engine;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;

/**
 * Which statements are sure to leave nothing on a connection. Every other statement pins it to its client.
 *
 * @param verbs the first word, or two, of the statements that may be harmless
 * @param statefulWords words that show otherwise, in the forms of {@link SqlText#words}
 * @param catalog queries for the name and the source of each object that runs code when it is used; a null source is
 *     taken to leave state
 * @param writeCatalog the same for code that runs only on a write, by the name of the table
 */
public record Sharing(Set<String> verbs, Set<String> statefulWords, List<String> catalog, List<String> writeCatalog) {
    /** As a name in the catalog: every statement. */
    static final String EVERYTHING = "*";

    private static final String COMMON_VERBS =
            "select with values insert update delete create alter drop savepoint release rollback commit ";

    /** The pragmas that only report, whatever their argument. */
    private static final Set<String> REPORTS = words("""
            table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list foreign_key_check
            integrity_check quick_check database_list function_list compile_options user_version application_id""");

    private static final Sharing SQLITE = new Sharing(
            words(COMMON_VERBS + "replace begin end explain analyze reindex vacuum pragma"),
            words("temp. 'temp'."),
            List.of(),
            List.of());

    private static final Sharing H2 = new Sharing(
            words(COMMON_VERBS + "table merge truncate comment explain show call grant revoke analyze"),
            words("@ ` // rand( random( nextval( currval("),
            List.of(
                    "select routine_name, null from information_schema.routines",
                    "select sequence_name, null from information_schema.sequences",
                    "select synonym_name, null from information_schema.synonyms",
                    "select event_object_table, null from information_schema.triggers where event_manipulation = 'SELECT'",
                    "select table_name, view_definition from information_schema.views"
                            + " where table_schema <> 'INFORMATION_SCHEMA'"),
            List.of(
                    "select '*', null from information_schema.triggers",
                    "select '*', check_clause from information_schema.check_constraints",
                    "select '*', domain_default from information_schema.domains where domain_default is not null",
                    // The compatibility modes have functions that return the connection's last id.
                    "select '*', null from information_schema.settings"
                            + " where setting_name = 'MODE' and upper(setting_value) not in ('REGULAR', 'STRICT')",
                    "select table_name, concat_ws(' ', column_default, generation_expression, column_on_update)"
                            + " from information_schema.columns where table_schema <> 'INFORMATION_SCHEMA'"));

    private static final Sharing FIREBIRD = new Sharing(
            words(COMMON_VERBS + "merge execute recreate comment grant revoke set_transaction"),
            words("rdb$set_context( statement"),
            List.of("""
                    select rdb$relation_name, rdb$view_source from rdb$relations
                      where rdb$relation_type in (1, 4) and rdb$system_flag = 0
                    union all select rdb$procedure_name, rdb$procedure_source from rdb$procedures where rdb$package_name is null
                    union all select rdb$function_name, rdb$function_source from rdb$functions where rdb$package_name is null
                    union all select rdb$package_name, rdb$package_body_source from rdb$packages
                    union all select rdb$relation_name, rdb$computed_source
                      from rdb$relation_fields r join rdb$fields f on f.rdb$field_name = r.rdb$field_source
                      where rdb$computed_source is not null
                    union all select '*', rdb$trigger_source from rdb$triggers
                      where rdb$relation_name is null and rdb$trigger_type not in (8192, 8193)"""),
            List.of(
                    """
                    select rdb$relation_name, rdb$trigger_source from rdb$triggers
                      where rdb$system_flag in (0, 3) and rdb$relation_name is not null
                    union all select '*', rdb$validation_source from rdb$fields where rdb$validation_source is not null""",
                    // A write to a parent table may cascade to its child, and so fire the child's triggers.
                    """
                    select parent.rdb$relation_name, '"' || trim(child.rdb$relation_name) || '"' from rdb$ref_constraints r
                      join rdb$relation_constraints child on child.rdb$constraint_name = r.rdb$constraint_name
                      join rdb$relation_constraints parent on parent.rdb$constraint_name = r.rdb$const_name_uq"""));

    // On the databases below, only plain reads share.
    private static final Set<String> READS = words("select with");
    private static final String WRITES = "insert update delete merge nextval currval prevval next previous ";

    private static final Sharing ORACLE =
            new Sharing(READS, words(WRITES + "function procedure @"), List.of("""
            select object_name, null from all_objects where object_type in ('PACKAGE', 'FUNCTION') or temporary = 'Y'
              or (object_type in ('VIEW', 'SYNONYM', 'TYPE') and oracle_maintained = 'N')"""), List.of());

    private static final Sharing DB2 = new Sharing(READS, words(WRITES), List.of("""
            select routinename, cast(null as char) from syscat.routines where routineschema not like 'SYS%'
            union all select tabname, cast(null as char) from syscat.tables where type in ('V', 'A', 'G')"""), List.of());

    // A batch needs no semicolons, so any of these may start a second statement. Functions have no side effects.
    private static final Sharing TRANSACT_SQL = new Sharing(
            READS,
            words(WRITES + "set use exec execute declare open into create alter dbcc begin setuser revert #"),
            List.of(),
            List.of());

    private static final Sharing NOTHING = new Sharing(Set.of(), Set.of(), List.of(), List.of());

    public static Sharing of(Database database) {
        return switch (database) {
            case SQLITE -> SQLITE;
            case H2 -> H2;
            case FIREBIRD -> FIREBIRD;
            case ORACLE -> ORACLE;
            case DB2 -> DB2;
            case SQL_SERVER, SYBASE -> TRANSACT_SQL;
            case POSTGRESQL, MYSQL, INFORMIX, OTHER -> NOTHING;
        };
    }

    /** Why the statement might leave state, in words for an operator; or empty. */
    public String reasonToPin(SqlText sql, Supplier<RiskyNames> risky) {
        if (!verbs.contains(sql.verb()) && !verbs.contains(sql.verb() + "_" + sql.word(1))) {
            return sql.command().isEmpty() ? "an unknown statement" : sql.command();
        }
        if (sql.command().equals("ALTER SESSION")
                || (sql.mentions("release") && sql.verb().matches("commit|rollback"))) {
            return sql.command();
        }
        if (sql.verb().equals("create")
                && Stream.of(1, 2, 3).map(sql::word).anyMatch(word -> word.matches("temp|temporary"))) {
            return "a temporary object";
        }
        if (sql.head().contains("pragma") && sql.verb().matches("pragma|explain") && !isReport(sql)) {
            return "PRAGMA";
        }
        // SET TRANSACTION must come first in its transaction, so the catalog is not read for it.
        return RiskyNames.firstIn(sql, statefulWords)
                .or(() -> sql.verb().equals("set")
                        ? Optional.empty()
                        : risky.get().usedBy(sql))
                .map(word -> word.equals(EVERYTHING) ? "code in the database" : "a use of " + word.replace("(", "()"))
                .orElse("");
    }

    private static boolean isReport(SqlText pragma) {
        String name = pragma.word(pragma.word(2).equals(".") ? 3 : 1);
        return pragma.verb().equals("pragma") && (REPORTS.contains(name) || !pragma.mentions("=", "("));
    }

    static Set<String> words(String list) {
        return Set.copyOf(List.of(list.strip().split("\\s+")));
    }
}
