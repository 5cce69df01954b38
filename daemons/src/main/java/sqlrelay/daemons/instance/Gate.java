package sqlrelay.daemons.instance;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Restrictions;
import sqlrelay.config.control.FirewallStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.firewall.Firewall;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** Every client's way to an instance's back end: through the firewall, once the instance has one, or else directly. */
final class Gate {
    /** How long a client that new limits can't reach may take to finish its transaction. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Backend backend;
    private final Transport transport;

    /** Those who came while there was no firewall. */
    private final Set<Client> unguarded = Collections.newSetFromMap(new WeakHashMap<>());

    private volatile @Nullable Firewall firewall;
    private volatile Database database = Database.OTHER;
    private volatile long reloadedNanos;

    Gate(InstanceConfig config, Backend backend, Transport transport) {
        this.backend = backend;
        this.transport = transport;
        reconfigure(config);
    }

    void reconfigure(InstanceConfig config) {
        reloadedNanos = System.nanoTime();
        Firewall existing = firewall;
        if (existing != null) {
            existing.reconfigure(config);
        } else if (Restrictions.areIn(config.section())) {
            database = Databases.of(config);
            firewall = new Firewall(config, database, transport.loops());
        }
        dropUnguarded();
    }

    Session openSession(Client client) {
        Firewall guarding = firewallFor(client);
        return guarding == null
                ? backend.openSession(client)
                : guarding.openSession(client, rulesOfNewSession(), backend::openSession);
    }

    Optional<PgLink.Source> pgLinks() {
        if (!(backend instanceof PgLink.Source links)) {
            return Optional.empty();
        }
        return Optional.of((client, processId, startup, peer) -> {
            Firewall guarding = firewallFor(client);
            return (guarding == null ? links : guarding.around(links)).link(client, processId, startup, peer);
        });
    }

    Optional<MyLink.Source> myLinks() {
        if (!(backend instanceof MyLink.Source links)) {
            return Optional.empty();
        }
        return Optional.of(new MyLink.Source() {
            @Override
            public MyLink.@Nullable Greeting greeting() {
                return links.greeting();
            }

            @Override
            public MyLink link(Client client, MyLink.Startup startup, MyLink.Peer peer) {
                Firewall guarding = firewallFor(client);
                return (guarding == null ? links : guarding.around(links)).link(client, startup, peer);
            }
        });
    }

    void join(Client client) {
        Firewall guarding = firewall;
        if (guarding != null) {
            guarding.join(client);
        }
    }

    void leave(Client client) {
        Firewall guarding = firewall;
        if (guarding != null) {
            guarding.leave(client);
        }
    }

    List<FirewallStatus> status() {
        Firewall guarding = firewall;
        return guarding == null ? List.of() : guarding.status();
    }

    CompletableFuture<Void> close() {
        Firewall guarding = firewall;
        return guarding == null ? CompletableFuture.completedFuture(null) : guarding.close();
    }

    /**
     * Ends the sessions that rules now concern but that have no guard. Where the rules are only limits, it waits a while
     * for the end of a transaction.
     */
    void dropUnguarded() {
        Firewall guarding = firewall;
        if (guarding == null) {
            return;
        }
        boolean isTimeUp = System.nanoTime() - reloadedNanos > GRACE_NANOS;
        synchronized (unguarded) {
            unguarded.removeIf(client -> {
                String user = client.identity().user();
                boolean drops = guarding.restricts(user)
                        && (isTimeUp || client.activity() == Client.Activity.IDLE || guarding.forbidsSome(user));
                if (drops) {
                    client.disconnect(new RelayError(
                            ErrorKind.SHUTTING_DOWN,
                            "the instance's firewall has been turned on",
                            "",
                            "Connect again."));
                }
                return drops;
            });
        }
    }

    private @Nullable Firewall firewallFor(Client client) {
        if (client.isRelay()) {
            return null;
        }
        if (firewall == null) {
            synchronized (unguarded) {
                // A reload that has set it since won't look for this client.
                if (firewall == null) {
                    unguarded.add(client);
                    return null;
                }
            }
        }
        return firewall;
    }

    private LexicalRules rulesOfNewSession() {
        MyLink.Greeting greeting = backend instanceof MyLink.Source links ? links.greeting() : null;
        return greeting == null || database != Database.MYSQL
                ? database.rules()
                : LexicalRules.mysql(
                        (greeting.status() & MyProtocol.SERVER_STATUS_ANSI_QUOTES) != 0,
                        (greeting.status() & MyProtocol.SERVER_STATUS_NO_BACKSLASH_ESCAPES) != 0);
    }
}
