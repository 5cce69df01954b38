package sqlrelay.daemons.classify.mysql;

/** What is asked of the server to read its catalog, in the order of asking. */
enum CatalogQuery {
    /** MariaDB then passes over a table that DDL holds, with a warning. MySQL's catalog takes no such locks. */
    PATIENCE("set session lock_wait_timeout = 0"),
    VERSION("select version()"),
    GRANTS("show grants"),
    /** Opens no table, so it misses none. */
    NAMES("select table_schema, table_name from information_schema.tables"),
    TRIGGERS("""
            select event_object_schema, event_object_table, event_manipulation, trigger_name, action_statement, sql_mode
            from information_schema.triggers where %s""", "event_object_schema"),
    /** Unlike referential_constraints, this view shows a key to a login that may only read its table. */
    FOREIGN_KEYS("""
            select distinct table_schema, table_name, referenced_table_schema, referenced_table_name
            from information_schema.key_column_usage where %s and referenced_table_name is not null""", "table_schema"),
    /** And those of type TIME. */
    VIRTUAL_COLUMNS("""
            select table_schema, table_name, generation_expression, data_type from information_schema.columns
            where %s and (extra rlike 'VIRTUAL' or data_type = 'time')""", "table_schema"),
    TABLES(
            "select table_schema, table_name, table_type, engine from information_schema.tables where %s",
            "table_schema"),
    VIEWS("select table_schema, table_name, view_definition from information_schema.views where %s", "table_schema"),
    ROUTINES("""
            select routine_schema, routine_name, routine_type, routine_definition, sql_mode
            from information_schema.routines"""),
    PARAMETERS("""
            select specific_schema, specific_name, routine_type, parameter_name, data_type
            from information_schema.parameters where %s""", "specific_schema"),
    /** Asked only if there is a sequence. */
    SEQUENCE_DEFAULTS("""
            select table_schema, table_name from information_schema.columns
            where %s and column_default rlike '(next|last|set)val[(]'""", "table_schema"),
    /** Asked only if the login may. */
    LOADABLE_FUNCTIONS("select name from mysql.func");

    final String sql;

    CatalogQuery(String sql) {
        this.sql = sql;
    }

    CatalogQuery(String form, String databaseColumn) {
        this(form.formatted(databaseColumn + " not in ('" + String.join("', '", MyCatalog.SYSTEM_DATABASES) + "')"));
    }

    /** Whether its answer lacks the rows of a table that DDL holds, with only a warning to say so. */
    boolean losesHeldTables() {
        return this == TRIGGERS || this == FOREIGN_KEYS || this == VIRTUAL_COLUMNS;
    }
}
