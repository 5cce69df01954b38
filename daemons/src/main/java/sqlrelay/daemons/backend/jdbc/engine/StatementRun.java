package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.Request.Parameter;

/** One execution of one statement: its binds, every result in turn, its outputs and its keys. */
final class StatementRun {
    /** Few enough that the driver's buffer stays small even when rows are large. */
    private static final int FETCH_SIZE = 200;

    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d{1,18}");

    private final Engine engine;
    private final SqlText sql;
    private final List<Parameter> parameters;
    private final List<Parameter> inputs;
    private final Results results;
    private final boolean wantsKeys;
    private final boolean wantsEveryKey;

    /** Outputs that have no placeholder are the values of the first row, as with Firebird's procedures. */
    private final boolean outputsFromRow;

    private final boolean isCall;

    /** The latest result's completion, which waits until it is known whether that result is the last. */
    private @Nullable Completion pending;

    private byte[][] firstRow = {};
    private boolean isReusable;

    private interface Closing extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    StatementRun(Engine engine, SqlText sql, Request request, Results results) {
        this.engine = engine;
        this.sql = sql;
        this.results = results;
        parameters = request.parameters();
        inputs = new ArrayList<>(parameters.size());
        boolean hasOutputs = false;
        for (Parameter parameter : parameters) {
            hasOutputs |= parameter.direction() != Direction.IN;
            if (isInput(parameter)) {
                inputs.add(parameter);
            }
        }
        outputsFromRow = inputs.size() < parameters.size() && inputs.size() == sql.placeholders();
        isCall = hasOutputs && !outputsFromRow;
        wantsEveryKey = request.wantsGeneratedKeys();
        wantsKeys = (wantsEveryKey || engine.needsLastKey()) && engine.canReturnKeys(sql);
    }

    Completion run() throws SQLException {
        Statement statement = create();
        return engine.cancellable(statement, () -> {
            // Closing is part of the work: a driver may commit there, or read what is left of a result.
            Closing closing = () -> close(statement);
            try (closing) {
                statement.setFetchSize(FETCH_SIZE);
                readResults(statement, start(statement));
                engine.reportWarnings(statement, results);
                Completion last = finish(statement);
                isReusable = !isCall && !inputs.isEmpty() && SqlText.isWorthKeeping(sql.text()) && engine.keeps(sql);
                return last;
            }
        });
    }

    private void close(Statement statement) throws SQLException {
        if (isReusable) {
            engine.compiled.keep((PreparedStatement) statement, sql, wantsKeys);
        } else {
            statement.close();
        }
    }

    private Statement create() throws SQLException {
        if (isCall) {
            return engine.jdbc.prepareCall(engine.callText(sql));
        }
        if (inputs.isEmpty() && !engine.alwaysPrepares()) {
            return engine.jdbc.createStatement();
        }
        return engine.compiled.take(sql, wantsKeys);
    }

    private boolean start(Statement statement) throws SQLException {
        results.checkCancelled();
        if (!(statement instanceof PreparedStatement prepared)) {
            statement.setEscapeProcessing(sql.verb().equals("{"));
            return wantsKeys
                    ? statement.execute(sql.text(), Statement.RETURN_GENERATED_KEYS)
                    : statement.execute(sql.text());
        }
        int position = 0;
        for (Parameter parameter : isCall ? parameters : inputs) {
            position++;
            if (isInput(parameter)) {
                engine.bind(prepared, position, parameter.value());
            }
            if (isCall && parameter.direction() != Direction.IN) {
                boolean isCursor = parameter.direction() == Direction.OUT_CURSOR;
                int type = isCursor
                        ? Types.REF_CURSOR
                        : JdbcTypes.sqlType(parameter.value().type());
                ((CallableStatement) prepared).registerOutParameter(position, type);
            }
        }
        return prepared.execute();
    }

    private void readResults(Statement statement, boolean firstHasRows) throws SQLException {
        for (boolean hasRows = firstHasRows; ; hasRows = statement.getMoreResults()) {
            if (hasRows) {
                readRows(statement.getResultSet(), sql.command());
                continue;
            }
            long count = statement.getUpdateCount();
            if (count == -1) {
                return;
            }
            flushPending();
            pending = new Completion(
                    sql.command(), sql.changesRows() ? count : -1, List.of(), wantsKeys ? keys(statement) : List.of());
        }
    }

    private void readRows(ResultSet resultSet, String command) throws SQLException {
        flushPending();
        Rows rows = engine.read(resultSet, sql);
        results.columns(rows.columns());
        long count = 0;
        for (byte[][] row = rows.next(); row != null; row = rows.next()) {
            if (count++ == 0 && outputsFromRow) {
                firstRow = row;
            }
            results.row(row);
            // A write's rows are read to the end: it may have taken effect, so only the database can call it cancelled.
            if (sql.isQuery()) {
                results.checkCancelled();
            }
        }
        pending = new Completion(command, count);
    }

    private Completion finish(Statement statement) throws SQLException {
        List<Value> outputs = new ArrayList<>();
        List<ResultSet> cursors = new ArrayList<>();
        for (int index = 0; index < parameters.size(); index++) {
            Direction direction = parameters.get(index).direction();
            ValueType type = parameters.get(index).value().type();
            if (direction == Direction.OUT_CURSOR) {
                cursors.add(cursor(statement, index + 1));
            } else if (direction != Direction.IN && isCall) {
                outputs.add(JdbcTypes.output((CallableStatement) statement, index + 1, type));
            } else if (direction != Direction.IN) {
                outputs.add(new Value(type, outputs.size() < firstRow.length ? firstRow[outputs.size()] : null));
            }
        }
        Completion last = Objects.requireNonNullElseGet(pending, () -> new Completion(sql.command(), -1));
        pending = new Completion(last.command(), last.rowCount(), outputs, last.generatedKeys());
        for (ResultSet cursor : cursors) {
            try (cursor) {
                readRows(cursor, "SELECT");
            }
        }
        return Objects.requireNonNull(pending);
    }

    private static ResultSet cursor(Statement statement, int position) throws SQLException {
        if (statement instanceof CallableStatement call && call.getObject(position) instanceof ResultSet rows) {
            return rows;
        }
        throw new RelayError(ErrorKind.INVALID_INPUT, "the statement opened no cursor for parameter " + position);
    }

    private List<Value> keys(Statement statement) throws SQLException {
        List<Value> keys = new ArrayList<>();
        try (ResultSet rows = statement.getGeneratedKeys()) {
            ResultSetMetaData meta = rows.getMetaData();
            int position = 1;
            while (position <= meta.getColumnCount() && !engine.isKey(meta, position)) {
                position++;
            }
            while (position <= meta.getColumnCount() && rows.next()) {
                String key = rows.getString(position);
                if (key != null) {
                    if (!wantsEveryKey) {
                        keys.clear();
                    }
                    keys.add(Value.of(WHOLE_NUMBER.matcher(key).matches() ? ValueType.BIGINT : ValueType.TEXT, key));
                }
            }
        }
        return keys;
    }

    private void flushPending() {
        if (pending != null) {
            results.complete(pending);
            pending = null;
        }
    }

    static boolean isInput(Parameter parameter) {
        return parameter.direction() == Direction.IN || parameter.direction() == Direction.IN_OUT;
    }
}
