package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.sql.Types;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.session.AllRows;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Like;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SessionProperty;

/** Answers the forms of SHOW that clients use to find their way. */
final class Shows {
    private static final Set<String> TABLE_TYPES = Set.of("TABLE", "BASE TABLE", "VIEW");

    // Places in JDBC's listings.
    private static final int TABLE_SCHEMA = 1;
    private static final int TABLE_NAME = 2;
    private static final int TABLE_TYPE = 3;
    private static final int COLUMN_NAME = 3;
    private static final int DATA_TYPE = 4;
    private static final int TYPE = 5;
    private static final int COLUMN_SIZE = 6;
    private static final int DECIMAL_DIGITS = 8;
    private static final int COLUMN_DEFAULT = 12;
    private static final int IS_NULLABLE = 17;
    private static final int IS_AUTOINCREMENT = 22;

    private final Context context;

    Shows(Context context) {
        this.context = context;
    }

    @Nullable
    LocalCommand read(Words words) {
        words.take("session", "global");
        boolean isFull = words.take("full");
        String subject = words.takeWord();
        if (subject.equals("warnings")) {
            return new LocalCommand(Diagnostics.COLUMNS, () -> completedFuture(context.diagnostics.rows()));
        }
        if (subject.equals("variables")) {
            return like(words, LocalCommand.texts("Variable_name", "Value"), this::variables);
        }
        return switch (context.source.isConsole() ? "" : subject) {
            case "databases", "schemas" ->
                like(
                        words,
                        LocalCommand.texts("Database"),
                        () -> completedFuture(List.of(ArrayRow.ofTexts(context.databaseName))));
            case "tables" -> {
                String place = takePlace(words);
                List<Column> columns = LocalCommand.texts("Tables_in_" + place, "Table_type");
                yield place == null
                        ? null
                        : like(
                                words,
                                columns.subList(0, isFull ? 2 : 1),
                                () -> schemaOf(place).thenCompose(schema -> tables(schema, isFull)));
            }
            case "columns", "fields" -> words.take("from", "in") ? columns(words) : null;
            default -> null;
        };
    }

    @Nullable
    LocalCommand columns(Words words) {
        String first = words.takeValue();
        boolean isQualified = words.take('.');
        String table = isQualified ? words.takeValue() : first;
        String place = isQualified ? first : takePlace(words);
        return table == null || place == null
                ? null
                : like(
                        words,
                        LocalCommand.texts("Field", "Type", "Null", "Key", "Default", "Extra"),
                        () -> schemaOf(place).thenCompose(schema -> describe(schema, table)));
    }

    private @Nullable String takePlace(Words words) {
        return words.take("from", "in") ? words.takeValue() : context.databaseName;
    }

    private static LocalCommand like(Words words, List<Column> columns, Supplier<CompletableFuture<List<Row>>> all) {
        String pattern = words.take("like") ? Unquote.lowerCase(String.valueOf(words.takeValue())) : "%";
        return new LocalCommand(
                columns,
                () -> all.get()
                        .thenApply(rows -> rows.stream()
                                .filter(row -> Like.matches(pattern, Unquote.lowerCase(text(row, 0))))
                                .toList()));
    }

    private CompletableFuture<List<Row>> variables() {
        return new SystemValues(context)
                .current(true)
                .thenApply(values -> values.entrySet().stream()
                        .filter(entry -> !entry.getKey().endsWith(")"))
                        .<Row>map(entry -> ArrayRow.ofTexts(entry.getKey(), entry.getValue()))
                        .toList());
    }

    /** Where there is no current schema, as over sources, a table is shown with its own. */
    private CompletableFuture<List<Row>> tables(String schema, boolean isFull) {
        return list(ListKind.TABLES, schema, null)
                .thenApply(rows -> rows.stream()
                        .filter(row -> TABLE_TYPES.contains(text(row, TABLE_TYPE)))
                        .<Row>map(row -> {
                            String own = text(row, TABLE_SCHEMA);
                            String name = (schema.isEmpty() && !own.isEmpty() ? own + "." : "") + text(row, TABLE_NAME);
                            String type = text(row, TABLE_TYPE).equals("VIEW") ? "VIEW" : "BASE TABLE";
                            return isFull ? ArrayRow.ofTexts(name, type) : ArrayRow.ofTexts(name);
                        })
                        .sorted(Comparator.comparing(row -> text(row, 0)))
                        .toList());
    }

    private CompletableFuture<List<Row>> describe(String schema, String asked) {
        return tables(schema, false).thenCompose(tables -> {
            String table = tables.stream()
                    .map(row -> text(row, 0))
                    .filter(asked::equalsIgnoreCase)
                    .max(Comparator.comparing(asked::equals))
                    .orElseThrow(() -> Errors.of(1146, "42S02", "Table '" + asked + "' doesn't exist"));
            return list(ListKind.PRIMARY_KEYS, schema, table)
                    .thenCompose(keys -> list(ListKind.COLUMNS, schema, table)
                            .thenApply(columns -> columns.stream()
                                    .filter(column -> text(column, TABLE_NAME).equals(table))
                                    .map(column -> describe(column, keys))
                                    .toList()));
        });
    }

    private static Row describe(Row column, List<Row> keys) {
        String name = text(column, COLUMN_NAME);
        String size = text(column, COLUMN_SIZE);
        String type = text(column, TYPE).toLowerCase(Locale.ROOT);
        String arguments =
                switch (Integer.parseInt(text(column, DATA_TYPE))) {
                    case Types.CHAR, Types.VARCHAR -> "(" + size + ")";
                    case Types.NUMERIC, Types.DECIMAL -> "(" + size + "," + text(column, DECIMAL_DIGITS) + ")";
                    default -> "";
                };
        return ArrayRow.ofTexts(
                name,
                size.matches("[1-9]\\d{0,7}") && !type.contains("(") ? type + arguments : type,
                text(column, IS_NULLABLE),
                keys.stream().anyMatch(key -> text(key, COLUMN_NAME).equals(name)) ? "PRI" : "",
                column.text(COLUMN_DEFAULT),
                column.size() > IS_AUTOINCREMENT
                                && text(column, IS_AUTOINCREMENT).equals("YES")
                        ? "auto_increment"
                        : "");
    }

    /** The schema that a name stands for: the current one, which may be empty, if it is the database's. */
    private CompletableFuture<String> schemaOf(String place) {
        if (place.equals(context.databaseName)) {
            return context.turns.next().thenCompose(session -> session.get(SessionProperty.SCHEMA));
        }
        return list(ListKind.SCHEMAS, "", null)
                .thenApply(rows -> rows.stream()
                        .map(row -> text(row, 0))
                        .filter(place::equalsIgnoreCase)
                        .max(Comparator.comparing(place::equals))
                        .orElseThrow(() -> Errors.of(1049, "42000", "Unknown database '" + place + "'")));
    }

    /** An empty schema stands for all. Listings take any other as a pattern, which may match more. */
    private CompletableFuture<List<Row>> list(ListKind kind, String schema, @Nullable String table) {
        Listing listing = new Listing(kind, null, schema.isEmpty() ? null : schema, table, null, List.of());
        return context.turns
                .next()
                .thenCompose(session -> AllRows.of(session, listing))
                .thenApply(rows -> rows.stream()
                        .filter(row -> schema.isEmpty()
                                || row.length(TABLE_SCHEMA) < 0
                                || schema.equals(text(row, TABLE_SCHEMA)))
                        .toList());
    }

    private static String text(Row row, int column) {
        return Objects.requireNonNullElse(row.text(column), "");
    }
}
