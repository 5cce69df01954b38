package sqlrelay.backupschema.database;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.sqlrsh.load.CellRule;
import sqlrelay.sqlrsh.load.CsvRows;

/** SQLite, which keeps each definition's text, and in which it is values that have types, not columns. */
final class SqliteDialect extends Dialect {
    private static final UnaryOperator<String> QUERIES = Sql.queries("sqlite.sql");
    private static final String STAGE = "sqlrelay_stage";

    private boolean storesUtf8;

    SqliteDialect(RelayConnection connection) {
        super(connection);
    }

    @Override
    public void beginSnapshot(Patterns patterns) {
        sql.connection().begin(); // The first read starts the snapshot.
    }

    @Override
    public Catalog readCatalog() {
        storesUtf8 = sql.text("select encoding from pragma_encoding").equals("UTF-8");
        Catalog catalog = new Catalog();
        Map<String, Item> relations = new HashMap<>();
        Map<Item, String> code = new LinkedHashMap<>();
        for (Sql.Line line : sql.lines(QUERIES.apply("objects"))) {
            String name = line.text(1);
            Item item =
                    switch (line.text(0)) {
                        case "table" -> readTable(catalog, name, line.text(3));
                        case "view" -> catalog.add("view", name).droppedBy("drop view " + sql.quote(name));
                        case "index", "trigger" ->
                            catalog.add(line.text(0), name)
                                    .partOf(catalog.relation(line.text(2)))
                                    .in(Definition.Phase.LAST);
                        default -> catalog.add(line.text(0) + " table", name).unsupported();
                    };
            item.makes(line.text(3));
            if (item.isRelation()) {
                relations.put(Unquote.lowerCase(name), item);
            }
            if (item.kind.equals("view") || item.kind.equals("trigger")) {
                code.put(item, line.text(3));
            }
        }
        code.forEach((item, text) -> findNeeds(item, text, relations));
        if (!sql.text("select name from sqlite_schema where name = 'sqlite_sequence'")
                .isEmpty()) {
            for (Sql.Line line : sql.lines("select name, seq from sqlite_sequence")) {
                String name = sql.literal(line.text(0));
                catalog.add(Definition.SEQUENCE, line.text(0))
                        .partOf(catalog.relation(line.text(0)))
                        .in(Definition.Phase.KEYS)
                        .makes("delete from sqlite_sequence where name = " + name)
                        .makes("insert into sqlite_sequence values (" + name + ", " + Long.parseLong(line.text(1))
                                + ")");
            }
        }
        for (String setting : List.of("user_version", "application_id")) {
            String value = sql.text("select * from pragma_" + setting);
            if (!value.equals("0")) {
                catalog.add("setting", setting).makes("pragma " + setting + " = " + value);
            }
        }
        catalog.addColumns(sql.lines(QUERIES.apply("columns")));
        catalog.addKeys(sql.lines(QUERIES.apply("keys")));
        return catalog;
    }

    /** SQLite makes a view or trigger whose tables are missing, and fails only when it is used. */
    private static void findNeeds(Item item, String text, Map<String, Item> relations) {
        boolean inFrom = false;
        boolean tableFollows = false;
        for (Lexer lexer = new Lexer(text, LexicalRules.SQLITE); lexer.next() != TokenKind.END; ) {
            String name =
                    switch (lexer.kind()) {
                        case QUOTED_IDENTIFIER -> Unquote.identifier(lexer);
                        case STRING -> Unquote.string(lexer);
                        default -> lexer.text();
                    };
            Item needed = tableFollows ? relations.get(Unquote.lowerCase(name)) : null;
            if (needed != null && !needed.equals(item)) {
                item.needs.add(needed);
            }
            inFrom = lexer.isWord("from")
                    || (inFrom && !lexer.isAnyWord("select", "where", "group", "order", "set", "into"));
            tableFollows = lexer.isAnyWord("from", "join", "into", "update")
                    || (inFrom && lexer.isSymbol(','))
                    || (tableFollows && (lexer.isSymbol('.') || lexer.isAnyWord("main", "or", "replace", "ignore")));
        }
    }

    /** Checks and collations are listed only so that a restore into another kind of database can name them. */
    private Item readTable(Catalog catalog, String name, String create) {
        Item table = catalog.addTable(name, sql.quote(name));
        Set<String> clauses = new LinkedHashSet<>();
        for (Lexer lexer = new Lexer(create, LexicalRules.SQLITE); lexer.next() != TokenKind.END; ) {
            if (lexer.isAnyWord("check", "collate")) {
                clauses.add(lexer.text().toUpperCase(Locale.ROOT));
            }
        }
        clauses.forEach(clause -> catalog.add(clause + " clauses of", name).partOf(table));
        return table;
    }

    /** Types each column by the kinds of value that it really holds. */
    @Override
    public Table inspect(Table table) {
        String kinds = table.columns().stream()
                .map(column ->
                        "group_concat(distinct case when typeof(%s) = 'integer' and %<s in (0, 1) then 'bit' else nullif(typeof(%<s), 'null') end)"
                                .formatted(sql.quote(column.name())))
                .collect(joining(", "));
        Sql.Line held =
                sql.lines("select " + kinds + " from " + sql.quote(table)).get(0);
        return table.withColumns(IntStream.range(0, table.columns().size())
                .mapToObj(index -> typed(table.columns().get(index), held.text(index)))
                .toList());
    }

    private static Field typed(Field column, String list) {
        Set<String> held = list.isEmpty() ? Set.of() : Set.of(list.split(",", -1));
        ValueType declared = column.type();
        Field sized = sized(column);
        if (held.isEmpty() || (declared == ValueType.BOOLEAN && held.equals(Set.of("bit")))) {
            return sized;
        } else if (held.equals(Set.of("text"))) {
            boolean isText = !declared.isNumber() && declared != ValueType.BOOLEAN && declared != ValueType.BINARY;
            return isText ? sized : column.as(ValueType.TEXT);
        } else if (held.equals(Set.of("blob"))) {
            return column.as(ValueType.BINARY);
        } else if (!Set.of("bit", "integer", "real").containsAll(held)) {
            return column.as(ValueType.TEXT).with(Field.Trait.TAGGED);
        } else if (declared == ValueType.DECIMAL || (held.contains("real") && held.size() > 1)) {
            return sized.as(ValueType.DECIMAL);
        }
        return column.as(held.contains("real") ? ValueType.DOUBLE : ValueType.BIGINT);
    }

    private static Field sized(Field column) {
        Matcher size =
                Pattern.compile("\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9}))?").matcher(column.declared());
        if (!size.find()) {
            return column;
        }
        int scale = size.group(2) == null ? 0 : Integer.parseInt(size.group(2));
        return new Field(
                column.name(),
                column.declared(),
                column.type(),
                Integer.parseInt(size.group(1)),
                scale,
                column.defaultSql(),
                column.traits());
    }

    /** Text is read as bytes, since the driver would silently mend what is not UTF-8. Only quote() is exact for reals. */
    @Override
    String exactValue(Field column) {
        String name = sql.quote(column.name());
        if (column.type() == ValueType.BINARY) {
            return name;
        } else if (column.type().isNumber() || column.type() == ValueType.BOOLEAN) {
            return "cast(nullif(quote(" + name + "), 'NULL') as text)";
        }
        String text = column.has(Field.Trait.TAGGED) ? QUERIES.apply("tag").replace("VALUE", name) : name;
        return "cast(" + text + (storesUtf8 ? " as blob)" : " as text)");
    }

    @Override
    public void beginRestore(boolean translated) {
        sql.run("pragma foreign_keys = off", "begin immediate");
    }

    @Override
    public long load(Table table, List<CellRule> rules, CsvRows rows, LongConsumer progress) {
        // A load binds text, which a column without a type would keep as such. A view's trigger converts it first.
        List<Field> stored = table.columns().stream()
                .filter(column -> !column.has(Field.Trait.GENERATED))
                .toList();
        String names = sql.quote(stored.stream().map(Field::name).toList());
        sql.run(
                "create temp view %s (%s) as select %s"
                        .formatted(STAGE, names, String.join(", ", Collections.nCopies(stored.size(), "''"))),
                "create temp trigger %s_load instead of insert on %<s begin insert into %s (%s) values (%s); end"
                        .formatted(
                                STAGE,
                                sql.quote(table),
                                names,
                                stored.stream().map(this::converted).collect(joining(", "))));
        long count = super.load(table, rules, rows, progress);
        sql.run("drop view " + STAGE);
        return count;
    }

    private String converted(Field column) {
        String value = "new." + sql.quote(column.name());
        if (column.has(Field.Trait.TAGGED)) {
            return QUERIES.apply("untag").replace("VALUE", value);
        }
        return switch (column.type()) {
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL -> value + " + 0";
            case REAL, DOUBLE -> "cast(" + value + " as real)";
            case BINARY -> "unhex(substr(" + value + ", 3))";
            default -> value;
        };
    }

    @Override
    CellRule binaryRule() {
        return CellRule.TEXT;
    }

    @Override
    String destination(Table table) {
        return STAGE;
    }
}
