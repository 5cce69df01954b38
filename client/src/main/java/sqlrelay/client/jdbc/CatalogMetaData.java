package sqlrelay.client.jdbc;

import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** {@link DatabaseMetaData}: the methods that ask the relay. {@link Capabilities} answers the rest. */
final class CatalogMetaData extends ByName {
    /** The lists that the relay has no counterpart of are empty, with these columns. */
    private static final Map<String, String> EMPTY_LISTS = Map.ofEntries(
            Map.entry("getUDTs", "TYPE_CAT TYPE_SCHEM TYPE_NAME CLASS_NAME DATA_TYPE REMARKS BASE_TYPE"),
            Map.entry("getSuperTypes", "TYPE_CAT TYPE_SCHEM TYPE_NAME SUPERTYPE_CAT SUPERTYPE_SCHEM SUPERTYPE_NAME"),
            Map.entry("getSuperTables", "TABLE_CAT TABLE_SCHEM TABLE_NAME SUPERTABLE_NAME"),
            Map.entry("getAttributes", "TYPE_CAT TYPE_SCHEM TYPE_NAME ATTR_NAME DATA_TYPE ATTR_TYPE_NAME"),
            Map.entry("getTablePrivileges", "TABLE_CAT TABLE_SCHEM TABLE_NAME GRANTOR GRANTEE PRIVILEGE IS_GRANTABLE"),
            Map.entry(
                    "getColumnPrivileges",
                    "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME GRANTOR GRANTEE PRIVILEGE IS_GRANTABLE"),
            Map.entry("getFunctions", "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE SPECIFIC_NAME"),
            Map.entry(
                    "getFunctionColumns",
                    "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME COLUMN_NAME COLUMN_TYPE DATA_TYPE"),
            Map.entry("getPseudoColumns", "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE COLUMN_SIZE"),
            Map.entry(
                    "getVersionColumns",
                    "SCOPE COLUMN_NAME DATA_TYPE TYPE_NAME COLUMN_SIZE BUFFER_LENGTH DECIMAL_DIGITS PSEUDO_COLUMN"),
            Map.entry(
                    "getBestRowIdentifier",
                    "SCOPE COLUMN_NAME DATA_TYPE TYPE_NAME COLUMN_SIZE BUFFER_LENGTH DECIMAL_DIGITS PSEUDO_COLUMN"),
            Map.entry("getClientInfoProperties", "NAME MAX_LEN DEFAULT_VALUE DESCRIPTION"));

    private static final int PARENT_SCHEMA = 1;
    private static final int PARENT_TABLE = 2;
    private static final int NON_UNIQUE = 3;

    private final JdbcConnection connection;

    private CatalogMetaData(JdbcConnection connection) {
        this.connection = connection;
    }

    static DatabaseMetaData of(JdbcConnection connection) {
        return new CatalogMetaData(connection).as(DatabaseMetaData.class);
    }

    @Override
    Object answer(Method method, @Nullable Object[] arguments) throws SQLException {
        String name = method.getName();
        return switch (name) {
            case "getConnection" -> connection;
            case "getURL" -> connection.url;
            case "getUserName" -> connection.relay.settings().getUser();
            case "isReadOnly" -> connection.isReadOnly();
            case "getDatabaseProductVersion" -> version();
            case "getDatabaseMajorVersion" -> Product.versionPart(version(), 0);
            case "getDatabaseMinorVersion" -> Product.versionPart(version(), 1);
            case "getDefaultTransactionIsolation" ->
                Isolation.code(connection.ask(RelayConnection::getDefaultIsolationLevel));
            case "getCatalogs" -> list(ListKind.CATALOGS, arguments);
            case "getSchemas" -> list(ListKind.SCHEMAS, arguments);
            case "getTableTypes" -> list(ListKind.TABLE_TYPES, arguments);
            case "getTables" -> list(ListKind.TABLES, arguments);
            case "getColumns" -> list(ListKind.COLUMNS, arguments);
            case "getPrimaryKeys" -> list(ListKind.PRIMARY_KEYS, arguments);
            case "getImportedKeys" -> list(ListKind.IMPORTED_KEYS, arguments);
            case "getExportedKeys" -> list(ListKind.EXPORTED_KEYS, arguments);
            case "getProcedures" -> list(ListKind.PROCEDURES, arguments);
            case "getProcedureColumns" -> list(ListKind.PROCEDURE_COLUMNS, arguments);
            case "getTypeInfo" -> list(ListKind.TYPE_INFO, arguments);
            case "getIndexInfo" ->
                list(
                        ListKind.INDEX_INFO,
                        arguments,
                        row -> Boolean.FALSE.equals(arguments[3]) || !row.getBoolean(NON_UNIQUE));
            case "getCrossReference" ->
                list(
                        ListKind.IMPORTED_KEYS,
                        Arrays.copyOfRange(arguments, 3, 6),
                        row -> matches(row, PARENT_SCHEMA, arguments[1]) && matches(row, PARENT_TABLE, arguments[2]));
            default ->
                EMPTY_LISTS.containsKey(name)
                        ? empty(EMPTY_LISTS.get(name))
                        : Capabilities.of(method, arguments, connection.target.product());
        };
    }

    private String version() throws SQLException {
        return connection.ask(RelayConnection::dbVersion);
    }

    private ResultSet list(ListKind kind, @Nullable Object[] arguments) throws SQLException {
        return list(kind, arguments, row -> true);
    }

    /** Every method's arguments start with some of: catalog, schema, object, and a member or the table types. */
    private ResultSet list(ListKind kind, @Nullable Object[] arguments, Predicate<Row> wanted) throws SQLException {
        @Nullable Object[] given = Arrays.copyOf(arguments, 4);
        List<String> tableTypes = given[3] instanceof String[] types ? List.of(types) : List.of();
        String member = given[3] instanceof String pattern ? pattern : null;
        return connection.ask(relay -> {
            try (RelayCursor cursor = relay.cursor()) {
                RelayResult result = cursor.lists()
                        .list(kind, (String) given[0], (String) given[1], (String) given[2], member, tableTypes);
                return new HeldResultSet(
                        null,
                        result.columns(),
                        HeldResultSet.rowsOf(result, 0).stream().filter(wanted).toList());
            }
        });
    }

    private static boolean matches(Row row, int column, @Nullable Object name) {
        return name == null || row.isNull(column) || name.equals(row.getString(column));
    }

    private static ResultSet empty(String columnNames) {
        List<Column> columns = Stream.of(columnNames.split(" ", -1))
                .map(name -> Column.of(name, ValueType.VARCHAR))
                .toList();
        return new HeldResultSet(null, columns, List.of());
    }
}
