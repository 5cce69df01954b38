package sqlrelay.daemons.frontend.sqlrclient;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sqlrelay.client.protocol.Features;
import sqlrelay.daemons.database.Database;

/** The answer to DB_FEATURES. A feature that the database lacks, or that the relay can't vouch for, is empty. */
final class DatabaseFeatures {
    /** What every database has, and what follows from how the relay keeps results. */
    private static final Map<String, String> COMMON = table("""
            aggregate_functions=ALL,AVG,COUNT,DISTINCT,MAX,MIN,SUM all_procedures_are_callable=false
            all_tables_are_selectable=false alter_table_operations=ADD_COLUMN,DROP_COLUMN ansi92_sql_levels=ENTRY_LEVEL
            auto_commit_failure_closes_all_result_sets=false catalog_separator=. catalog_term=database
            create_table_clauses=CREATE_TABLE,TABLE_CONSTRAINT,CONSTRAINT_NAME_DEFINITION,COLUMN_CONSTRAINT,COLUMN_DEFAULT
            create_view_clauses=CREATE_VIEW ddl_index_operations=CREATE_INDEX,DROP_INDEX
            default_result_set_holdability=HOLD_CURSORS_OVER_COMMIT does_max_row_size_include_blobs=false
            drop_table_clauses=DROP_TABLE drop_view_clauses=DROP_VIEW
            forward_only_cursor_attributes=NEXT,READ_ONLY_CONCURRENCY generated_key_always_returned=false
            group_by_clauses=BASIC,BEYOND_SELECT,UNRELATED identifier_quote_string=" index_keywords=ASC,DESC
            insert_operations=INSERT_LITERALS,INSERT_SEARCHED is_catalog_at_start=true locators_update_copy=false
            need_long_data_length=false null_plus_non_null_is_null=true open_cursors_across=COMMIT,ROLLBACK
            open_statements_across=COMMIT,ROLLBACK outer_joins=BASIC,LIMITED
            predicates=BETWEEN,COMPARISON,EXISTS,IN,ISNOTNULL,ISNULL,LIKE procedure_term=procedure
            relational_join_operators=INNER_JOIN,LEFT_OUTER_JOIN,RIGHT_OUTER_JOIN
            result_set_concurrencies=FORWARD_ONLY/READ_ONLY,SCROLL_INSENSITIVE/READ_ONLY
            result_set_holdabilities=HOLD_CURSORS_OVER_COMMIT result_set_types=FORWARD_ONLY,SCROLL_INSENSITIVE
            row_id_lifetime=ROWID_UNSUPPORTED row_value_constructor_expressions=VALUE_EXPRESSION,NULL schema_term=schema
            scroll_concurrencies=READ_ONLY search_string_escape=\\ sql_grammar_levels=MINIMUM sql_state_type=2
            static_cursor_attributes=NEXT,ABSOLUTE,RELATIVE,READ_ONLY_CONCURRENCY stored_programs=FUNCTIONS,PROCEDURES
            subquery_usage=COMPARISONS,EXISTS,INS,QUANTIFIEDS supports_batch_updates=true supports_column_aliasing=true
            supports_convert=false supports_correlated_subqueries=true supports_describe_parameter=false
            supports_expressions_in_order_by=true supports_get_generated_keys=false
            supports_integrity_enhancement_facility=true supports_like_escape_clause=true
            supports_multiple_result_sets=true supports_multiple_transactions=true supports_named_parameters=true
            supports_non_nullable_columns=true supports_order_by_unrelated=true supports_savepoints=true
            supports_select_for_update=true supports_transactions=true table_correlation_names=BASIC table_term=table
            union_clauses=UNION,UNION_ALL value_expressions=CASE,CAST,COALESCE,NULLIF""");

    private static final String FULL_JOINS_AND_KEY_RULES = """
            outer_joins=BASIC,FULL,LIMITED
            relational_join_operators=CROSS_JOIN,FULL_OUTER_JOIN,INNER_JOIN,LEFT_OUTER_JOIN,NATURAL_JOIN,RIGHT_OUTER_JOIN
            foreign_key_delete_rules=CASCADE,NO_ACTION,SET_DEFAULT,SET_NULL
            foreign_key_update_rules=CASCADE,NO_ACTION,SET_DEFAULT,SET_NULL
            """;

    private static final String SCHEMAS = """
            schema_usage=DATA_MANIPULATION,INDEX_DEFINITIONS,PRIVILEGE_DEFINITIONS,PROCEDURE_CALLS,TABLE_DEFINITIONS
            """;

    private static final String FOUR_LEVELS =
            "isolation_levels=READ_UNCOMMITTED,READ_COMMITTED,REPEATABLE_READ,SERIALIZABLE ";

    private static final String DDL_COMMITS = "data_definition_transaction_behavior=CAUSES_COMMIT ";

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
        Map<String, String> features = new HashMap<>(COMMON);
        features.putAll(table(particular(profile.database())));
        NAME_LENGTHS.forEach(name -> features.put(name, features.getOrDefault("max_identifier_length", "0")));
        features.put(
                "identifier_case_storage",
                switch (profile.fold("Aa")) {
                    case "aa" -> "LOWER";
                    case "AA" -> "UPPER";
                    default -> "MIXED";
                });
        features.put("quoted_identifier_case_storage", profile.fold("Aa").equals("Aa") ? "MIXED" : "SENSITIVE");
        features.put("max_statements", Integer.toString(profile.maxCursors()));
        features.put("max_statement_length", Integer.toString(profile.limits().sql()));
        return features;
    }

    private static String particular(Database database) {
        return switch (database) {
            case POSTGRESQL -> FULL_JOINS_AND_KEY_RULES + SCHEMAS + FOUR_LEVELS + """
                    max_identifier_length=63 max_columns_in_index=32 max_columns_in_table=1600 null_sort_order=HIGH
                    procedure_term=function transaction_ddl_dml=DDL_AND_DML
                    create_schema_clauses=CREATE_SCHEMA,AUTHORIZATION drop_schema_clauses=DROP_SCHEMA,CASCADE,RESTRICT
                    drop_table_clauses=DROP_TABLE,CASCADE,RESTRICT drop_view_clauses=DROP_VIEW,CASCADE,RESTRICT""";
            case MYSQL ->
                FOUR_LEVELS + DDL_COMMITS + "max_identifier_length=64 identifier_quote_string=` null_sort_order=LOW";
            case SQLITE -> FULL_JOINS_AND_KEY_RULES + """
                    isolation_levels=READ_UNCOMMITTED,SERIALIZABLE max_columns_in_table=2000 null_sort_order=LOW
                    stored_programs= subquery_usage=COMPARISONS,EXISTS,INS supports_select_for_update=false
                    transaction_ddl_dml=DDL_AND_DML""";
            case FIREBIRD ->
                FULL_JOINS_AND_KEY_RULES
                        + "isolation_levels=READ_COMMITTED max_columns_in_index=16 null_sort_order=LOW";
            case H2 -> SCHEMAS + FOUR_LEVELS + DDL_COMMITS + "max_identifier_length=256 null_sort_order=LOW";
            case ORACLE -> SCHEMAS + DDL_COMMITS + "isolation_levels=READ_COMMITTED,SERIALIZABLE null_sort_order=HIGH";
            case SQL_SERVER ->
                SCHEMAS + FOUR_LEVELS + "max_identifier_length=128 null_sort_order=LOW transaction_ddl_dml=DDL_AND_DML";
            case SYBASE -> SCHEMAS + FOUR_LEVELS + "null_sort_order=LOW";
            case DB2 ->
                SCHEMAS + FOUR_LEVELS
                        + "max_identifier_length=128 null_sort_order=HIGH transaction_ddl_dml=DDL_AND_DML";
            case INFORMIX ->
                SCHEMAS + FOUR_LEVELS + "max_identifier_length=128 catalog_separator=: null_sort_order=LOW";
            case OTHER -> "stored_programs=";
        };
    }

    private static Map<String, String> table(String pairs) {
        return Stream.of(pairs.strip().split("\\s+"))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }
}
