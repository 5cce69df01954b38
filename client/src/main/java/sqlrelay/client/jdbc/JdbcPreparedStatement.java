package sqlrelay.client.jdbc;

import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.TransactionState;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** A statement with parameters. Preparing costs no round trip: the relay keeps the plans. */
class JdbcPreparedStatement extends JdbcStatement implements ParameterSetters {
    final @Nullable Value[] parameters;

    private final JdbcSql sql;
    private final @Nullable List<String> keys;
    private final List<@Nullable Value[]> batch = new ArrayList<>();

    JdbcPreparedStatement(JdbcConnection connection, int resultSetType, String text, @Nullable List<String> keys) {
        super(connection, resultSetType);
        this.sql = JdbcSql.of(text, connection.target, true, keys);
        this.keys = keys;
        this.parameters = new Value[sql.parameterCount()];
        cursor.prepareQuery(sql.text());
        setPoolable(true);
    }

    @Override
    public void bind(int parameter, Value value) throws SQLException {
        parameters[SqlErrors.index("parameter", parameter, parameters.length)] = value;
    }

    @Override
    public Product product() {
        return connection.target.product();
    }

    @Override
    public void clearParameters() {
        Arrays.fill(parameters, null);
    }

    @Override
    public boolean execute() throws SQLException {
        setBinds(parameters);
        return executePrepared(sql, keys);
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
        return resultSet(execute());
    }

    @Override
    public long executeLargeUpdate() throws SQLException {
        return updateCount(execute());
    }

    @Override
    public int executeUpdate() throws SQLException {
        return SqlOverloads.toInt(executeLargeUpdate());
    }

    @Override
    public void addBatch() throws SQLException {
        checkOpen();
        for (int index = 0; index < parameters.length; index++) {
            required(parameters, index);
        }
        batch.add(parameters.clone());
    }

    @Override
    public void clearBatch() {
        batch.clear();
    }

    /** In autocommit mode, a batch that changes rows is one transaction: all of it takes effect, or none. */
    @Override
    public long[] executeLargeBatch() throws SQLException {
        start(sql, keys);
        for (@Nullable Value[] values : batch) {
            setBinds(values);
            cursor.addBatch();
        }
        RelayConnection relay = connection.relay;
        boolean ownTransaction = sql.changesRows()
                && batch.size() > 1
                && connection.getAutoCommit()
                && relay.transactionState() == TransactionState.IDLE;
        batch.clear();
        LongStream.Builder counts = LongStream.builder();
        try {
            return connection.canceller.withTimeout(timeoutSeconds, () -> {
                connection.beginFor(cursor);
                if (ownTransaction) {
                    cursor.beginTransactions(true);
                }
                cursor.executeBatch(result -> {
                    counts.add(result.affectedRows() < 0 ? SUCCESS_NO_INFO : result.affectedRows());
                    if (generatedKeys != null) {
                        generatedKeys.addFrom(result, sql);
                    }
                });
                if (ownTransaction) {
                    relay.commit();
                }
                return counts.build().toArray();
            });
        } catch (SQLException failure) {
            long[] done = counts.build().toArray();
            cursor.prepareQuery(sql.text());
            if (ownTransaction && !relay.isBroken()) {
                generatedKeys = null;
                SqlErrors.run(relay::rollback);
            }
            throw batchFailure(done.length, ownTransaction ? new long[0] : done, failure);
        }
    }

    @Override
    public @Nullable ResultSetMetaData getMetaData() throws SQLException {
        ResultSet current = getResultSet();
        if (current != null) {
            return current.getMetaData();
        }
        List<Column> columns = sql.returnsKeys() ? List.of() : describe().columns();
        return columns.isEmpty() ? null : new ColumnsMetaData(columns);
    }

    @Override
    public ParameterMetaData getParameterMetaData() throws SQLException {
        return new ParametersMetaData(describe().parameters());
    }

    @Override
    public boolean executeForKeys(String text, @Nullable List<String> wanted) throws SQLException {
        throw takesNoText();
    }

    @Override
    public void addBatch(String text) throws SQLException {
        throw takesNoText();
    }

    static Value required(@Nullable Value[] values, int index) throws SQLException {
        Value value = values[index];
        if (value == null) {
            throw new SQLException("parameter " + (index + 1) + " has no value", "07001");
        }
        return value;
    }

    private void setBinds(@Nullable Value[] values) throws SQLException {
        for (int index = 0; index < values.length; index++) {
            cursor.binds().inputBind(Integer.toString(index + 1), required(values, index));
        }
    }

    private RelayConnection.Description describe() throws SQLException {
        List<ValueType> types = Arrays.stream(parameters)
                .map(value -> value == null ? ValueType.UNKNOWN : value.type())
                .toList();
        return connection.ask(relay -> relay.describe(sql.text(), types));
    }

    private static SQLException takesNoText() {
        return SqlErrors.misuse("a prepared statement runs its own SQL; use a plain Statement for other text");
    }
}
