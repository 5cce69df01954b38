package sqlrelay.daemons.instance;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Authenticator;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Client;

/** One configured instance at run time, as its front ends see it: its back end and its logged-in clients. */
public final class Instance {
    private static final long IDLE_CHECK_MILLIS = 250;

    private final Transport transport;
    private final Backend backend;
    private final Authenticator authenticator;
    private final Set<Client> clients = ConcurrentHashMap.newKeySet();
    private final Future<?> idleCheck;
    private volatile InstanceConfig config;

    public Instance(InstanceConfig config, Transport transport) {
        this.config = config;
        this.transport = transport;
        this.backend =
                Backends.create(new BackendContext(this::config, transport, (client, sql, nanos, failed, ended) -> {}));
        this.authenticator = new Authenticator(this::config, backend);
        this.idleCheck = transport
                .loops()
                .scheduleWithFixedDelay(
                        this::dropIdleClients, IDLE_CHECK_MILLIS, IDLE_CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }

    public InstanceConfig config() {
        return config;
    }

    public Transport transport() {
        return transport;
    }

    public Backend backend() {
        return backend;
    }

    public Authenticator authenticator() {
        return authenticator;
    }

    /** A front end calls this when a client has logged in, and {@link #leave} when its session has ended. */
    public void join(Client client) {
        clients.add(client);
    }

    public void leave(Client client) {
        clients.remove(client);
    }

    public Collection<Client> clients() {
        return Collections.unmodifiableSet(clients);
    }

    public CompletableFuture<Void> close() {
        idleCheck.cancel(false);
        RelayError reason = new RelayError(ErrorKind.SHUTTING_DOWN, "the relay is shutting down");
        clients.forEach(client -> client.disconnect(reason));
        return backend.close();
    }

    private void dropIdleClients() {
        Duration limit = config.get(Settings.IDLE_CLIENT_TIMEOUT);
        if (limit.isZero() || limit.isNegative()) {
            return;
        }
        long now = System.nanoTime();
        for (Client client : clients) {
            boolean silent = client.activity() == Client.Activity.IDLE
                    || client.activity() == Client.Activity.IDLE_IN_TRANSACTION;
            if (silent && now - client.activitySinceNanos() >= limit.toNanos()) {
                client.disconnect(new RelayError(
                        ErrorKind.IDLE_TIMEOUT,
                        "disconnected after %d s of silence".formatted(limit.toSeconds()),
                        "",
                        "Connect again, or raise idleclienttimeout."));
            }
        }
    }
}
