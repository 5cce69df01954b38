package sqlrelay.backupschema.database;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** MySQL and MariaDB, whose SHOW CREATE gives whole definitions. */
final class MysqlDialect extends Dialect {
    private static final UnaryOperator<String> QUERIES = Sql.queries("mysql.sql");

    /** Lenient, so that whatever the original held goes back as it was: zero dates, and 0 in an AUTO_INCREMENT column. */
    private static final String OWN_MODE =
            "set sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION'";

    private String database = "";
    private String user = "";
    private boolean isMariaDb;

    /** By table, the columns whose character set has bytes without a meaning. */
    private Map<String, List<Sql.Line>> legacyColumns = Map.of();

    MysqlDialect(RelayConnection connection) {
        super(connection);
    }

    private void setUp() {
        sql.run(
                OWN_MODE,
                "set time_zone = '+00:00', sql_quote_show_create = 1, sql_select_limit = 18446744073709551615");
        isMariaDb = sql.connection().dbVersion().contains("MariaDB");
        database = sql.text("select database()");
        user = sql.text("select current_user()");
        if (database.isEmpty()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "the relay's connection has no current database",
                    "",
                    "Add db= to its connect string.");
        }
    }

    /** A table without transactions is in no snapshot. If one is chosen, writers have to wait instead. */
    @Override
    public void beginSnapshot(Patterns patterns) {
        setUp();
        List<Sql.Line> chosen = sql.lines(QUERIES.apply("tables")).stream()
                .filter(line ->
                        patterns.chooses("", line.text(0)) || line.text(1).equals("SEQUENCE"))
                .toList();
        if (chosen.stream().anyMatch(line -> line.flag(2))) {
            sql.run(chosen.stream()
                    .map(line -> sql.quote(line.text(0)) + " read")
                    .collect(joining(", ", "lock tables ", "")));
            return;
        }
        sql.run(
                "set session transaction isolation level repeatable read",
                "start transaction with consistent snapshot");
        // Reading a table holds off changes to its definition until the transaction ends.
        chosen.stream()
                .filter(line -> !line.text(1).equals("VIEW"))
                .forEach(line -> sql.run("select 1 from " + sql.quote(line.text(0)) + " limit 0"));
    }

    @Override
    public Catalog readCatalog() {
        Catalog catalog = new Catalog();
        Map<String, Item> routinesAndSequences = new HashMap<>();
        readRoutines(catalog, routinesAndSequences);
        List<Sql.Line> tables = sql.lines(QUERIES.apply("tables"));
        tables.forEach(line -> readTable(catalog, line, routinesAndSequences));
        for (Sql.Line line : sql.lines(QUERIES.apply("uses"))) {
            Item item = catalog.relation(line.text(0));
            if (item != null) {
                findNeeds(item, line.text(1), catalog, routinesAndSequences);
            }
        }
        sql.lines(QUERIES.apply("triggers")).forEach(line -> readTrigger(catalog, line));
        for (Sql.Line line : sql.lines(QUERIES.apply("inline"))) {
            catalog.add(line.text(0), line.text(1)).partOf(catalog.relation(line.text(2)));
        }
        for (Sql.Line line : sql.lines(QUERIES.apply("unsupported"))) {
            catalog.add(line.text(0), line.text(1))
                    .partOf(catalog.relation(line.text(2)))
                    .unsupported();
        }
        legacyColumns = sql.lines(QUERIES.apply("legacy")).stream().collect(groupingBy(line -> line.text(0)));
        catalog.addColumns(sql.lines(QUERIES.apply("columns")));
        catalog.addKeys(sql.lines(QUERIES.apply("keys")));
        return catalog;
    }

    private void readRoutines(Catalog catalog, Map<String, Item> callable) {
        for (Sql.Line line : sql.lines(QUERIES.apply("routines"))) {
            String object = line.text(0) + " " + sql.quote(line.text(1));
            Item routine = catalog.add(line.text(0), line.text(1)).droppedBy("drop " + object);
            routine.problem = line.flag(2) ? "" : "the relay's database user may not read its text";
            routine.makes(() -> {
                Sql.Line shown = sql.lines("show create " + object).get(0);
                return inMode(shown.text(1), withoutOwnDefiner(shown.text(2)));
            });
            callable.putIfAbsent(line.text(1), routine);
        }
    }

    private void readTable(Catalog catalog, Sql.Line line, Map<String, Item> callable) {
        String name = sql.quote(line.text(0));
        switch (line.text(1)) {
            case "VIEW" ->
                catalog.add("view", line.text(0))
                        .droppedBy("drop view " + name)
                        .makes(() -> List.of(withoutOwnDefiner(show("view " + name))));
            case "SEQUENCE" ->
                callable.put(
                        line.text(0),
                        catalog.add(Definition.SEQUENCE, line.text(0))
                                .droppedBy("drop sequence " + name)
                                .makes(() -> List.of(show("sequence " + name), position(name))));
            default -> {
                Item table = catalog.addTable(line.text(0), name);
                table.makes(() -> {
                    String create = show("table " + name);
                    return List.of(isMariaDb ? new MariaDbLiterals(sql, name).mend(create, table.columns) : create);
                });
            }
        }
    }

    private void readTrigger(Catalog catalog, Sql.Line line) {
        String name = sql.quote(line.text(0));
        String head = "create%s trigger %s %s on %s for each row "
                .formatted(definer(line.text(4)), name, line.text(2), sql.quote(line.text(1)));
        catalog.add("trigger", line.text(0))
                .partOf(catalog.relation(line.text(1)))
                .in(Definition.Phase.LAST)
                .makes(() -> inMode(line.text(3), head + bodyOfTrigger(name)));
    }

    /** The catalog's copy has lost its escapes and emoji. The whole statement may name the database. */
    private String bodyOfTrigger(String name) {
        String create = sql.lines("show create trigger " + name).get(0).text(2);
        Lexer lexer = new Lexer(create, LexicalRules.MYSQL);
        boolean afterEach = false;
        while (lexer.next() != TokenKind.END && !(afterEach && lexer.isWord("row"))) {
            afterEach = lexer.isWord("each");
        }
        return create.substring(lexer.end()).strip();
    }

    private String position(String sequence) {
        Sql.Line state = sql.lines("select next_not_cached_value, cycle_count from " + sequence)
                .get(0);
        return "do setval(%s, %s, 0, %s)".formatted(sequence, state.text(0), state.text(1));
    }

    /** The server writes a sequence with its database, which would tie the copy to the original. */
    private String show(String object) {
        return sql.lines("show create " + object).get(0).text(1).replace("val(" + sql.quote(database) + ".", "val(");
    }

    /** In the catalog's text of a view or default, a table follows its database's name, and a function precedes "(". */
    private void findNeeds(Item item, String text, Catalog catalog, Map<String, Item> callable) {
        List<String> tokens = new ArrayList<>();
        for (Lexer lexer = new Lexer(text, LexicalRules.MYSQL); lexer.next() != TokenKind.END; ) {
            tokens.add(lexer.kind() == TokenKind.QUOTED_IDENTIFIER ? Unquote.identifier(lexer) : lexer.text());
        }
        for (int at = 0; at < tokens.size(); at++) {
            boolean qualified = at >= 2
                    && tokens.get(at - 1).equals(".")
                    && tokens.get(at - 2).equals(database);
            boolean called = at + 1 < tokens.size() && tokens.get(at + 1).equals("(");
            Item needed = qualified && !called ? catalog.relation(tokens.get(at)) : null;
            needed = needed == null && (qualified || called) ? callable.get(tokens.get(at)) : needed;
            if (needed != null && !needed.equals(item)) {
                item.needs.add(needed);
            }
        }
    }

    private List<String> inMode(String mode, String statement) {
        return List.of("set sql_mode = " + sql.literal(mode), statement, OWN_MODE);
    }

    /** The backup's own user stands for whoever restores it. */
    private String withoutOwnDefiner(String statement) {
        return statement.replaceFirst(Pattern.quote(" DEFINER=" + account(user)), "");
    }

    private String definer(String other) {
        return other.equals(user) ? "" : " definer = " + account(other);
    }

    private String account(String name) {
        int at = name.lastIndexOf('@');
        return at < 0 ? sql.quote(name) : sql.quote(name.substring(0, at)) + "@" + sql.quote(name.substring(at + 1));
    }

    @Override
    public Table inspect(Table table) {
        String name = sql.quote(table);
        for (Sql.Line column : legacyColumns.getOrDefault(table.name(), List.of())) {
            // The server turns a byte that means nothing in its character set into a question mark.
            String lost =
                    "select 1 from %s where locate('?', cast(convert(replace(%s, '?', '') using utf8mb4) as binary)) limit 1";
            if (!sql.text(lost.formatted(name, sql.quote(column.text(1)))).isEmpty()) {
                throw notText(column.text(1), column.text(2));
            }
        }
        MariaDbLiterals literals = new MariaDbLiterals(sql, name);
        return isMariaDb
                ? table.withColumns(table.columns().stream().map(literals::mend).toList())
                : table;
    }

    /** The server rounds a FLOAT's text to six digits, and pads a ZEROFILL number. */
    @Override
    String exactValue(Field column) {
        String name = sql.quote(column.name());
        return switch (column.type()) {
            case REAL -> name + " + 0e0";
            case BINARY -> "cast(" + name + " as binary)";
            default -> name;
        };
    }

    @Override
    public long estimateRows(Table table) {
        return Long.parseLong(sql.text("select coalesce(max(table_rows), 0) from information_schema.tables"
                + " where table_schema = database() and table_name = " + sql.literal(table.name())));
    }

    @Override
    public void beginRestore(boolean translated) {
        setUp();
        sql.run("set foreign_key_checks = 0");
        if (translated) {
            sql.run("set sql_mode = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES'");
        }
    }
}
