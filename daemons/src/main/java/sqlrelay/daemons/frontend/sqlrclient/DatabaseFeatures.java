package sqlrelay.daemons.frontend.sqlrclient;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.client.protocol.Features;
import sqlrelay.daemons.database.Database;

/** The answer to DB_FEATURES. A feature that the relay can't vouch for is left empty. */
final class DatabaseFeatures {
    private static final List<String> SUPPORTED = List.of("""
            is_catalog_at_start null_plus_non_null_is_null supports_column_aliasing supports_correlated_subqueries
            supports_expressions_in_order_by supports_like_escape_clause supports_multiple_result_sets
            supports_multiple_transactions supports_named_parameters supports_non_nullable_columns
            supports_order_by_unrelated supports_savepoints supports_transactions""".split("\\s"));

    private static final List<String> UNSUPPORTED = List.of("""
            all_procedures_are_callable all_tables_are_selectable auto_commit_failure_closes_all_result_sets
            does_max_row_size_include_blobs generated_key_always_returned locators_update_copy need_long_data_length
            supports_convert supports_describe_parameter""".split("\\s"));

    private static final List<String> NAME_LENGTHS = List.of("""
            max_catalog_name_length max_column_name_length max_cursor_name_length max_identifier_length
            max_procedure_name_length max_schema_name_length max_table_name_length max_user_name_length""".split("\\s"));

    private DatabaseFeatures() {}

    static void write(ByteBuf out, Profile profile) {
        Map<String, String> features = of(profile);
        out.writeShort(Features.NAMES.size());
        for (String name : Features.NAMES) {
            // To the drivers that ask, a limit of 0 is none or unknown.
            Wire.s16(out, features.getOrDefault(name, name.startsWith("max_") ? "0" : ""));
        }
    }

    private static Map<String, String> of(Profile profile) {
        Database database = profile.database();
        Map<String, String> features = new HashMap<>();
        SUPPORTED.forEach(name -> features.put(name, "true"));
        UNSUPPORTED.forEach(name -> features.put(name, "false"));
        NAME_LENGTHS.forEach(name -> features.put(name, Integer.toString(nameLength(database))));
        features.put("aggregate_functions", "ALL,AVG,COUNT,DISTINCT,MAX,MIN,SUM");
        features.put("catalog_separator", database == Database.INFORMIX ? ":" : ".");
        features.put("catalog_term", "database");
        features.put("schema_term", "schema");
        features.put("table_term", "table");
        features.put("procedure_term", database == Database.POSTGRESQL ? "function" : "procedure");
        features.put("identifier_quote_string", database == Database.MYSQL ? "`" : "\"");
        features.put(
                "identifier_case_storage",
                switch (profile.fold("Aa")) {
                    case "aa" -> "LOWER";
                    case "AA" -> "UPPER";
                    default -> "MIXED";
                });
        features.put("search_string_escape", "\\");
        features.put("result_set_types", "FORWARD_ONLY");
        features.put("union_clauses", "UNION,UNION_ALL");
        features.put("supports_select_for_update", Boolean.toString(database != Database.SQLITE));
        features.put("max_statements", Integer.toString(profile.maxCursors()));
        features.put("max_statement_length", Integer.toString(profile.limits().sql()));
        return features;
    }

    private static int nameLength(Database database) {
        return switch (database) {
            case POSTGRESQL -> 63;
            case MYSQL -> 64;
            case SQL_SERVER, DB2, INFORMIX -> 128;
            case SQLITE, FIREBIRD, H2, ORACLE, SYBASE, OTHER -> 0;
        };
    }
}
