package sqlrelay.daemons.endpoints.plan;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import sqlrelay.client.ListKind;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.session.AllRows;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;

/** Reads a table's shape from the session's listings, whose columns are those of JDBC's metadata. */
record ShapeLoader(Session session, Database database) {
    /** A name that is not found as written is tried in the case that the database may have folded it to. */
    CompletableFuture<Shape> load(TableView.Name written) {
        boolean hasSchemas = database != Database.SQLITE && database != Database.FIREBIRD;
        String schema = hasSchemas ? written.database() : "";
        List<TableView.Name> spellings = Stream.of(
                        new TableView.Name(schema, written.table()),
                        new TableView.Name(
                                schema.toLowerCase(Locale.ROOT), written.table().toLowerCase(Locale.ROOT)),
                        new TableView.Name(
                                schema.toUpperCase(Locale.ROOT), written.table().toUpperCase(Locale.ROOT)))
                .distinct()
                .toList();
        CompletableFuture<String> current = hasSchemas && schema.isEmpty() && database != Database.MYSQL
                ? session.get(SessionProperty.SCHEMA)
                : completedFuture("");
        return current.thenCompose(home -> first(spellings, home));
    }

    CompletableFuture<Boolean> hasSameFields(Shape shape) {
        return list(ListKind.COLUMNS, shape.listed().database(), shape.listed().table())
                .thenApply(columns -> fields(columns, shape.primaryKey()).equals(shape.fields()));
    }

    private CompletableFuture<Shape> first(List<TableView.Name> spellings, String home) {
        if (spellings.isEmpty()) {
            return completedFuture(new Shape(new TableView.Name("", ""), "", List.of(), List.of(), List.of()));
        }
        TableView.Name name = spellings.get(0);
        String schema = name.database().isEmpty() ? home : name.database();
        return list(ListKind.COLUMNS, schema, name.table()).thenCompose(columns -> {
            if (columns.isEmpty()) {
                return first(spellings.subList(1, spellings.size()), home);
            }
            String table = String.valueOf(columns.get(0).text(2));
            // The bare name is what the database's other clients write, and so what rules about tables know.
            String sql = (name.database().isEmpty() ? "" : database.quote(schema) + ".") + database.quote(table);
            return list(ListKind.PRIMARY_KEYS, schema, table)
                    .thenApply(rows -> names(rows, 4, 3))
                    .thenCompose(key -> indexes(schema, table)
                            .thenApply(indexes -> new Shape(
                                    new TableView.Name(schema, table), sql, fields(columns, key), key, indexes)));
        });
    }

    private List<Field> fields(List<Row> columns, List<String> primaryKey) {
        return columns.stream()
                .map(column -> Field.of(
                        column,
                        database,
                        database == Database.SQLITE
                                && "INTEGER".equalsIgnoreCase(column.text(5))
                                && primaryKey.size() == 1
                                && primaryKey.get(0).equalsIgnoreCase(column.text(3))))
                .toList();
    }

    private CompletableFuture<List<Shape.Index>> indexes(String schema, String table) {
        return list(ListKind.INDEX_INFO, schema, table).thenApply(rows -> {
            Map<String, List<Row>> byName = new LinkedHashMap<>();
            rows.stream()
                    .filter(row -> row.text(5) != null)
                    .forEach(row -> byName.computeIfAbsent(row.text(5), name -> new ArrayList<>())
                            .add(row));
            List<Shape.Index> indexes = new ArrayList<>();
            byName.forEach((name, parts) -> {
                boolean isUnique = String.valueOf(parts.get(0).text(3)).matches("(?i)0|f|false")
                        && parts.get(0).text(12) == null;
                indexes.add(new Shape.Index(name, names(parts, 7, 8), isUnique));
            });
            return indexes;
        });
    }

    private static List<String> names(List<Row> rows, int positionColumn, int nameColumn) {
        return rows.stream()
                .sorted(Comparator.comparingInt(row -> Integer.parseInt(String.valueOf(row.text(positionColumn)))))
                .map(row -> String.valueOf(row.text(nameColumn)))
                .toList();
    }

    /** Listings take names as patterns, and some ignore case, so other tables' rows are dropped here. */
    private CompletableFuture<List<Row>> list(ListKind kind, String schema, String table) {
        String given = schema.isEmpty() ? null : schema;
        boolean isCatalog = database == Database.MYSQL;
        Listing listing = new Listing(kind, isCatalog ? given : null, isCatalog ? null : given, table, null, List.of());
        return AllRows.of(session, listing).thenApply(rows -> {
            List<Row> similar = rows.stream()
                    .filter(row -> table.equalsIgnoreCase(row.text(2)))
                    .filter(row -> given == null || isCatalog || given.equals(row.text(1)))
                    .toList();
            String chosen = similar.isEmpty() || similar.stream().anyMatch(row -> table.equals(row.text(2)))
                    ? table
                    : String.valueOf(similar.get(0).text(2));
            return similar.stream().filter(row -> chosen.equals(row.text(2))).toList();
        });
    }
}
