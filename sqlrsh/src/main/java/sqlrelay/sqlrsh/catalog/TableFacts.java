package sqlrelay.sqlrsh.catalog;

import static sqlrelay.sqlrsh.catalog.Catalog.text;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import sqlrelay.client.ListKind;
import sqlrelay.client.Row;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** One table's columns, keys and indexes, in words. */
public record TableFacts(Catalog catalog, Table table) {
    /** By JDBC's numbers. The others are what happens anyway. */
    private static final Map<String, String> RULES = Map.of("0", "cascade", "2", "set null", "4", "set default");

    /** PostgreSQL's internal names for the types that SQL names otherwise. */
    private static final Map<String, String> TYPE_NAMES = Map.of(
            "int2", "smallint",
            "int4", "integer",
            "int8", "bigint",
            "float4", "real",
            "float8", "double precision",
            "bool", "boolean",
            "bpchar", "char");

    public record Field(String name, String type, boolean nullable, String initial, String comment) {}

    public record Index(String name, String definition) {}

    public List<Field> fields() {
        return catalog.list(ListKind.COLUMNS, table, Row::copy).stream()
                .filter(row ->
                        text(row, 1).equals(table.schema()) && text(row, 2).equals(table.name()))
                .map(row -> new Field(text(row, 3), type(row), !text(row, 10).equals("0"), initial(row), text(row, 11)))
                .toList();
    }

    public Optional<String> primaryKey() {
        return groups(ListKind.PRIMARY_KEYS, row -> "", 4).stream()
                .map(rows -> columns(rows, 3))
                .findFirst();
    }

    public List<Index> indexes() {
        List<Index> indexes = new ArrayList<>();
        for (List<Row> rows : groups(ListKind.INDEX_INFO, row -> text(row, 5), 7)) {
            Row first = rows.get(0);
            if (!text(first, 5).isEmpty()) {
                String columns = rows.stream()
                        .map(row -> text(row, 8) + (text(row, 9).equals("D") ? " desc" : ""))
                        .collect(Collectors.joining(", ", "(", ")"));
                String condition = text(first, 12).isEmpty() ? "" : " where " + text(first, 12);
                indexes.add(new Index(text(first, 5), (first.getBoolean(3) ? "" : "unique ") + columns + condition));
            }
        }
        return indexes;
    }

    public List<String> foreignKeys() {
        return keys(ListKind.IMPORTED_KEYS, row -> "");
    }

    public List<String> referencingKeys() {
        return keys(ListKind.EXPORTED_KEYS, row -> other(row, 5) + " ");
    }

    private List<String> keys(ListKind kind, Function<Row, String> owner) {
        try {
            return groups(kind, row -> List.of(other(row, 1), other(row, 5), text(row, 11)), 8).stream()
                    .map(rows -> owner.apply(rows.get(0)) + columns(rows, 7) + " references " + other(rows.get(0), 1)
                            + " " + columns(rows, 3) + rule("update", rows.get(0), 9) + rule("delete", rows.get(0), 10))
                    .toList();
        } catch (RelayError error) {
            if (error.kind() == ErrorKind.UNSUPPORTED) {
                return List.of();
            }
            throw error;
        }
    }

    /** A list's rows by key or index, each in the order of its columns. */
    private List<List<Row>> groups(ListKind kind, Function<Row, Object> key, int positionColumn) {
        Map<Object, List<List<Row>>> groups = new LinkedHashMap<>();
        List<Row> rows = catalog.list(kind, table, Row::copy);
        rows.sort(Comparator.comparingLong(row -> row.getLong(positionColumn)));
        for (Row row : rows) {
            List<List<Row>> alike = groups.computeIfAbsent(key.apply(row), any -> new ArrayList<>());
            // SQLite's keys have no names, so only a position that comes again tells two of them apart.
            Optional<List<Row>> open = alike.stream()
                    .filter(group -> group.get(group.size() - 1).getLong(positionColumn) < row.getLong(positionColumn))
                    .findFirst();
            open.ifPresentOrElse(group -> group.add(row), () -> alike.add(new ArrayList<>(List.of(row))));
        }
        return groups.values().stream().flatMap(List::stream).toList();
    }

    /** The table whose schema is in this column and whose name is in the next. */
    private String other(Row row, int schemaColumn) {
        String schema = text(row, schemaColumn);
        return (schema.isEmpty() || schema.equals(table.schema()) ? "" : schema + ".") + text(row, schemaColumn + 1);
    }

    private static String columns(List<Row> rows, int column) {
        return rows.stream().map(row -> text(row, column)).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String rule(String event, Row row, int column) {
        String action = RULES.get(text(row, column));
        return action == null ? "" : " on " + event + " " + action;
    }

    private static String initial(Row row) {
        if (text(row, 23).equals("YES")) {
            return ("generated " + text(row, 12)).strip();
        }
        return text(row, 12).isEmpty() && text(row, 22).equals("YES") ? "auto increment" : text(row, 12);
    }

    private static String type(Row row) {
        String written = text(row, 5);
        boolean array = written.startsWith("_") && text(row, 4).equals("2003");
        String name = written.substring(array ? 1 : 0);
        name = TYPE_NAMES.getOrDefault(name, name).toLowerCase(Locale.ROOT);
        long size = row.getLong(6);
        if (!name.contains("(") && size > 0 && size < 1_000_000_000) {
            if (name.contains("char") || name.contains("binary")) {
                name += "(" + size + ")";
            } else if (name.matches("numeric|decimal|number")) {
                name += "(" + size + "," + row.getLong(8) + ")";
            }
        }
        return name + (array ? "[]" : "");
    }
}
