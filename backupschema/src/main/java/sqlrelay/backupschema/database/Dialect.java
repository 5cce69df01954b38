package sqlrelay.backupschema.database;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.sqlrsh.load.CellRule;
import sqlrelay.sqlrsh.load.CsvLoader;
import sqlrelay.sqlrsh.load.CsvRows;

/** What backing up and restoring need to know of one kind of database. */
public abstract class Dialect {
    final Sql sql;

    Dialect(RelayConnection connection) {
        this.sql = new Sql(connection);
    }

    public static Dialect of(RelayConnection connection) {
        return switch (kindOf(connection)) {
            case "postgresql" -> new PostgresDialect(connection);
            case "mysql" -> new MysqlDialect(connection);
            case "sqlite" -> new SqliteDialect(connection);
            case "firebird" -> new FirebirdDialect(connection);
            case "h2" -> new H2Dialect(connection);
            default -> new ListedDialect(connection);
        };
    }

    private static String kindOf(RelayConnection connection) {
        return connection.identify().replace("mariadb", "mysql");
    }

    public final String kind() {
        return kindOf(sql.connection());
    }

    public final Sql sql() {
        return sql;
    }

    /** After this, the chosen tables' rows are those of one instant. */
    public abstract void beginSnapshot(Patterns patterns);

    public abstract Catalog readCatalog();

    /** The table with whatever only its rows can tell. */
    public Table inspect(Table table) {
        return table;
    }

    /** For a column with bytes that a backup's UTF-8 can't carry. */
    public static RelayError notText(String column, String encoding) {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "column " + column + " holds text that is not valid " + encoding,
                "",
                "Mend the value or cast it to a blob, or leave the table out with --exclude.");
    }

    /** A query for the rows, with each value exact. */
    public String select(Table table) {
        String list = table.columns().stream().map(this::exactValue).collect(joining(", "));
        // PostgreSQL's tables may have rows without columns, but a result may not.
        return "select " + (list.isEmpty() ? "null" : list) + " from " + source(table);
    }

    String exactValue(Field column) {
        return sql.quote(column.name());
    }

    String source(Table table) {
        return sql.quote(table);
    }

    /** For the progress bar alone. */
    public long estimateRows(Table table) {
        return Long.parseLong(sql.text("select count(*) from " + source(table)));
    }

    /**
     * Sets the session up, and begins the transaction if the whole restore can be one.
     *
     * @param translated whether the rows come from another kind of database
     */
    public void beginRestore(boolean translated) {}

    /** The schema that tables from another kind of database go into, as {@link Table#schema} has it. */
    public String homeSchema() {
        return "";
    }

    /** Loads a table's records, and gives their number. There is a rule for each column. */
    public long load(Table table, List<CellRule> rules, CsvRows rows, LongConsumer progress) {
        List<CsvLoader.Target> targets = new ArrayList<>();
        for (int index = 0; index < rules.size(); index++) {
            Field column = table.columns().get(index);
            targets.add(
                    column.has(Field.Trait.GENERATED)
                            ? CsvLoader.Target.SKIPPED
                            : new CsvLoader.Target(
                                    sql.quote(column.name()),
                                    column.type() == ValueType.BINARY ? binaryRule() : rules.get(index)));
        }
        if (targets.stream().anyMatch(CsvLoader.Target::isLoaded)) {
            return CsvLoader.load(sql.connection(), destination(table), targets, rows, progress);
        }
        long count = 0;
        for (; rows.next(); count++) {
            sql.run("insert into " + sql.quote(table) + " default values");
        }
        return count;
    }

    /** The statement that makes an identity column go on after this value. */
    public String restart(Table table, String column, long lastValue) {
        return "alter table %s alter column %s restart with %s"
                .formatted(sql.quote(table), sql.quote(column), lastValue + 1);
    }

    CellRule binaryRule() {
        return CellRule.HEX;
    }

    String destination(Table table) {
        return sql.quote(table);
    }
}
