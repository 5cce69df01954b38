package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Row;

/** A bulk load: batched inserts in a transaction of their own, or behind a savepoint in the client's. */
public final class Loader {
    private static final Set<ValueType> TYPED = Set.of(
            ValueType.BINARY, ValueType.BOOLEAN, ValueType.DATE, ValueType.TIME, ValueType.TIMESTAMP, ValueType.JSON);

    private final Engine engine;
    private final ClientState client;
    private final SqlText insert;
    private final List<Column> columns;
    private final boolean ownsTransaction;
    private final Engine.Undo undo;
    private long stored;

    private Loader(Engine engine, ClientState client, SqlText insert, List<Column> columns) throws SQLException {
        this.engine = engine;
        this.client = client;
        this.insert = insert;
        this.columns = columns;
        ownsTransaction = !engine.inTransaction();
        if (ownsTransaction) {
            engine.carryIn(insert, client);
            engine.begin();
        }
        undo = ownsTransaction ? engine::rollback : engine.savepoint();
    }

    /** The names are the client's, so {@code vet} treats each statement as if the client had sent it. */
    public static Loader open(
            Engine engine, ClientState client, String table, List<String> names, Function<String, SqlText> vet)
            throws SQLException {
        String list = String.join(", ", names);
        SqlText shape = vet.apply("select %s from %s where 1 = 0".formatted(names.isEmpty() ? "*" : list, table));
        List<Column> columns = engine.describe(shape, List.of(), client).columns();
        SqlText insert = vet.apply("insert into %s %s values (%s)"
                .formatted(
                        table,
                        names.isEmpty() ? "" : "(" + list + ")",
                        String.join(", ", Collections.nCopies(columns.size(), "?"))));
        return new Loader(engine, client, insert, columns);
    }

    /** The caller aborts the load if this fails. */
    public void add(List<? extends Row> rows, Results results) throws SQLException {
        results.checkCancelled();
        engine.carryIn(insert, client);
        try {
            engine.insertAll(
                    insert.text(), rows.size(), (statement, row) -> bind(statement, rows.get(row), stored + row));
            stored += rows.size();
        } catch (BatchUpdateException failure) {
            int[] counts = failure.getUpdateCounts();
            if (counts == null) {
                throw failure;
            }
            // A driver either stops at the bad row, or goes on and marks it.
            throw atRow(
                    failure,
                    stored
                            + IntStream.of(counts)
                                    .takeWhile(count -> count != Statement.EXECUTE_FAILED)
                                    .count());
        } finally {
            engine.carryOut(insert, client);
        }
    }

    private void bind(PreparedStatement statement, Row row, long rowsBefore) {
        if (row.size() != columns.size()) {
            throw new RelayError(
                            ErrorKind.INVALID_INPUT,
                            "a row has %d values for %d columns".formatted(row.size(), columns.size()))
                    .withPosition(position(rowsBefore));
        }
        try {
            for (int index = 0; index < row.size(); index++) {
                ValueType type = columns.get(index).type();
                // The database converts the rest from text itself, as it would a literal.
                boolean typed = TYPED.contains(type);
                engine.bind(statement, index + 1, new Value(typed ? type : ValueType.UNKNOWN, row.bytes(index)));
            }
        } catch (SQLException failure) {
            throw atRow(failure, rowsBefore);
        }
    }

    private RelayError atRow(SQLException failure, long rowsBefore) {
        return engine.translate(failure).withPosition(position(rowsBefore));
    }

    private static int position(long rowsBefore) {
        return rowsBefore < Integer.MAX_VALUE ? (int) rowsBefore + 1 : 0;
    }

    public long finish() throws SQLException {
        if (ownsTransaction) {
            engine.commit();
        }
        return stored;
    }

    public void abort() throws SQLException {
        // The failure may have ended the transaction already.
        if (engine.isAlive() && engine.inTransaction()) {
            undo.run();
        }
    }
}
