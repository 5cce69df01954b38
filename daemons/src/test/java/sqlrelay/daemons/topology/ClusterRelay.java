package sqlrelay.daemons.topology;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.control.Daemon;
import sqlrelay.testkit.Await;

/** A relay that is run from a file, keeps its state in a folder, and is watched through its control socket. */
final class ClusterRelay implements AutoCloseable {
    static final String OTHER_USER = "other";

    final StateDirectory state;
    final ControlClient control;
    private final Path file;
    private final Daemon daemon;

    ClusterRelay(Path folder, RunningRelay.Builder config) throws IOException {
        file = Files.writeString(Files.createDirectories(folder).resolve("sqlrelay.conf"), config.xml());
        state = new StateDirectory(folder.resolve("state"));
        daemon = Daemon.start(
                new Daemon.Launch(state, file, null, "", List.of()),
                ConfigLoader.load(file).orThrow().instances());
        control = ControlClient.find(state, file, "", 0, 0).get(0).client();
    }

    /** An instance with no server yet, and a listener for the database's own protocol. */
    static RunningRelay.Builder config(String dbase) {
        return RunningRelay.of(dbase)
                .listener(dbase)
                .user(OTHER_USER, RunningRelay.PASSWORD, "")
                .set("connections", 3)
                .set("maxconnections", 12);
    }

    int port(int listener) {
        return daemon.relay().listeners().get(listener).port();
    }

    void reload(RunningRelay.Builder config) throws IOException {
        Files.writeString(file, config.xml());
        control.reload("");
    }

    List<ServerStatus> servers() {
        return control.status("", 0, 0).instances().get(0).servers();
    }

    void awaitUp(int server, String role) {
        try {
            Await.until("server " + server + " is a " + role, () -> {
                ServerStatus status = servers().get(server);
                return status.role().equals(role) && status.health() == ServerStatus.Health.UP;
            });
        } catch (AssertionError gaveUp) {
            throw new AssertionError(gaveUp.getMessage() + ": " + servers(), gaveUp);
        }
    }

    @Override
    public void close() {
        daemon.close();
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    static String text(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }

    static long number(Connection connection, String sql) throws SQLException {
        return Long.parseLong(text(connection, sql));
    }

    static <T> Future<T> meanwhile(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
