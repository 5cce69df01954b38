package sqlrelay.daemons.control;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.Protocol;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;

/** A relay that is run from a file inside the test's JVM, and driven through its control socket. */
public class ControlledRelay implements AutoCloseable {
    static final String ADMIN = "boss";

    final Path file;
    public final StateDirectory state;
    protected final Daemon daemon;
    public final ControlClient control;

    public ControlledRelay(Path folder, String xml) throws IOException {
        file = Files.writeString(Files.createDirectories(folder).resolve("sqlrelay.conf"), xml);
        state = new StateDirectory(folder.resolve("state"));
        daemon = Daemon.start(
                new Daemon.Launch(state, file, null, "", List.of()),
                ConfigLoader.load(file).orThrow().instances());
        control = ControlClient.find(state, file, "", 0, 0).get(0).client();
    }

    static RunningRelay.Builder withAdmin(RunningRelay.Builder builder) {
        return builder.user(ADMIN, RunningRelay.PASSWORD, "admin='yes'");
    }

    public List<String> reload(String xml) throws IOException {
        Files.writeString(file, xml);
        return control.reload("");
    }

    public InstanceStatus status() {
        return control.status("", 100, 100).instances().get(0);
    }

    ClientStatus awaitClient(ClientStatus.State state) {
        Await.until(
                "a client is " + state, () -> status().clients().stream().anyMatch(client -> client.state() == state));
        return status().clients().stream()
                .filter(client -> client.state() == state)
                .findFirst()
                .orElseThrow();
    }

    public int port(Protocol protocol) {
        return daemon.relay().listeners().stream()
                .filter(listener -> listener.config().protocol() == protocol)
                .findFirst()
                .orElseThrow()
                .port();
    }

    Connection connect() throws SQLException {
        return connect(RunningRelay.ID, RunningRelay.USER);
    }

    Connection connect(String database, String user) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:%d/%s".formatted(port(Protocol.POSTGRESQL), database),
                user,
                RunningRelay.PASSWORD);
    }

    @Override
    public void close() {
        daemon.close();
    }

    /** Runs a statement, and returns its rows by column name. */
    static List<Map<String, String>> run(Connection connection, String sql) throws SQLException {
        List<Map<String, String>> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
            while (result != null && result.next()) {
                Map<String, String> row = new LinkedHashMap<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.put(result.getMetaData().getColumnLabel(column), result.getString(column));
                }
                rows.add(row);
            }
        }
        return rows;
    }
}
