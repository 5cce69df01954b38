package sqlrelay.client.protocol;

import java.util.List;

/** What {@link Command#DB_FEATURES} reports. */
public final class Features {
    /** In the order of the reply, which carries no names. */
    public static final List<String> NAMES = List.of("""
            aggregate_functions all_procedures_are_callable all_tables_are_selectable alter_domain_clauses
            alter_table_operations ansi92_sql_levels auto_commit_failure_closes_all_result_sets batch_operations
            batch_row_counts catalog_separator catalog_term catalog_usage collation_seq create_assertion_clauses
            create_character_set_clauses create_collation_clauses create_domain_clauses create_schema_clauses
            create_table_clauses create_translation_clauses create_view_clauses data_definition_transaction_behavior
            ddl_index_operations default_result_set_holdability deletes_are_detected does_max_row_size_include_blobs
            drop_assertion_clauses drop_character_set_clauses drop_collation_clauses drop_domain_clauses
            drop_schema_clauses drop_table_clauses drop_translation_clauses drop_view_clauses extra_name_characters
            foreign_key_delete_rules foreign_key_update_rules forward_only_cursor_attributes
            generated_key_always_returned grant_clauses group_by_clauses identifier_case_storage
            identifier_quote_string index_keywords info_schema_views inserts_are_detected insert_operations
            isolation_levels is_catalog_at_start local_file_usage locators_update_copy lock_types
            max_binary_literal_length max_catalog_name_length max_char_literal_length max_columns_in_group_by
            max_columns_in_index max_columns_in_order_by max_columns_in_select max_columns_in_table
            max_column_name_length max_connections max_cursor_name_length max_identifier_length max_index_length
            max_procedure_name_length max_row_size max_schema_name_length max_statements max_statement_length
            max_tables_in_select max_table_name_length max_user_name_length need_long_data_length
            null_plus_non_null_is_null null_sort_order numeric_functions open_cursors_across open_statements_across
            others_deletes_are_visible others_inserts_are_visible others_updates_are_visible outer_joins
            own_deletes_are_visible own_inserts_are_visible own_updates_are_visible predicates procedure_term
            quoted_identifier_case_storage relational_join_operators result_set_concurrencies
            result_set_holdabilities result_set_types revoke_clauses row_id_lifetime
            row_value_constructor_expressions schema_term schema_usage scroll_concurrencies search_string_escape
            sql_grammar_levels sql_keywords sql_state_type static_cursor_attributes stored_programs string_functions
            subquery_usage supports_batch_updates supports_column_aliasing supports_convert
            supports_correlated_subqueries supports_describe_parameter supports_expressions_in_order_by
            supports_get_generated_keys supports_integrity_enhancement_facility supports_like_escape_clause
            supports_multiple_result_sets supports_multiple_transactions supports_named_parameters
            supports_non_nullable_columns supports_order_by_unrelated supports_savepoints supports_select_for_update
            supports_transactions system_functions table_correlation_names table_term time_date_add_intervals
            time_date_diff_intervals time_date_functions time_date_literals transaction_ddl_dml union_clauses
            updates_are_detected value_expressions where_current_of_operations""".split("\\s"));

    private Features() {}
}
