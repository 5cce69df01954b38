package sqlrelay.daemons.backend.jdbc.engine;

import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.config.ConnectString;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.daemons.classify.mysql.PlainText;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Request;

/**
 * One JDBC connection, driven the way its database needs. This class relies on the JDBC standard alone, and
 * subclasses correct it. Every call blocks, and only {@link #cancel} may overlap another.
 */
public class Engine {
    private static final int VALIDATION_SECONDS = 5;
    private static final Set<String> OPENING_VERBS = Set.of("set", "start", "begin");
    private static final Set<String> OPENING_WORDS = Set.of("transaction", "work", "isolation", "read");

    final Connection jdbc;
    final Database database;
    final ConnectString keys;
    final CompiledStatements compiled;
    final Lifting lifting = new Lifting(this);

    private final Object cancelLock = new Object();
    private @Nullable Statement running;
    private volatile boolean everCancelled;
    private @Nullable Boolean driverHasKeys;

    /** A way back to an earlier point of the open transaction. */
    interface Undo {
        void run() throws SQLException;
    }

    interface Binder {
        void bind(PreparedStatement statement, int row);
    }

    interface Blocking<T> {
        T run() throws SQLException;
    }

    Engine(Connection jdbc, Database database, ConnectString keys) {
        this.jdbc = jdbc;
        this.database = database;
        this.keys = keys;
        compiled = new CompiledStatements(jdbc);
    }

    public static Engine open(Connection jdbc, Database database, ConnectString keys, FirebirdReuse reuse)
            throws SQLException {
        return switch (database) {
            case SQLITE -> new SqliteEngine(jdbc, keys);
            case MYSQL -> new MysqlEngine(jdbc, keys);
            case H2 -> new H2Engine(jdbc, keys);
            case FIREBIRD -> new FirebirdEngine(jdbc, keys, reuse);
            case SQL_SERVER, SYBASE -> new TransactSqlEngine(jdbc, database, keys);
            case ORACLE -> new OracleEngine(jdbc, keys);
            case POSTGRESQL, DB2, INFORMIX, OTHER -> new Engine(jdbc, database, keys);
        };
    }

    public LexicalRules rules() {
        return database.rules();
    }

    /** The statements of a request, to be sent one by one. */
    public List<SqlText> split(String sql) {
        LexicalRules rules = rules();
        PlainText.requireOneSplit(sql, rules);
        List<SqlText> statements = StatementSplitter.split(sql, rules).stream()
                .map(statement -> SqlText.of(statement.text(sql), rules))
                .toList();
        // An unknown database may quote in ways that the lexer misreads, so its text is cut only where it must be.
        boolean whole = database == Database.OTHER
                && statements.size() > 1
                && statements.stream().allMatch(statement -> statement.control() == SqlText.Control.NONE);
        return whole ? List.of(SqlText.of(sql, rules)) : statements;
    }

    /** Throws if a client may not send this. */
    public void check(SqlText sql) {}

    /** Runs one statement. Its last completion is returned, once the statement has wholly succeeded. */
    public Completion run(SqlText sql, Request request, ClientState client, Results results) throws SQLException {
        carryIn(sql, client);
        Completion completion = new Completion(sql.command(), -1);
        switch (sql.control()) {
            case BEGIN -> begin();
            case COMMIT -> commit();
            case ROLLBACK -> rollback();
            case NONE -> completion = execute(sql, request, client, results);
        }
        carryOut(sql, client);
        return completion;
    }

    /** Call it after each request, or batch of requests that had all arrived before the first was run. */
    public void onOperationEnd() throws SQLException {}

    /** Call it between transactions: it frees whatever would hold up others. */
    public void onIdle() {
        lifting.forget();
    }

    void setReadOnly(boolean only) throws SQLException {
        jdbc.setReadOnly(only);
    }

    Completion execute(SqlText sql, Request request, ClientState client, Results results) throws SQLException {
        if (!sql.isQuery() && !sql.changesRows()) {
            compiled.forget(); // It may change what they mean, or need their locks.
        }
        boolean opens = opensTransaction(sql) && !inTransaction();
        if (opens) {
            begin();
        }
        try {
            return lifting.run(sql, request, results);
        } catch (SQLException e) {
            if (opens) {
                rollback();
            }
            throw e;
        }
    }

    /** Whether the driver must leave autocommit for this statement to mean anything. */
    boolean opensTransaction(SqlText sql) {
        return OPENING_VERBS.contains(sql.verb()) && OPENING_WORDS.contains(sql.word(1));
    }

    /** Gives the connection whatever of the client's state the statement could see. */
    void carryIn(SqlText sql, ClientState client) throws SQLException {}

    /** Saves what the statement changed of the state that follows the client. */
    void carryOut(SqlText sql, ClientState client) throws SQLException {}

    public Description describe(SqlText sql, List<ValueType> given, ClientState client) throws SQLException {
        if (sql.control() != SqlText.Control.NONE || opensTransaction(sql)) {
            return new Description(List.of(), List.of());
        }
        try (PreparedStatement statement = jdbc.prepareStatement(sql.text())) {
            ResultSetMetaData meta = cancellable(statement, () -> Optional.ofNullable(statement.getMetaData()))
                    .orElse(null);
            List<Column> columns = meta == null ? List.of() : columns(meta);
            return new Description(parameterTypes(statement, sql, given), columns);
        }
    }

    List<ValueType> parameterTypes(PreparedStatement statement, SqlText sql, List<ValueType> given) {
        List<ValueType> types = new ArrayList<>();
        for (int index = 0; index < sql.placeholders(); index++) {
            boolean known = index < given.size() && given.get(index) != ValueType.UNKNOWN;
            types.add(known ? given.get(index) : parameterType(statement, index + 1));
        }
        return types;
    }

    ValueType parameterType(PreparedStatement statement, int position) {
        try {
            ParameterMetaData meta = statement.getParameterMetaData();
            return JdbcTypes.valueType(meta.getParameterType(position), meta.getParameterTypeName(position));
        } catch (SQLException driverCannotTell) {
            return ValueType.UNKNOWN;
        }
    }

    public void begin() throws SQLException {
        jdbc.setAutoCommit(false);
    }

    /** Like {@link #rollback}, this does nothing outside a transaction. */
    public void commit() throws SQLException {
        if (inTransaction()) {
            jdbc.commit();
            jdbc.setAutoCommit(true);
        }
    }

    public void rollback() throws SQLException {
        if (inTransaction()) {
            jdbc.rollback();
            jdbc.setAutoCommit(true);
        }
    }

    Undo savepoint() throws SQLException {
        Savepoint savepoint = jdbc.setSavepoint();
        return () -> jdbc.rollback(savepoint);
    }

    public boolean inTransaction() throws SQLException {
        return !jdbc.getAutoCommit();
    }

    /** Asks the server. After a failure this also brings {@link #inTransaction} up to date. */
    public boolean isAlive() {
        try {
            return jdbc.isValid(VALIDATION_SECONDS);
        } catch (SQLException e) {
            return false;
        }
    }

    public String lastInsertId(ClientState client) throws SQLException {
        String sql = database.lastInsertIdSql(keys);
        if (sql.isEmpty()) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "this database has no last insert id",
                    "",
                    "Ask for generated keys, use RETURNING, or put lastinsertidfunction= in the connect string.");
        }
        return Objects.requireNonNullElse(queryText(sql), "0");
    }

    /** Interrupts the client's statement, if one is running, and never one of the relay's own. */
    public final void cancel() throws SQLException {
        synchronized (cancelLock) {
            if (running != null) {
                everCancelled = true;
                interrupt(running);
            }
        }
    }

    /** A cancel may still be on its way to such a connection, so no other client may have it. */
    public final boolean wasEverCancelled() {
        return everCancelled;
    }

    void interrupt(Statement statement) throws SQLException {
        statement.cancel();
    }

    final <T> T cancellable(Statement statement, Blocking<T> work) throws SQLException {
        synchronized (cancelLock) {
            running = statement;
        }
        try {
            return work.run();
        } finally {
            synchronized (cancelLock) {
                running = null;
            }
        }
    }

    /** Whether text without parameters must be prepared too. */
    boolean alwaysPrepares() {
        return false;
    }

    /** Whether a statement that has succeeded may stay compiled. */
    boolean keeps(SqlText sql) throws SQLException {
        return false;
    }

    /** The insert with parameters that have exactly its literals' effect, or null if it is to go as written. */
    @Nullable
    Request lift(LiteralInsert insert, boolean wantsKeys) throws SQLException {
        return null;
    }

    /** Inserts a batch. A failure's update counts must show which row was at fault, or be null. */
    void insertAll(String insert, int rows, Binder binder) throws SQLException {
        try (PreparedStatement statement = jdbc.prepareStatement(insert)) {
            for (int row = 0; row < rows; row++) {
                binder.bind(statement, row);
                statement.addBatch();
            }
            cancellable(statement, statement::executeBatch);
        }
    }

    /** For a driver whose batches don't tell. */
    final void insertOneByOne(String insert, int rows, Binder binder) throws SQLException {
        try (PreparedStatement statement = jdbc.prepareStatement(insert)) {
            for (int row = 0; row < rows; row++) {
                binder.bind(statement, row);
                try {
                    cancellable(statement, statement::executeUpdate);
                } catch (SQLException failure) {
                    throw batchFailure(failure, new int[row]);
                }
            }
        }
    }

    static BatchUpdateException batchFailure(SQLException failure, int @Nullable [] counts) {
        return new BatchUpdateException(
                failure.getMessage(), failure.getSQLState(), failure.getErrorCode(), counts, failure);
    }

    /** The text of a statement that has output parameters. */
    String callText(SqlText sql) {
        return sql.text();
    }

    /** Whether the driver may be asked for the keys that this statement generates. */
    boolean canReturnKeys(SqlText sql) {
        return sql.isInsert() && !sql.mentions("returning", "output") && driverHasKeys();
    }

    private boolean driverHasKeys() {
        if (driverHasKeys == null) {
            try {
                driverHasKeys = jdbc.getMetaData().supportsGetGeneratedKeys();
            } catch (SQLException driverCannotTell) {
                driverHasKeys = false;
            }
        }
        return driverHasKeys;
    }

    /** Whether each insert's completion should carry its last key, even if the client did not ask. */
    boolean needsLastKey() {
        return false;
    }

    /** Whether this column of the driver's generated keys is one; some drivers return the whole row. */
    boolean isKey(ResultSetMetaData meta, int position) throws SQLException {
        return meta.getColumnCount() == 1 || meta.isAutoIncrement(position);
    }

    void bind(PreparedStatement statement, int position, Value value) throws SQLException {
        JdbcTypes.bind(statement, position, value);
    }

    List<Column> columns(ResultSetMetaData meta) throws SQLException {
        return JdbcTypes.columns(meta);
    }

    Rows read(ResultSet rows, SqlText sql) throws SQLException {
        return new StandardRows(this, rows, columns(rows.getMetaData()));
    }

    Rows readListing(ResultSet rows, ListKind kind) throws SQLException {
        return new StandardRows(this, rows, JdbcTypes.columns(rows.getMetaData()));
    }

    @Nullable
    String text(ResultSet rows, int position, ValueType type) throws SQLException {
        if (type == ValueType.TIMESTAMP_WITH_ZONE && database == Database.OTHER) {
            return JdbcTypes.zonedText(rows, position);
        }
        String text = rows.getString(position);
        return text != null && type == ValueType.BOOLEAN ? text.toLowerCase(Locale.ROOT) : text;
    }

    void reportWarnings(Statement statement, Results results) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            results.notice(translate(warning));
        }
    }

    public RelayError translate(SQLException failure) {
        String state = failure.getSQLState();
        if (state == null || state.length() != 5) {
            state = failure instanceof SQLWarning ? "01000" : ErrorKind.DATABASE.sqlState();
        }
        return new RelayError(ErrorKind.DATABASE, withoutDriverText(String.valueOf(failure.getMessage())))
                .withCodes(state, failure.getErrorCode());
    }

    /** The database's own words in a driver's message. */
    String withoutDriverText(String message) {
        return message;
    }

    final void send(String sql) throws SQLException {
        try (Statement statement = jdbc.createStatement()) {
            statement.execute(sql);
        }
    }

    final @Nullable String queryText(String sql) throws SQLException {
        try (Statement statement = jdbc.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            return rows.next() ? rows.getString(1) : null;
        }
    }

    /** For the 64 bits of a signed or an unsigned number. */
    final long queryLong(String sql) throws SQLException {
        return new BigDecimal(Objects.requireNonNullElse(queryText(sql), "0")).longValue();
    }
}
