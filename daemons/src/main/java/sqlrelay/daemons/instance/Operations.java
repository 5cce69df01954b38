package sqlrelay.daemons.instance;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.control.PoolStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.session.Client;

/** What an operator can do to an instance. Nothing here blocks; each answer is a line to show, and is also logged. */
public record Operations(Instance instance) {
    private static final Logger LOG = LoggerFactory.getLogger(Operations.class);
    private static final Duration CLOSING_TIME = Duration.ofSeconds(3);
    private static final long POLL_MILLIS = 10;

    /** A pause that can't be reached in time is given up, so that one forgotten transaction can't stall everyone. */
    public CompletableFuture<String> pause(Duration timeout) {
        requireRunning();
        return within(timeout, instance.backend().pause()).thenApply(quiet -> {
            if (!instance.backend().snapshot().paused()) {
                throw new RelayError(ErrorKind.CANCELLED, about("was resumed before its transactions had ended"));
            }
            if (!quiet) {
                PoolStatus usage = instance.monitor().status(0, 0).pool();
                resume();
                throw new RelayError(
                        ErrorKind.LIMIT_EXCEEDED,
                        about("did not fall quiet within %d s, and serves again".formatted(timeout.toSeconds())),
                        "%d connections are at work, %d of them idle in a transaction"
                                .formatted(usage.active(), usage.idleInTransaction()),
                        "Find them with \"relayctl show clients\"; end them with \"relayctl kill\" or raise --timeout.");
            }
            return done("paused");
        });
    }

    public String resume() {
        requireRunning();
        instance.backend().resume();
        return done("resumed");
    }

    public CompletableFuture<String> drain(String server, Duration timeout) {
        return within(timeout, pool().drain(server)).thenApply(drained -> {
            if (!drained) {
                throw new RelayError(
                        ErrorKind.LIMIT_EXCEEDED,
                        about("server \"%s\" takes no new work, but still has connections in use after %d s"
                                .formatted(server, timeout.toSeconds())),
                        "",
                        "They close as their clients let go; \"relayctl show clients\" tells who holds one.");
            }
            return done("server \"%s\" is drained".formatted(server));
        });
    }

    public String enable(String server) {
        pool().enable(server);
        return done("server \"%s\" is in service".formatted(server));
    }

    /** An empty id means the first server. */
    public String addConnection(String server) {
        String id = server.isEmpty() ? pool().servers().get(0).id() : server;
        pool().addConnection(id);
        return done("added a connection to server \"%s\"".formatted(id));
    }

    public String clearCache(String table) {
        ResultCache cache = instance.backend().cache();
        return cache == null ? about("has no cache") : done("cleared %d cached results".formatted(cache.clear(table)));
    }

    public boolean hasClient(String id) {
        return findClient(id).isPresent();
    }

    public CompletableFuture<String> cancel(String clientId) {
        return findClient(clientId)
                .orElseThrow(() -> noSuchClient(clientId))
                .cancel()
                .thenApply(delivered -> done("asked to cancel the statement of client " + clientId));
    }

    public CompletableFuture<String> kill(String clientId) {
        return findClient(clientId)
                .orElseThrow(() -> noSuchClient(clientId))
                .disconnect(new RelayError(ErrorKind.SHUTTING_DOWN, "disconnected by the relay's administrator"))
                .thenApply(delivered -> done("disconnected client " + clientId));
    }

    /** Lets the transactions under way end, up to the timeout, and closes the instance. */
    public CompletableFuture<String> stop(Duration timeout) {
        instance.monitor().markStopping();
        return within(timeout, instance.backend().pause()).thenCompose(quiet -> {
            int cut = quiet ? 0 : instance.backend().snapshot().active();
            String outcome = cut == 0
                    ? "stopped"
                    : "stopped; %d transactions or statements were cut off after %d s"
                            .formatted(cut, timeout.toSeconds());
            // Clients leave once their last answers and the reason have been written to them.
            return within(CLOSING_TIME, instance.close())
                    .thenCompose(closed -> until(instance.clients()::isEmpty, CLOSING_TIME.toMillis()))
                    .thenApply(left -> done(outcome));
        });
    }

    public static RelayError noSuchClient(String id) {
        return new RelayError(
                ErrorKind.INVALID_INPUT, "there is no client " + id, "", "List them with \"relayctl show clients\".");
    }

    private Optional<Client> findClient(String id) {
        return instance.clients().stream()
                .filter(client -> Long.toString(client.id()).equals(id))
                .findFirst();
    }

    private void requireRunning() {
        if (instance.monitor().isStopping()) {
            throw new RelayError(ErrorKind.SHUTTING_DOWN, about("is stopping"));
        }
    }

    private static CompletableFuture<Boolean> within(Duration timeout, CompletableFuture<Void> future) {
        return future.thenApply(reached -> true)
                .completeOnTimeout(false, Math.max(POLL_MILLIS, timeout.toMillis()), TimeUnit.MILLISECONDS);
    }

    private static CompletableFuture<Void> until(BooleanSupplier condition, long millisLeft) {
        return condition.getAsBoolean() || millisLeft <= 0
                ? CompletableFuture.completedFuture(null)
                : new CompletableFuture<Boolean>()
                        .completeOnTimeout(true, POLL_MILLIS, TimeUnit.MILLISECONDS)
                        .thenCompose(waited -> until(condition, millisLeft - POLL_MILLIS));
    }

    private Pool<?> pool() {
        return instance.backend().pool();
    }

    private String about(String what) {
        return instance.id() + ": " + what;
    }

    private String done(String what) {
        LOG.info("{}", about(what));
        return about(what);
    }
}
