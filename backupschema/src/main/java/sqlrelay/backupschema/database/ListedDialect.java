package sqlrelay.backupschema.database;

import static java.util.stream.Collectors.joining;

import java.sql.DatabaseMetaData;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Key;
import sqlrelay.client.ListKind;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;

/** Any other database's current schema, as far as the relay's listings show it. Their columns are JDBC's. */
final class ListedDialect extends Dialect {
    private static final int IS_AUTOINCREMENT = 22;
    private static final int IS_GENERATED = 23;
    private static final Pattern UNLISTED_SIZE = Pattern.compile("(?i).*(\\(|text|lob|bytea|image|long|money|xml).*");

    private @Nullable String database;
    private @Nullable String schema;

    ListedDialect(RelayConnection connection) {
        super(connection);
    }

    /** Oracle's serializable is a snapshot. The others get there by locking, so their writers wait. */
    @Override
    public void beginSnapshot(Patterns patterns) {
        sql.connection().setIsolationLevel("serializable");
        sql.connection().begin();
        setFormats();
    }

    @Override
    public void beginRestore(boolean translated) {
        setFormats();
    }

    private void setFormats() {
        if (kind().startsWith("oracle")) {
            sql.run("alter session set nls_numeric_characters = '.,' nls_date_format = 'YYYY-MM-DD HH24:MI:SS'"
                    + " nls_timestamp_format = 'YYYY-MM-DD HH24:MI:SS.FF'"
                    + " nls_timestamp_tz_format = 'YYYY-MM-DD HH24:MI:SS.FFTZH:TZM'");
        }
    }

    @Override
    public Catalog readCatalog() {
        database = emptyToNull(sql.connection().getCurrentCatalog());
        schema = emptyToNull(sql.connection().getCurrentSchema());
        Catalog catalog = new Catalog();
        List<Item> tables = new ArrayList<>();
        for (Sql.Line line : list(ListKind.TABLES, "%", 1)) {
            String type = line.text(3).toLowerCase(Locale.ROOT);
            if (type.equals("table") || type.equals("base table")) {
                tables.add(catalog.addTable(line.text(2), sql.quote(line.text(2))));
            } else if (!type.startsWith("system") && !type.endsWith("index")) {
                catalog.add(type, line.text(2)).unsupported();
            }
        }
        Map<String, List<Sql.Line>> columns =
                list(ListKind.COLUMNS, "%", 1).stream().collect(Collectors.groupingBy(line -> line.text(2)));
        for (Item table : tables) {
            readColumns(catalog, table, columns.getOrDefault(table.name, List.of()));
            readIndexes(catalog, table);
            readForeignKeys(catalog, table);
        }
        list(ListKind.PROCEDURES, "%", 1)
                .forEach(line -> catalog.add("procedure", line.text(2)).unsupported());
        return catalog;
    }

    /** The listing's lines for this very schema, whose name it takes for a pattern. */
    private List<Sql.Line> list(ListKind kind, String object, int schemaColumn) {
        return sql.lines(cursor -> cursor.lists().list(kind, database, schema, object, null, List.of())).stream()
                .filter(line -> schema == null || line.text(schemaColumn).equals(schema))
                .toList();
    }

    private void readColumns(Catalog catalog, Item table, List<Sql.Line> lines) {
        List<String> parts = new ArrayList<>();
        for (Sql.Line line : lines) {
            ValueType type = valueType(line.number(4), line.text(5));
            boolean hasSize = (type == ValueType.DECIMAL
                            || type == ValueType.CHAR
                            || type == ValueType.VARCHAR
                            || type == ValueType.BINARY)
                    && line.number(6) > 0
                    && !UNLISTED_SIZE.matcher(line.text(5)).matches();
            int size = hasSize && line.number(6) < 1_000_000_000 ? line.number(6) : 0;
            String declared = line.text(5).replaceFirst("(?i) identity$", "");
            if (size > 0) {
                declared += "(" + size + (type == ValueType.DECIMAL ? "," + line.number(8) : "") + ")";
            } else if (hasSize && sql.connection().lexicalRules().family() == LexicalRules.Family.SQL_SERVER) {
                declared += "(max)";
            }
            boolean identity = line.row().size() > IS_AUTOINCREMENT && line.flag(IS_AUTOINCREMENT);
            boolean automatic = identity || (line.row().size() > IS_GENERATED && line.flag(IS_GENERATED));
            String defaultSql = automatic ? "" : line.text(12).strip();
            boolean notNull = line.text(10).equals("0");
            table.columns.add(new Field(
                    line.text(3),
                    declared,
                    type,
                    size,
                    line.number(8),
                    defaultSql,
                    Catalog.traits(notNull, false, identity)));
            parts.add(sql.quote(line.text(3)) + " " + declared + (defaultSql.isEmpty() ? "" : " default " + defaultSql)
                    + (notNull ? " not null" : ""));
            if (automatic) {
                catalog.add("generation of", table.name + "." + line.text(3)).partOf(table).problem =
                        "the values are carried, but not the rule that makes them";
            }
        }
        table.makes("create table " + sql.quote(table.name) + " (\n  " + String.join(",\n  ", parts) + "\n)");
        catalog.add("any checks, triggers and privileges of", table.name).partOf(table).problem =
                "this database's listings don't show them, nor the sequences and types that a table uses";
    }

    private static ValueType valueType(int jdbcType, String name) {
        if (name.matches("(?i)timestamptz|datetimeoffset|timestamp.* with time zone")) {
            return ValueType.TIMESTAMP_WITH_ZONE;
        }
        return switch (jdbcType) {
            case Types.BOOLEAN, Types.BIT -> ValueType.BOOLEAN;
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER -> ValueType.INTEGER;
            case Types.BIGINT -> ValueType.BIGINT;
            case Types.NUMERIC, Types.DECIMAL -> ValueType.DECIMAL;
            case Types.REAL, Types.FLOAT, Types.DOUBLE -> ValueType.DOUBLE;
            case Types.CHAR, Types.NCHAR -> ValueType.CHAR;
            case Types.VARCHAR, Types.NVARCHAR -> ValueType.VARCHAR;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> ValueType.BINARY;
            case Types.DATE -> ValueType.DATE;
            case Types.TIME -> ValueType.TIME;
            case Types.TIMESTAMP -> ValueType.TIMESTAMP;
            default -> ValueType.UNKNOWN;
        };
    }

    private void readIndexes(Catalog catalog, Item table) {
        String name = sql.quote(table.name);
        List<String> primary = Catalog.texts(
                list(ListKind.PRIMARY_KEYS, table.name, 1).stream()
                        .sorted(Comparator.comparingInt(line -> line.number(4)))
                        .toList(),
                3);
        if (!primary.isEmpty()) {
            Item key = catalog.add("primary key of", table.name).partOf(table).in(Definition.Phase.KEYS);
            key.makes("alter table " + name + " add primary key (" + sql.quote(primary) + ")");
            table.keys.add(new Key(key.title(), "", Key.Kind.PRIMARY, primary, "", List.of(), ""));
        }
        List<String> known = table.columns.stream().map(Field::name).toList();
        for (List<Sql.Line> lines : Catalog.group(list(ListKind.INDEX_INFO, table.name, 1), line -> line.text(5))) {
            Sql.Line first = lines.get(0);
            List<String> columns = Catalog.texts(lines, 8);
            boolean unique = !first.flag(3);
            if (first.text(5).isEmpty() || (unique && columns.equals(primary))) {
                continue;
            }
            Item index = catalog.add("index", first.text(5) + " on " + table.name)
                    .partOf(table)
                    .in(Definition.Phase.KEYS);
            if (!known.containsAll(columns) || !first.text(12).isEmpty()) {
                index.problem = "it is partial, or on an expression";
                continue;
            }
            String list = lines.stream()
                    .map(line -> sql.quote(line.text(8)) + (line.text(9).equals("D") ? " desc" : ""))
                    .collect(joining(", "));
            index.makes("create %sindex %s on %s (%s)"
                    .formatted(unique ? "unique " : "", sql.quote(first.text(5)), name, list));
            table.keys.add(new Key(
                    index.title(),
                    first.text(5),
                    unique ? Key.Kind.UNIQUE : Key.Kind.INDEX,
                    columns,
                    "",
                    List.of(),
                    ""));
        }
    }

    private void readForeignKeys(Catalog catalog, Item table) {
        for (List<Sql.Line> lines : Catalog.group(list(ListKind.IMPORTED_KEYS, table.name, 5), line -> line.text(11))) {
            Sql.Line first = lines.get(0);
            Item item = catalog.add("foreign key", first.text(11) + " on " + table.name)
                    .partOf(table)
                    .in(Definition.Phase.LAST);
            Item parent = first.text(1).equals(first.text(5)) ? catalog.relation(first.text(2)) : null;
            if (parent == null) {
                item.problem = "it refers to another schema";
                continue;
            }
            String actions = Catalog.actions(rule(first.number(9)), rule(first.number(10)));
            Key key = new Key(
                    item.title(),
                    first.text(11),
                    Key.Kind.FOREIGN,
                    Catalog.texts(lines, 7),
                    parent.title(),
                    Catalog.texts(lines, 3),
                    actions);
            table.keys.add(key);
            item.needs.add(parent);
            String alter = "alter table " + sql.quote(table.name);
            String name = " constraint " + sql.quote(key.name());
            item.makes(alter + " add" + name + " "
                            + sql.foreignKey(key.columns(), sql.quote(parent.name), key.parentColumns(), actions))
                    .droppedBy(alter + " drop" + name);
        }
    }

    private static String rule(int code) {
        return switch (code) {
            case DatabaseMetaData.importedKeyCascade -> "cascade";
            case DatabaseMetaData.importedKeySetNull -> "set null";
            case DatabaseMetaData.importedKeySetDefault -> "set default";
            default -> "";
        };
    }

    private static @Nullable String emptyToNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
