package sqlrelay.daemons;

import java.time.Duration;
import java.util.List;
import sqlrelay.config.Dbase;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.PoolConfig;
import sqlrelay.config.ServerConfig;
import sqlrelay.config.control.ServerStatus;

/** Logs in once to each of an instance's databases, through the back end that would serve it. It opens no port. */
public final class DatabaseCheck {
    private DatabaseCheck() {}

    /** Each server, with an empty {@code lastError} if the login worked. Blocks until all have been tried. */
    public static List<ServerStatus> run(InstanceConfig instance) {
        if (instance.dbase() == Dbase.ROUTER) {
            return List.of(); // Its members are instances, and are tried as such.
        }
        try (Relay relay = Relay.start(List.of(trialOf(instance)), 1)) {
            return relay.instances().get(0).monitor().status(0, 0).servers();
        }
    }

    /** A line for each server that could not be used. */
    public static List<String> problems(InstanceConfig instance) {
        return run(instance).stream()
                .filter(server -> !server.lastError().isEmpty())
                .map(server -> server.id() + ": " + server.lastError())
                .toList();
    }

    /** The instance with no listener, and one connection to each server. */
    static InstanceConfig trialOf(InstanceConfig instance) {
        List<ServerConfig> servers = instance.servers().stream()
                .map(server -> new ServerConfig(server.id(), server.connectString(), 1, server.section()))
                .toList();
        PoolConfig oneEach = new PoolConfig(
                servers.size(), servers.size(), 0, 1, Duration.ZERO, Duration.ZERO, 0, -1, Duration.ZERO);
        return new InstanceConfig(
                instance.section(),
                List.of(),
                instance.users(),
                instance.databaseLogins(),
                servers,
                servers.isEmpty() ? instance.pool() : oneEach,
                instance.members());
    }
}
