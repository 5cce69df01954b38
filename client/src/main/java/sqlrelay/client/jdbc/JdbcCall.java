package sqlrelay.client.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.Binds;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** A call with output parameters. {@link CallableMethods} presents it as a {@link CallableStatement}. */
final class JdbcCall extends JdbcPreparedStatement {
    private final String text;
    private final @Nullable CallText call;

    /** The JDBC type of each output, by its position from 1. */
    private final SortedMap<Integer, Integer> outputTypes = new TreeMap<>();

    private @Nullable ResultSet outputs;
    private @Nullable Boolean isProcedure;

    JdbcCall(JdbcConnection connection, int resultSetType, String text) {
        super(connection, resultSetType, text, null);
        this.text = text;
        this.call = CallText.parse(text, connection.target.rules());
    }

    void register(int parameter, int jdbcType) throws SQLException {
        SqlErrors.index("parameter", parameter, parameters.length);
        outputTypes.put(parameter, jdbcType);
    }

    /** The outputs as one row, with a column for each parameter. */
    ResultSet outputs() throws SQLException {
        if (outputs == null) {
            throw SqlErrors.misuse("there are no output values; register the outputs and execute the call first");
        }
        return outputs;
    }

    void checkRegistered(int parameter) throws SQLException {
        if (!outputTypes.containsKey(parameter)) {
            throw SqlErrors.invalid("parameter " + parameter + " is not registered as an output");
        }
    }

    boolean isCursor(int parameter) {
        return outputTypes.getOrDefault(parameter, Types.NULL) == Types.REF_CURSOR;
    }

    @Nullable
    ResultSet openCursor(int parameter) throws SQLException {
        String name = outputs().getString(parameter);
        if (name == null) {
            return null;
        }
        if (product() != Product.POSTGRESQL) {
            RelayResult rows = SqlErrors.call(() -> cursor.fetchFromBindCursor(Integer.toString(parameter)));
            return new StreamedResultSet(this, rows, maxRows, true);
        }
        Statement fetch = connection.createStatement();
        fetch.closeOnCompletion();
        return fetch.executeQuery("fetch all in " + product().quote(name));
    }

    @Override
    public boolean execute() throws SQLException {
        outputs = null;
        boolean outputsAreColumns = product() == Product.POSTGRESQL || product() == Product.SQLITE;
        return outputsAreColumns ? executeAsQuery() : executeWithOutputBinds();
    }

    @Override
    public long[] executeLargeBatch() throws SQLException {
        if (!outputTypes.isEmpty()) {
            throw SqlErrors.misuse("a batch of calls can't have outputs");
        }
        cursor.prepareQuery(JdbcSql.of(text, connection.target, true, null).text());
        return super.executeLargeBatch();
    }

    private boolean executeWithOutputBinds() throws SQLException {
        JdbcSql sql = JdbcSql.of(text, connection.target, true, null);
        Binds binds = cursor.prepareQuery(sql.text()).binds();
        for (int index = 0; index < parameters.length; index++) {
            String name = Integer.toString(index + 1);
            Integer type = outputTypes.get(index + 1);
            if (type == null) {
                binds.inputBind(name, required(parameters, index));
            } else if (type == Types.REF_CURSOR) {
                binds.defineOutputBindCursor(name);
            } else if (parameters[index] == null) {
                binds.defineOutputBind(name, ValueType.ofJdbc(type));
            } else {
                binds.defineInputOutputBind(name, ToValue.retyped(required(parameters, index), type, product()));
            }
        }
        boolean hasResultSet = executePrepared(sql, null);
        keepOutputs(SqlErrors.call(() -> outputTypes.keySet().stream()
                .map(parameter -> cursor.outputs().getOutputBind(parameter.toString()))
                .toList()));
        return hasResultSet;
    }

    /** Where outputs are simply the columns of a row. A function takes no argument for them; a procedure takes NULL. */
    private boolean executeAsQuery() throws SQLException {
        List<Value> inputs = new ArrayList<>();
        String query = text;
        if (call == null) {
            addInputs(inputs, 0, parameters.length);
        } else {
            boolean procedure = !call.hasResult() && isProcedure(call.bareName());
            StringJoiner arguments = new StringJoiner(", ", call.name() + "(", ")");
            int index = call.hasResult() ? 1 : 0;
            for (String argument : call.arguments()) {
                int count = JdbcSql.of(argument, connection.target, true, null).parameterCount();
                if (procedure || !argument.equals("?") || !isOnlyOutput(index)) {
                    arguments.add(argument);
                    addInputs(inputs, index, index + count);
                }
                index += count;
            }
            query = (procedure ? "call " : product() == Product.POSTGRESQL ? "select * from " : "select ") + arguments;
        }
        JdbcSql sql = JdbcSql.of(query, connection.target, true, null);
        Binds binds = cursor.prepareQuery(sql.text()).binds();
        for (int index = 0; index < inputs.size(); index++) {
            binds.inputBind(Integer.toString(index + 1), inputs.get(index));
        }
        boolean hasResultSet = executePrepared(sql, null);
        if (outputTypes.isEmpty()) {
            return hasResultSet;
        }
        JdbcResultSet rows = (JdbcResultSet) getResultSet();
        Row row = rows != null && rows.next() ? rows.row : null;
        if (row == null || row.size() < outputTypes.size()) {
            throw SqlErrors.invalid(
                    "the call gave fewer values than the " + outputTypes.size() + " outputs registered");
        }
        keepOutputs(
                IntStream.range(0, outputTypes.size()).mapToObj(row::getValue).toList());
        return getMoreResults();
    }

    @Override
    public long updateCount(boolean hasResultSet) throws SQLException {
        // A function that returns nothing still gives a row.
        return Math.max(getLargeUpdateCount(), 0);
    }

    private void addInputs(List<Value> inputs, int from, int to) throws SQLException {
        for (int index = from; index < to; index++) {
            inputs.add(isOnlyOutput(index) ? Value.NULL : required(parameters, index));
        }
    }

    private boolean isOnlyOutput(int index) {
        return parameters[index] == null && outputTypes.containsKey(index + 1);
    }

    private boolean isProcedure(String name) throws SQLException {
        if (isProcedure == null) {
            isProcedure = product() == Product.POSTGRESQL
                    && connection.ask(relay -> {
                        try (RelayCursor lookUp = relay.cursor()) {
                            lookUp.prepareQuery(
                                    "select 1 from pg_catalog.pg_proc where proname = $1 and prokind = 'p'");
                            lookUp.binds().inputBind("1", name);
                            return lookUp.executeQuery().next();
                        }
                    });
        }
        return isProcedure;
    }

    private void keepOutputs(List<Value> registered) throws SQLException {
        List<Column> columns = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        for (int parameter = 1, next = 0; parameter <= parameters.length; parameter++) {
            columns.add(Column.of("", ValueType.ofJdbc(outputTypes.getOrDefault(parameter, Types.OTHER))));
            values.add(outputTypes.containsKey(parameter) ? registered.get(next++) : Value.NULL);
        }
        outputs = new HeldResultSet(null, columns, List.of(Row.of(columns, values)));
        outputs.next();
    }
}
