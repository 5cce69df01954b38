package sqlrelay.daemons.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.MetricShares;
import sqlrelay.config.ServerConfig;

/** A pool's servers, and the sharing of connections and sessions among them by metric. */
final class ServerSet {
    private volatile List<Server> servers = List.of();

    List<Server> all() {
        return servers;
    }

    @Nullable
    Server find(String id) {
        return servers.stream()
                .filter(server -> server.id().equals(id))
                .findFirst()
                .orElse(null);
    }

    /** Keeps the servers whose id and connect string are unchanged. */
    void update(List<ServerConfig> configs, int connections, Standing newcomers) {
        List<Integer> shares = MetricShares.of(
                connections, configs.stream().map(ServerConfig::metric).toList());
        List<Server> updated = new ArrayList<>();
        for (ServerConfig config : configs) {
            Server server = find(config.id());
            if (server == null || !server.config().connectString().equals(config.connectString())) {
                Server replaced = server;
                server = new Server(config);
                server.setStanding(newcomers);
                if (replaced != null) {
                    server.succeed(replaced);
                }
            }
            server.update(config);
            server.share = shares.get(updated.size());
            updated.add(server);
        }
        servers.stream().filter(server -> !updated.contains(server)).forEach(Server::remove);
        servers = List.copyOf(updated);
    }

    /** The eligible server whose turn it is, in a rotation that is weighted by metric and evenly spread. */
    @Nullable
    Server next(Predicate<Server> eligible) {
        Server chosen = null;
        long total = 0;
        for (Server server : servers) {
            if (server.isServing() && eligible.test(server)) {
                server.credit += server.config().metric();
                total += server.config().metric();
                if (chosen == null || server.credit > chosen.credit) {
                    chosen = server;
                }
            }
        }
        if (chosen != null) {
            chosen.credit -= total;
        }
        return chosen;
    }
}
