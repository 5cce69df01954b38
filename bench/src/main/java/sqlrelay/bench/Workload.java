package sqlrelay.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;

/** One kind of work on the table {@code item}, as a JDBC client and as an HTTP client would do it. */
record Workload(String id, String name, Kind kind, int rows, int clients) {
    private static final int TABLE_ROWS = 50_000;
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
            <Location /loaded>
              SetHandler ndb-cluster
              Table loaded
              AllowUpdate id name
            </Location>
            <Location /batch>
              SetHandler ndb-exec-batch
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

    static void createTables(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("create table item (id integer not null primary key, name varchar(40),"
                    + " price decimal(10,2), note varchar(100))");
            statement.execute("create table loaded (id integer, name varchar(40))");
        }
        try (PreparedStatement insert = connection.prepareStatement("insert into item values (?, ?, ?, ?)")) {
            connection.setAutoCommit(false);
            for (int id = 0; id < TABLE_ROWS; id++) {
                insert.setInt(1, id);
                insert.setString(2, "name " + id);
                insert.setBigDecimal(3, BigDecimal.valueOf(id % 9973 * 25L, 2));
                insert.setString(4, "note ".repeat(1 + id % 17));
                insert.addBatch();
            }
            insert.executeBatch();
            connection.commit();
        }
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

    Step through(HttpSocket http) {
        return () -> {
            int id = anyId();
            switch (kind) {
                case LOOK_UP -> requireAll(http.get("/item?id=" + id));
                case SCAN -> requireAll(http.get("/items?from=" + id + "&to=" + (id + rows)));
                case UPDATE -> http.post("/item?id=" + id, "{\"name\": \"name " + anyId() + "\"}");
                case LOAD -> requireAll(http.post("/batch", inserts()));
            }
        };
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
        requireAll(count);
    }

    private void requireAll(int count) {
        if (count != rows) {
            throw new IllegalStateException(count + " rows instead of " + rows);
        }
    }

    private void load(Connection connection, PreparedStatement statement) throws SQLException {
        connection.setAutoCommit(false);
        for (int row = 0; row < rows; row++) {
            statement.setInt(1, anyId());
            statement.setString(2, "name " + anyId());
            statement.addBatch();
        }
        statement.executeBatch();
        connection.commit();
        connection.setAutoCommit(true);
    }

    private String inserts() {
        StringJoiner batch = new StringJoiner(",", "[", "]");
        for (int row = 0; row < rows; row++) {
            batch.add("{\"method\": \"POST\", \"url\": \"/loaded\", \"body\": {\"id\": " + anyId()
                    + ", \"name\": \"name " + anyId() + "\"}}");
        }
        return batch.toString();
    }

    private int anyId() {
        return ThreadLocalRandom.current().nextInt(TABLE_ROWS - rows);
    }
}
