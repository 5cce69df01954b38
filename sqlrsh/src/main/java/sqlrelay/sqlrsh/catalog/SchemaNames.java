package sqlrelay.sqlrsh.catalog;

import static sqlrelay.sqlrsh.catalog.Catalog.text;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.client.ListKind;
import sqlrelay.client.RelayConnection;

/**
 * The names that completion offers.
 *
 * @param columns by their table's schema and name
 * @param upperCase whether the database takes an unquoted name for its upper case
 */
public record SchemaNames(
        List<Table> tables, Map<List<String>, List<String>> columns, String currentSchema, boolean upperCase) {
    public static final SchemaNames NONE = new SchemaNames(List.of(), Map.of(), "", false);

    public static SchemaNames read(RelayConnection connection) {
        Catalog catalog = new Catalog(connection);
        List<Table> tables = catalog.tables();
        Map<List<String>, List<String>> columns = new HashMap<>();
        catalog.forEach(
                ListKind.COLUMNS,
                null,
                row -> columns.computeIfAbsent(List.of(text(row, 1), text(row, 2)), any -> new ArrayList<>())
                        .add(text(row, 3)));
        boolean hasSchemas = tables.stream().anyMatch(table -> !table.schema().isEmpty());
        return new SchemaNames(
                tables,
                columns,
                hasSchemas ? connection.getCurrentSchema() : "",
                List.of("firebird", "h2", "oracle", "db2").contains(connection.identify()));
    }

    public List<String> columnsOf(Table table) {
        return columns.getOrDefault(List.of(table.schema(), table.name()), List.of());
    }

    /** Whether SQL can name it without its schema. */
    public boolean isVisible(Table table) {
        return table.schema().isEmpty()
                || table.schema().equals(currentSchema)
                || table.schema().equals("pg_catalog");
    }
}
