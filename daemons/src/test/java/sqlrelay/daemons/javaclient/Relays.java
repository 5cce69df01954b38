package sqlrelay.daemons.javaclient;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayResult;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** One relay with a sqlrclient listener for each database, shared by this package's tests and stopped with the JVM. */
enum Relays {
    POSTGRESQL("serial primary key", "bytea"),
    SQLITE("integer primary key", "blob"),
    MARIADB("int auto_increment primary key", "longblob");

    final String identityType;
    final String binaryType;

    private static final Map<Relays, TestDatabase> DATABASES = new HashMap<>();
    private static final Map<Relays, RunningRelay> RELAYS = new HashMap<>();

    Relays(String identityType, String binaryType) {
        this.identityType = identityType;
        this.binaryType = binaryType;
    }

    TestDatabase database() {
        return DATABASES.computeIfAbsent(this, kind -> TestDatabase.create(name().toLowerCase(Locale.ROOT)));
    }

    RunningRelay relay() {
        return RELAYS.computeIfAbsent(
                this,
                kind -> RunningRelay.inFrontOf(database())
                        .listener("sqlrclient")
                        .start());
    }

    RelayConnection connect() {
        return new RelayConnection(settingsFor(relay()));
    }

    String url() {
        return RunningRelay.url("sqlrclient", relay().port("sqlrclient"));
    }

    Connection jdbc() throws SQLException {
        return relay().connectBy("sqlrclient");
    }

    static ConnectionSettings settingsFor(RunningRelay relay) {
        return new ConnectionSettings()
                .address("127.0.0.1", relay.port("sqlrclient"))
                .login(RunningRelay.USER, RunningRelay.PASSWORD)
                .setResponseTimeout(Duration.ofSeconds(30));
    }

    /** The first value of each remaining row. */
    static List<String> column(RelayResult result) {
        List<String> values = new ArrayList<>();
        while (result.next()) {
            values.add(result.row().getString(0));
        }
        return values;
    }

    /** The named values of each remaining row, with spaces between. */
    static List<String> rows(ResultSet results, String... labels) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (results) {
            while (results.next()) {
                StringJoiner row = new StringJoiner(" ");
                for (String label : labels) {
                    row.add(results.getString(label));
                }
                rows.add(row.toString());
            }
        }
        return rows;
    }

    /** Waits until PostgreSQL runs a statement that holds this text. */
    static void awaitRunning(String text) {
        Await.until(
                "the statement runs",
                () -> POSTGRESQL
                                .database()
                                .queryLong(
                                        "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and query like '%"
                                                + text + "%'")
                        == 1);
    }
}
