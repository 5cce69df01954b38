package sqlrelay.backupschema.database;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Key;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.core.ValueType;

/** Firebird 3 and later. It keeps no definitions whole, so they are put together from its system tables. */
final class FirebirdDialect extends Dialect {
    private static final UnaryOperator<String> QUERIES = Sql.queries("firebird.sql");
    private static final String CONSTRAINT = "constraint";
    private static final int VIEW = 1;
    private static final int EXTERNAL = 2;
    private static final int KEPT_TO_DISCONNECT = 4;

    FirebirdDialect(RelayConnection connection) {
        super(connection);
    }

    @Override
    public void beginSnapshot(Patterns patterns) {
        sql.run("set transaction read only wait isolation level snapshot");
    }

    @Override
    public Catalog readCatalog() {
        Catalog catalog = new Catalog();
        readSimpleObjects(catalog);
        Map<String, Sql.Line> types = readDomains(catalog);
        Map<String, List<Sql.Line>> columns =
                query("columns").stream().collect(Collectors.groupingBy(line -> line.text(0)));
        for (Sql.Line relation : query("relations")) {
            readRelation(catalog, relation, columns.getOrDefault(relation.text(0), List.of()), types);
        }
        List<Sql.Line> keys = query("keys");
        Catalog.group(keys, line -> line.text(1)).forEach(key -> readKey(catalog, key));
        catalog.addKeys(keys.stream()
                .filter(line -> line.text(12).isEmpty() && !line.flag(11))
                .toList());
        query("checks").forEach(line -> addConstraint(catalog, line.text(0), line.text(1), line.text(2)));
        query("triggers").forEach(line -> readTrigger(catalog, line));
        for (Sql.Line line : query("unsupported")) {
            catalog.add(line.text(0).strip(), line.text(1))
                    .partOf(catalog.relation(line.text(2)))
                    .unsupported();
        }
        query("comments").forEach(line -> readComment(catalog, line));
        for (Sql.Line line : query("dependencies")) {
            Item item = catalog.find(line.text(0).strip(), line.text(1));
            String kind = line.text(2).strip();
            Item needed = kind.equals("table") ? catalog.relation(line.text(3)) : catalog.find(kind, line.text(3));
            if (item != null && needed != null && !needed.equals(item)) {
                item.needs.add(needed);
            }
        }
        return catalog;
    }

    private List<Sql.Line> query(String name) {
        return sql.lines(QUERIES.apply(name));
    }

    private Item add(Catalog catalog, String kind, String name, String rest) {
        String object = kind + " " + sql.quote(name);
        return catalog.add(kind, name).makes("create " + object + " " + rest).droppedBy("drop " + object);
    }

    private void readSimpleObjects(Catalog catalog) {
        for (Sql.Line line : query("sequences")) {
            String name = line.text(0);
            add(catalog, Definition.SEQUENCE, name, "start with " + line.text(1) + " increment by " + line.text(2))
                    .makes(() -> List.of("set generator " + sql.quote(name) + " to " + lastValue(name)));
        }
        query("exceptions").forEach(line -> add(catalog, "exception", line.text(0), sql.literal(line.text(1))));
    }

    private long lastValue(String generator) {
        return Long.parseLong(sql.text("select gen_id(" + sql.quote(generator) + ", 0) from rdb$database"));
    }

    private Map<String, Sql.Line> readDomains(Catalog catalog) {
        Map<String, Sql.Line> types = new HashMap<>();
        for (Sql.Line type : query("types")) {
            types.put(type.text(0), type);
            if (!type.text(0).matches("(RDB|MON|SEC)\\$.*")) {
                String rest = words(
                        type.text(1),
                        type.text(3),
                        type.flag(4) ? "not null" : "",
                        type.text(5),
                        collate(type.text(2)));
                add(catalog, "domain", type.text(0), "as " + rest).problem = type.flag(10) ? "it is an array" : "";
            }
        }
        return types;
    }

    private void readRelation(Catalog catalog, Sql.Line relation, List<Sql.Line> columns, Map<String, Sql.Line> types) {
        String name = relation.text(0);
        int kind = relation.number(1);
        if (kind == VIEW) {
            add(catalog, "view", name, "(" + sql.quote(Catalog.texts(columns, 1)) + ") as " + relation.text(2));
            return;
        }
        Item table = catalog.addTable(name, sql.quote(name));
        table.holdsRows = kind == 0;
        table.problem = kind == EXTERNAL ? "it is kept in an external file" : "";
        String list = columns.stream()
                .map(column -> readColumn(catalog, table, column, Objects.requireNonNull(types.get(column.text(2)))))
                .collect(joining(",\n  ", " (\n  ", "\n)"));
        table.makes(
                kind == 0
                        ? "create table " + sql.quote(name) + list
                        : "create global temporary table " + sql.quote(name) + list + " on commit "
                                + (kind == KEPT_TO_DISCONNECT ? "preserve rows" : "delete rows"));
    }

    /** Adds the column to its table, and gives its part of CREATE TABLE. */
    private String readColumn(Catalog catalog, Item table, Sql.Line column, Sql.Line type) {
        String name = sql.quote(column.text(1));
        boolean computed = !type.text(6).isEmpty();
        boolean identity = !column.text(5).isEmpty();
        String defaultClause = column.text(3).isEmpty() ? type.text(3) : column.text(3);
        table.columns.add(new Field(
                column.text(1),
                type.text(1),
                ValueType.valueOf(type.text(7).strip()),
                type.number(8),
                type.number(9),
                defaultClause.replaceFirst("(?i)^\\s*default\\s*", ""),
                Catalog.traits(column.flag(4) || type.flag(4), computed, identity)));
        if (type.flag(10)) {
            table.problem = "its column " + column.text(1) + " is an array";
        }
        Item domain = catalog.find("domain", type.text(0));
        if (domain != null) {
            table.needs.add(domain);
        }
        if (identity) {
            // Whatever it was, it takes given values until the rows are in.
            String alter = "alter table " + sql.quote(table.name) + " alter " + name;
            Item counter = catalog.add(Definition.SEQUENCE, table.name + "." + column.text(1))
                    .partOf(table);
            counter.in(Definition.Phase.KEYS)
                    .makes(() -> List.of(restart(table.table(), column.text(1), lastValue(column.text(6)))));
            if (!column.flag(5)) {
                counter.makes(alter + " set generated always");
            }
        }
        String declared = domain == null ? type.text(1) : sql.quote(domain.name);
        if (computed) {
            return words(name, declared, "computed by", type.text(6));
        }
        String collation = column.text(7).isEmpty() && domain == null ? type.text(2) : column.text(7);
        return words(
                name,
                declared,
                identity ? "generated by default as identity" : column.text(3),
                column.flag(4) ? "not null" : "",
                collate(collation));
    }

    /** A column without a character set holds any bytes. If some are no text to the driver, all go as binary. */
    @Override
    public Table inspect(Table table) {
        return table.withColumns(table.columns().stream()
                .map(column ->
                        hasNoCharacterSet(column) && isMisread(table, column) ? column.as(ValueType.BINARY) : column)
                .toList());
    }

    private static boolean hasNoCharacterSet(Field column) {
        return column.declared().endsWith(" character set NONE");
    }

    private boolean isMisread(Table table, Field column) {
        try (RelayCursor cursor = sql.connection().cursor()) {
            RelayResult result = cursor.sendQuery(
                    "select %s from %s where %1$s is not null".formatted(sql.quote(column.name()), sql.quote(table)));
            while (result.next()) {
                if (String.valueOf(result.row().getString(0)).indexOf('\uFFFD') >= 0) {
                    return true;
                }
            }
            return false;
        }
    }

    @Override
    String exactValue(Field column) {
        String name = sql.quote(column.name());
        boolean asBytes = column.type() == ValueType.BINARY && hasNoCharacterSet(column);
        return asBytes ? "cast(" + name + " as blob sub_type binary)" : name;
    }

    /** Firebird 3 takes the last value that was used, and its successors the next. */
    @Override
    public String restart(Table table, String column, long lastValue) {
        String version = sql.text("select rdb$get_context('SYSTEM', 'ENGINE_VERSION') from rdb$database");
        return super.restart(table, column, version.startsWith("3.") ? lastValue - 1 : lastValue);
    }

    private void readKey(Catalog catalog, List<Sql.Line> lines) {
        Sql.Line key = lines.get(0);
        Key.Kind kind = Key.Kind.valueOf(key.text(3).strip());
        List<String> columns = Catalog.texts(lines, 4);
        String list = "(" + sql.quote(columns) + ")";
        String name = sql.quote(key.text(2));
        if (!key.flag(9)) {
            Item index = catalog.add("index", key.text(2))
                    .partOf(catalog.relation(key.text(0)))
                    .in(Definition.Phase.KEYS);
            index.makes(words(
                    "create",
                    kind == Key.Kind.UNIQUE ? "unique" : "",
                    key.flag(10) ? "descending" : "",
                    "index " + name + " on " + sql.quote(key.text(0)),
                    key.text(12).isEmpty() ? list : "computed by " + key.text(12)));
            if (key.flag(11)) {
                index.makes("alter index " + name + " inactive");
            }
        } else if (kind == Key.Kind.FOREIGN) {
            String clause = sql.foreignKey(
                    columns,
                    sql.quote(key.text(5)),
                    Catalog.texts(lines, 6),
                    Catalog.actions(key.text(7), key.text(8)));
            Item constraint =
                    addConstraint(catalog, key.text(2), key.text(0), clause).in(Definition.Phase.LAST);
            constraint.needs.add(Objects.requireNonNull(catalog.find(CONSTRAINT, key.text(13))));
        } else {
            String order = key.flag(10) ? " using descending index " + name : "";
            addConstraint(
                    catalog,
                    key.text(2),
                    key.text(0),
                    (kind == Key.Kind.PRIMARY ? "primary key " : "unique ") + list + order);
        }
    }

    /** A name that the server made up is left for it to make up again, as it might clash with the next that it does. */
    private Item addConstraint(Catalog catalog, String name, String table, String clause) {
        String alter = "alter table " + sql.quote(table);
        return catalog.add(CONSTRAINT, name)
                .partOf(catalog.relation(table))
                .in(Definition.Phase.KEYS)
                .makes(words(alter, "add", name.matches("INTEG_\\d+") ? "" : "constraint " + sql.quote(name), clause))
                .droppedBy(alter + " drop constraint " + sql.quote(name));
    }

    private void readTrigger(Catalog catalog, Sql.Line line) {
        if (line.text(1).isEmpty() || line.text(5).isEmpty()) {
            catalog.add("trigger", line.text(0)).problem = "it is not on a table, or its text was removed";
            return;
        }
        // One more than the type has a bit for "after", then two bits for each of up to three events.
        int type = line.number(2) + 1;
        List<String> events = new ArrayList<>();
        for (int slots = type >> 1; slots > 0; slots >>= 2) {
            events.add(List.of("insert", "update", "delete").get((slots & 3) - 1));
        }
        String rest = words(
                "for " + sql.quote(line.text(1)),
                line.flag(4) ? "inactive" : "active",
                (type & 1) == 0 ? "before" : "after",
                String.join(" or ", events),
                "position " + line.number(3),
                line.text(5));
        add(catalog, "trigger", line.text(0), rest)
                .partOf(catalog.relation(line.text(1)))
                .in(Definition.Phase.LAST);
    }

    private void readComment(Catalog catalog, Sql.Line line) {
        Item object = catalog.find(line.text(1).strip(), line.text(2).stripTrailing());
        if (object != null) {
            String column =
                    line.text(3).isEmpty() ? "" : "." + sql.quote(line.text(3).stripTrailing());
            String what = line.text(0).strip() + " " + sql.quote(object.name) + column;
            catalog.add("comment on", what)
                    .partOf(object)
                    .in(Definition.Phase.LAST)
                    .makes("comment on " + what + " is " + sql.literal(line.text(4)));
        }
    }

    private String collate(String collation) {
        return collation.isEmpty() ? "" : "collate " + sql.quote(collation);
    }

    private static String words(String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(joining(" "));
    }
}
