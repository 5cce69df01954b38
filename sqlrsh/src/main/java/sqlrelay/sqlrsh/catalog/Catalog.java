package sqlrelay.sqlrsh.catalog;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.sqlrsh.tool.TableName;

/** What the current database holds, read from the relay's lists, whose columns are those of JDBC's metadata. */
public final class Catalog {
    private final RelayConnection connection;

    /** MySQL's lists would otherwise cover every database on the server. */
    private final @Nullable String scope;

    public Catalog(RelayConnection connection) {
        this.connection = connection;
        this.scope = connection.lexicalRules().family() == Family.MYSQL ? connection.getCurrentDatabase() : null;
    }

    public List<String> databases() {
        return list(ListKind.CATALOGS, null, row -> text(row, 0));
    }

    public List<String> schemas() {
        return list(ListKind.SCHEMAS, null, row -> text(row, 0));
    }

    public List<Table> tables() {
        List<Table> tables = list(
                ListKind.TABLES,
                null,
                row -> object(row, text(row, 3).toLowerCase(Locale.ROOT).replace("base ", ""), text(row, 4)));
        tables.removeIf(table -> table.kind().contains("index") || table.kind().isEmpty());
        tables.sort(Comparator.comparing(Table::schema).thenComparing(Table::name));
        return tables;
    }

    public List<Table> procedures() {
        return list(
                ListKind.PROCEDURES,
                null,
                row -> object(row, text(row, 7).equals("2") ? "function" : "procedure", text(row, 6)));
    }

    /** The tables that a name may stand for: just one, unless it is in several schemas and none is the current. */
    public List<Table> resolve(TableName name, List<Table> tables) {
        String schema = name.schema();
        List<Table> found = tables.stream()
                .filter(table -> table.name().equalsIgnoreCase(name.table()))
                .filter(table -> schema == null || table.qualifier().equalsIgnoreCase(schema))
                .toList();
        found = prefer(found, table -> table.name().equals(name.table()));
        found = prefer(found, table -> table.kind().contains("temporary"));
        return found.size() < 2 ? found : prefer(found, table -> table.schema().equals(connection.getCurrentSchema()));
    }

    /** Gives each row of a list about one table, or for null about all. */
    void forEach(ListKind kind, @Nullable Table table, Consumer<Row> action) {
        String schema = table == null || table.schema().isEmpty() ? null : table.schema();
        // Here the name is a pattern, in which a backslash would escape.
        String name =
                table == null ? null : kind == ListKind.COLUMNS ? table.name().replace('\\', '_') : table.name();
        try (RelayCursor cursor = connection.cursor()) {
            RelayResult result = cursor.lists().list(kind, scope, schema, name, null, List.of());
            while (result.next()) {
                action.accept(result.row());
            }
        }
    }

    <T> List<T> list(ListKind kind, @Nullable Table table, Function<Row, T> read) {
        List<T> items = new ArrayList<>();
        forEach(kind, table, row -> items.add(read.apply(row)));
        return items;
    }

    /** Empty for NULL, and for a column that the driver leaves out. */
    static String text(Row row, int column) {
        return column < row.size() ? Objects.toString(row.getString(column), "") : "";
    }

    private static Table object(Row row, String kind, String comment) {
        return new Table(text(row, 0), text(row, 1), text(row, 2), kind, comment);
    }

    private static List<Table> prefer(List<Table> tables, Predicate<Table> better) {
        List<Table> best = tables.stream().filter(better).toList();
        return best.isEmpty() ? tables : best;
    }
}
