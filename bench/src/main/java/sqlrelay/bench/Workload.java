package sqlrelay.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One kind of work on the table {@code item}, as a JDBC client and as an HTTP client would do it. */
record Workload(String name, Kind kind, int rows, int clients) {
    static final int TABLE_ROWS = 50_000;
    static final String ENDPOINTS = """
            <Location /item>
              SetHandler ndb-cluster
              SELECT id, name, price, note FROM item WHERE PRIMARY KEY = $id;
              AllowUpdate name
            </Location>
            <Location /items>
              SetHandler ndb-cluster
              SELECT id, name, price, note FROM item USING ORDERED INDEX PRIMARY WHERE id >= $from AND id < $to;
            </Location>
            """;

    enum Kind {
        LOOK_UP,
        SCAN,
        UPDATE,
        LOAD
    }

    /** One client's next request. */
    interface Step {
        void run() throws IOException, SQLException;
    }

    Step through(Connection connection) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(
                switch (kind) {
                    case LOOK_UP -> "select id, name, price, note from item where id = ?";
                    case SCAN -> "select id, name, price, note from item where id >= ? and id < ?";
                    case UPDATE -> "update item set name = ? where id = ?";
                    case LOAD -> "insert into loaded (id, name) values (?, ?)";
                });
        return switch (kind) {
            case LOOK_UP, SCAN -> () -> read(statement);
            case UPDATE ->
                () -> {
                    statement.setString(1, "name " + anyId());
                    statement.setInt(2, anyId());
                    statement.executeUpdate();
                };
            case LOAD -> () -> load(connection, statement);
        };
    }

    /** Null for a load, for which HTTP has no counterpart. */
    @Nullable
    Step through(URI server, String authorization) {
        return kind == Kind.LOAD ? null : () -> request(server, authorization);
    }

    private void read(PreparedStatement statement) throws SQLException {
        int first = anyId();
        statement.setInt(1, first);
        if (kind == Kind.SCAN) {
            statement.setInt(2, first + rows);
        }
        int count = 0;
        try (ResultSet result = statement.executeQuery()) {
            while (result.next()) {
                boolean whole = result.getInt(1) >= first
                        && result.getString(2) != null
                        && result.getBigDecimal(3) != null
                        && result.getString(4) != null;
                count += whole ? 1 : 0;
            }
        }
        if (count != rows) {
            throw new IllegalStateException(count + " rows instead of " + rows);
        }
    }

    private void load(Connection connection, PreparedStatement statement) throws SQLException {
        connection.setAutoCommit(false);
        for (int row = 0; row < rows; row++) {
            statement.setInt(1, row);
            statement.setString(2, "name " + row);
            statement.addBatch();
        }
        statement.executeBatch();
        connection.commit();
        connection.setAutoCommit(true);
    }

    private void request(URI server, String authorization) throws IOException {
        int first = anyId();
        String path = kind == Kind.SCAN ? "/items?from=" + first + "&to=" + (first + rows) : "/item?id=" + first;
        HttpURLConnection http =
                (HttpURLConnection) server.resolve(path).toURL().openConnection();
        http.setRequestProperty("Authorization", authorization);
        if (kind == Kind.UPDATE) {
            http.setDoOutput(true);
            http.getOutputStream().write(("name=n" + anyId()).getBytes(StandardCharsets.UTF_8));
        }
        try (InputStream body = http.getInputStream()) {
            body.transferTo(OutputStream.nullOutputStream());
        }
    }

    private int anyId() {
        return ThreadLocalRandom.current().nextInt(TABLE_ROWS - rows);
    }
}
