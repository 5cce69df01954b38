package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** Shorthand for the replication tests. */
final class Sql {
    interface Read {
        void run() throws SQLException;
    }

    private Sql() {}

    /** Gives the last statement's row count. */
    static int run(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
            return statement.getUpdateCount();
        }
    }

    static List<String> rows(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }

    /** The table's rows, read directly, after checking that every copy has the same. */
    static List<String> alike(List<TestDatabase> copies, String table) throws SQLException {
        List<List<String>> all = new ArrayList<>();
        for (TestDatabase copy : copies) {
            try (Connection direct = copy.connect()) {
                all.add(rows(direct, "select * from " + table).stream().sorted().toList());
            }
            assertThat(all.get(all.size() - 1))
                    .as(table + " on copy " + (all.size() - 1))
                    .isEqualTo(all.get(0));
        }
        return all.get(0);
    }

    static ReplicatedBackend backend(RunningRelay relay) {
        return (ReplicatedBackend) relay.instance().backend();
    }

    static List<String> serving(RunningRelay relay) {
        ReplicationStatus status = backend(relay).replication();
        return status.copies().stream()
                .filter(copy -> copy.role() != ReplicationStatus.Role.OUT
                        && status.problem().isEmpty())
                .map(ReplicationStatus.Copy::id)
                .toList();
    }

    /** Repeats a read until followers have answered so many queries. */
    static void awaitFollowerReads(RunningRelay relay, int count, Read read) {
        long wanted = followerReads(relay) + count;
        Await.until("a follower has answered", () -> {
            try {
                read.run();
            } catch (SQLException failure) {
                throw new AssertionError(failure);
            }
            return followerReads(relay) >= wanted;
        });
    }

    private static long followerReads(RunningRelay relay) {
        return backend(relay).replication().copies().stream()
                .filter(copy -> copy.role() == ReplicationStatus.Role.FOLLOWER)
                .mapToLong(ReplicationStatus.Copy::reads)
                .sum();
    }
}
