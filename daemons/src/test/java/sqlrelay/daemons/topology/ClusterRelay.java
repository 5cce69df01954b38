package sqlrelay.daemons.topology;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.control.ControlledRelay;
import sqlrelay.testkit.Await;

/** A relay in front of a cluster, whose servers are watched through its control socket. */
final class ClusterRelay extends ControlledRelay {
    static final String OTHER_USER = "other";

    ClusterRelay(Path folder, RunningRelay.Builder config) throws IOException {
        super(folder, config.xml());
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
        reload(config.xml());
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
}
