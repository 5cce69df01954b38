package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteUpdateListener;
import org.sqlite.core.Codes;
import org.sqlite.core.CoreStatement;
import org.sqlite.core.DB;
import sqlrelay.client.ListKind;
import sqlrelay.config.ConnectString;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Request;

/** SQLite, embedded. */
final class SqliteEngine extends TextTransactionEngine {
    /** These name a folder, or hold for the whole process. */
    private static final Pattern PROCESS_PRAGMA = Pattern.compile("(?i)(temp|data)_store_directory|heap_limit");

    private static final Set<String> TRANSACTION_VERBS =
            Set.of("begin", "commit", "end", "rollback", "savepoint", "release");

    private final DB db;
    private @Nullable CoreStatement insertIdQuery;
    private boolean inTransaction;

    /** What {@code last_insert_rowid()} would answer, or null if that is not known. */
    private @Nullable Long insertId = 0L;

    private ClientState client = new ClientState();
    private long changesAtStart;
    private boolean valuesMustFit;

    SqliteEngine(Connection jdbc, ConnectString keys) throws SQLException {
        super(jdbc, Database.SQLITE, keys);
        SQLiteConnection driver = jdbc.unwrap(SQLiteConnection.class);
        db = driver.getDatabase();
        // The connection's counters include other clients' work. Within a trigger, its own count is the right one.
        define(driver, "changes", () -> changesSinceStart() == 0 ? client.rowCount : db.changes());
        define(driver, "total_changes", () -> client.totalChanges + changesSinceStart());
    }

    private static void define(SQLiteConnection driver, String name, Blocking<Long> answer) throws SQLException {
        Function function = new Function() {
            @Override
            protected void xFunc() throws SQLException {
                result(answer.run());
            }
        };
        Function.create(driver, name, function, 0, 0);
    }

    private long changesSinceStart() throws SQLException {
        return db.total_changes() - changesAtStart;
    }

    /** The driver keeps load_extension off. A pragma acts when it is compiled, so EXPLAIN makes no difference. */
    @Override
    public void check(SqlText sql) {
        if (sql.verb().equals("attach")) {
            FileAccess.require(keys, "ATTACH");
        } else if (sql.verb().equals("vacuum") && sql.mentions("into")) {
            FileAccess.require(keys, "VACUUM INTO");
        } else if (sql.head().contains("pragma")
                && PROCESS_PRAGMA.matcher(sql.text()).find()) {
            FileAccess.require(keys, "this PRAGMA");
        } else if (sql.mentions("fts3_tokenizer")) {
            FileAccess.require(keys, "fts3_tokenizer()"); // It takes a bound value for the address of native code.
        }
    }

    /** A query can't write here, and the driver takes the mode only when it opens the file. */
    @Override
    void setReadOnly(boolean only) {}

    /** The driver takes unprepared text that starts with BACKUP or RESTORE as its own command to copy a file. */
    @Override
    boolean alwaysPrepares() {
        return true;
    }

    /** SQLite compiles it again if the schema has changed, and its columns are read after it has run. */
    @Override
    boolean keeps(SqlText sql) {
        return sql.isQuery() || sql.changesRows();
    }

    /** A fraction goes as text, because SQLite may round it to another double than Java would. */
    @Override
    Request lift(LiteralInsert insert, boolean wantsKeys) {
        List<Value> values = new ArrayList<>(insert.values());
        values.replaceAll(
                value -> value.type() == ValueType.DECIMAL ? new Value(ValueType.TEXT, value.bytes()) : value);
        return Request.of(
                insert.text(value -> value.type() == ValueType.DECIMAL ? "cast(? as real)" : "?"), values, wantsKeys);
    }

    @Override
    void carryIn(SqlText sql, ClientState state) throws SQLException {
        client = state;
        if (insertId == null || insertId != state.lastInsertId) {
            // Only an insert sets it.
            db._exec("create temp table sqlrelay_carry (x); insert into temp.sqlrelay_carry (rowid) values ("
                    + state.lastInsertId + "); drop table temp.sqlrelay_carry");
            insertId = state.lastInsertId;
        }
        changesAtStart = db.total_changes();
    }

    @Override
    void carryOut(SqlText sql, ClientState state) throws SQLException {
        if (!sql.isQuery() && sql.control() == SqlText.Control.NONE) {
            insertId = null;
            state.totalChanges += changesSinceStart();
            state.rowCount = sql.changesRows() ? db.changes() : state.rowCount;
            state.lastInsertId = readInsertId();
            insertId = state.lastInsertId;
        }
    }

    /** It follows every write, and the driver's result set would cost as much as the write itself. */
    private long readInsertId() throws SQLException {
        if (insertIdQuery == null) {
            insertIdQuery =
                    jdbc.prepareStatement(database.lastInsertIdSql(keys)).unwrap(CoreStatement.class);
        }
        return insertIdQuery.pointer.safeRunLong((driver, query) -> {
            try {
                int status = driver.step(query);
                if (status != Codes.SQLITE_ROW && status != Codes.SQLITE_DONE) {
                    driver.throwex(status);
                }
                return driver.column_long(query, 0);
            } finally {
                driver.reset(query);
            }
        });
    }

    @Override
    Completion execute(SqlText sql, Request request, ClientState state, Results results) throws SQLException {
        valuesMustFit = results.reliesOnColumnTypes();
        InsertedRows inserted = new InsertedRows();
        boolean listens = request.wantsGeneratedKeys() && sql.isInsert();
        if (listens) {
            db.addUpdateListener(inserted);
        }
        try {
            Completion done = super.execute(sql, request, state, results);
            if (TRANSACTION_VERBS.contains(sql.verb())) {
                askTransactionStatus();
            }
            return inserted.byTable.isEmpty()
                    ? done
                    : new Completion(done.command(), done.rowCount(), done.outputs(), inserted.keys(sql));
        } catch (SQLException | RelayError failure) {
            carryOut(sql, state); // Rows that were rolled back still move the last insert id.
            throw failure;
        } finally {
            if (listens) {
                db.removeUpdateListener(inserted);
            }
        }
    }

    /** Unlike the last insert id, this is empty after an upsert that updated, or a table without rowids. */
    private static final class InsertedRows implements SQLiteUpdateListener {
        private final Map<String, List<Value>> byTable = new HashMap<>();

        @Override
        public void onUpdate(Type type, String database, String table, long rowId) {
            if (type == Type.INSERT) {
                byTable.computeIfAbsent(table.toLowerCase(Locale.ROOT), name -> new ArrayList<>())
                        .add(Value.of(ValueType.BIGINT, Long.toString(rowId)));
            }
        }

        /** The other tables are those that triggers filled. */
        List<Value> keys(SqlText sql) {
            for (Map.Entry<String, List<Value>> table : byTable.entrySet()) {
                if (sql.verb().equals("with") ? sql.mentions(table.getKey()) : isTarget(sql, table.getKey())) {
                    return table.getValue();
                }
            }
            return List.of();
        }

        private static boolean isTarget(SqlText sql, String table) {
            int name = sql.head().indexOf("into") + 1;
            return sql.word(sql.word(name + 1).equals(".") ? name + 2 : name).equals(table);
        }
    }

    @Override
    public Description describe(SqlText sql, List<ValueType> given, ClientState state) throws SQLException {
        if (sql.control() != SqlText.Control.NONE) {
            return super.describe(sql, given, state);
        }
        if (sql.head().contains("pragma")) {
            compiled.forget();
            state.pin(Sharing.of(database).reasonToPin(sql, () -> RiskyNames.NONE));
        }
        try (PreparedStatement statement = jdbc.prepareStatement(sql.text())) {
            List<ValueType> parameters = parameterTypes(statement, sql, given);
            return new Description(parameters, new SqliteRows(statement, sql).describe(parameters));
        }
    }

    @Override
    ValueType parameterType(PreparedStatement statement, int position) {
        return ValueType.UNKNOWN;
    }

    @Override
    void bind(PreparedStatement statement, int position, Value value) throws SQLException {
        int count = statement.getParameterMetaData().getParameterCount();
        if (position > count) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "the statement has " + count + " placeholders, but more values");
        }
        statement.setObject(position, SqliteTypes.toStored(value));
    }

    @Override
    void insertAll(String insert, int rows, Binder binder) throws SQLException {
        insertOneByOne(insert, rows, binder);
    }

    @Override
    boolean canReturnKeys(SqlText sql) {
        return false;
    }

    @Override
    Rows read(ResultSet rows, SqlText sql) throws SQLException {
        return new SqliteRows((PreparedStatement) rows.getStatement(), sql).read(rows, valuesMustFit);
    }

    @Override
    Rows readListing(ResultSet rows, ListKind kind) throws SQLException {
        return new SqliteListing(super.readListing(rows, kind), kind, jdbc);
    }

    @Override
    void control(String sql) throws SQLException {
        send(sql);
        inTransaction = sql.equals("begin");
    }

    @Override
    public boolean inTransaction() {
        return inTransaction;
    }

    /** Some errors end the transaction, and others leave it open. */
    @Override
    public boolean isAlive() {
        try {
            askTransactionStatus();
            return !db.isClosed();
        } catch (SQLException e) {
            return false;
        }
    }

    /** The driver has no call for this, but BEGIN fails inside a transaction, and outside one takes no lock. */
    private void askTransactionStatus() throws SQLException {
        try {
            db._exec("begin");
        } catch (SQLException alreadyOpen) {
            inTransaction = true;
            return;
        }
        db._exec("commit");
        inTransaction = false;
    }

    @Override
    public String lastInsertId(ClientState state) {
        return Long.toString(state.lastInsertId);
    }

    @Override
    public RelayError translate(SQLException failure) {
        return SqliteErrors.translate(failure.getCause() instanceof SQLException own ? own : failure);
    }
}
