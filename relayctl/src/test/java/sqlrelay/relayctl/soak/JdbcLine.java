package sqlrelay.relayctl.soak;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;
import sqlrelay.client.RelayConnection;

/** A client that uses a JDBC driver. */
final class JdbcLine implements Line {
    /** Any other error tells a client that its write did not happen, and it would send it again. */
    private static final Pattern LEAVES_DOUBT = Pattern.compile("08...|57P0.|40003");

    private static final int CONNECTION_KILLED = 1927;

    private final Connection connection;
    private final Dialect dialect;
    private final boolean pastesValues;
    private boolean isCommitting;
    private boolean isPinned;

    /** @param pastesValues writes them into the SQL, where the driver would add casts that only PostgreSQL knows */
    JdbcLine(String url, Dialect dialect, boolean pastesValues) throws SQLException {
        this.connection = DriverManager.getConnection(url, Site.USER, Site.PASSWORD);
        this.dialect = dialect;
        this.pastesValues = pastesValues;
    }

    @Override
    public List<Long> read(Call call) throws SQLException {
        List<Long> numbers = new ArrayList<>();
        try (PreparedStatement statement = prepare(call);
                ResultSet rows = statement.executeQuery()) {
            int columns = call.query() == Query.BULK ? 1 : rows.getMetaData().getColumnCount();
            while (rows.next()) {
                for (int column = 1; column <= columns; column++) {
                    numbers.add(rows.getLong(column));
                }
            }
        }
        return numbers;
    }

    @Override
    public void write(List<Call> calls) throws SQLException {
        isCommitting = calls.size() == 1;
        try {
            connection.setAutoCommit(isCommitting);
            update(calls);
            if (!isCommitting) {
                isCommitting = true;
                connection.commit();
            }
        } catch (SQLException failure) {
            isCommitting &= failure.getErrorCode() == CONNECTION_KILLED
                    || LEAVES_DOUBT
                            .matcher(String.valueOf(failure.getSQLState()))
                            .matches();
            throw failure;
        }
        connection.setAutoCommit(true);
    }

    @Override
    public boolean isInDoubt() {
        return isCommitting;
    }

    @Override
    public void rehearse(List<Call> calls) throws SQLException {
        connection.setAutoCommit(false);
        update(calls);
        connection.rollback();
        connection.setAutoCommit(true);
    }

    @Override
    public long setMarker(long value) throws SQLException {
        execute(dialect.setMarker(value));
        return value;
    }

    @Override
    public void pin() throws SQLException {
        execute(isPinned ? "drop table mine" : "create temporary table mine (n int)");
        isPinned = !isPinned;
    }

    /** Unlike a statement's cancel, these reach a commit too. */
    @Override
    public void cancel() throws SQLException {
        if (connection instanceof PGConnection postgres) {
            postgres.cancelQuery();
        } else if (connection instanceof org.mariadb.jdbc.Connection mariaDb) {
            mariaDb.cancelCurrentQuery();
        } else {
            connection.unwrap(RelayConnection.class).cancel();
        }
    }

    @Override
    public boolean recover() {
        try {
            if (!connection.getAutoCommit()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
            return !connection.isClosed();
        } catch (SQLException lost) {
            return false;
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException lost) {
            // Its socket is closed all the same.
        }
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private void update(List<Call> calls) throws SQLException {
        for (Call call : calls) {
            try (PreparedStatement statement = prepare(call)) {
                int count = statement.executeUpdate();
                if (count != 1) {
                    throw new AssertionError(call + " changed " + count + " rows");
                }
            }
        }
    }

    private PreparedStatement prepare(Call call) throws SQLException {
        String sql = call.query().positional(dialect);
        if (pastesValues) {
            return connection.prepareStatement(
                    sql.replace("?", "%d").formatted(call.values().toArray()));
        }
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int index = 0; index < call.values().size(); index++) {
            statement.setLong(index + 1, call.values().get(index));
        }
        return statement;
    }
}
