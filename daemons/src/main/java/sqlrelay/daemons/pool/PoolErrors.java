package sqlrelay.daemons.pool;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Why a pool had no connection to give. */
final class PoolErrors {
    private PoolErrors() {}

    static RelayError exhausted(PoolSnapshot pool, Duration waited) {
        return new RelayError(
                ErrorKind.POOL_EXHAUSTED,
                "no connection in pool \"%s\" became free within %d ms".formatted(pool.name(), waited.toMillis()),
                usage(pool),
                pool.paused()
                        ? "The pool is paused; run \"relayctl resume\"."
                        : "End idle transactions, or raise maxconnections or listenertimeout.");
    }

    static RelayError queueFull(PoolSnapshot pool) {
        return new RelayError(
                ErrorKind.QUEUE_FULL,
                "too many clients are waiting for a connection in pool \"%s\"".formatted(pool.name()),
                usage(pool),
                "Try again later, or raise maxconnections or maxlisteners.");
    }

    static RelayError down(String pool, Server server, RelayError cause) {
        return new RelayError(
                ErrorKind.DATABASE_DOWN,
                "pool \"%s\" can't connect to database server \"%s\": %s"
                        .formatted(pool, server.id(), cause.getMessage()),
                cause.detail(),
                "Check the server and its connect string; the relay keeps trying.");
    }

    static RelayError outOfService(String pool, Server server) {
        return new RelayError(
                ErrorKind.DATABASE_DOWN,
                "database server \"%s\" of pool \"%s\" is out of service".formatted(server.id(), pool),
                "",
                "See why with \"relayctl show servers\".");
    }

    static RelayError noneServing(String pool, List<Server> servers) {
        return new RelayError(
                ErrorKind.DATABASE_DOWN,
                "no database server of pool \"%s\" can serve".formatted(pool),
                servers.stream()
                        .map(server -> server.id() + ": " + whyNotServing(server))
                        .collect(Collectors.joining("; ")),
                "See \"relayctl show servers\".");
    }

    static RelayError closed(String pool) {
        return new RelayError(ErrorKind.SHUTTING_DOWN, "pool \"%s\" is shutting down".formatted(pool));
    }

    static RelayError noSuchServer(String pool, String id) {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "instance \"%s\" has no server \"%s\"".formatted(pool, id),
                "",
                "List the servers with \"relayctl show servers\".");
    }

    static RelayError atCap(String pool, int maxConnections) {
        return new RelayError(
                ErrorKind.LIMIT_EXCEEDED,
                "instance \"%s\" already keeps all of its %d connections open".formatted(pool, maxConnections),
                "",
                "Raise maxconnections and reload.");
    }

    private static String whyNotServing(Server server) {
        if (!server.isInService()) {
            return "drained";
        }
        return server.withheldReason().isEmpty() ? "a replica" : server.withheldReason();
    }

    private static String usage(PoolSnapshot pool) {
        return "%d of %d in use, %d of them pinned by idle clients; %d clients waiting"
                .formatted(pool.active() + pool.pinned(), pool.maxConnections(), pool.pinned(), pool.waiting());
    }
}
