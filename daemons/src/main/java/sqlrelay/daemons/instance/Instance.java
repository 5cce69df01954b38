package sqlrelay.daemons.instance;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import sqlrelay.config.Dbase;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.config.UserConfig;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Authenticator;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.route.router.RouterBackend;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.translate.Translator;

/** One configured instance at run time, as its front ends see it: its back end and its logged-in clients. */
public final class Instance {
    private static final long CHORE_MILLIS = 250;
    private static final String CONSOLE_DATABASE = "pgbouncer";

    private final Transport transport;
    private final Host host;
    private final Monitor monitor;
    private final Backend backend;
    private final Gate gate;
    private final Authenticator authenticator;
    private final Set<Client> clients = ConcurrentHashMap.newKeySet();
    private final Future<?> chores;
    private volatile InstanceConfig config;
    private volatile Translator translator;

    /** A router finds its members by id among the others, which have been made but need not have started. */
    public Instance(InstanceConfig config, Transport transport, Host host, Function<String, Instance> others) {
        this.config = config;
        this.translator = new Translator(config);
        this.transport = transport;
        this.host = host;
        this.monitor = new Monitor(this, config, transport);
        this.backend = Backends.create(
                new BackendContext(this::config, transport, monitor.observer(), host.state()), this, others);
        this.gate = new Gate(config, backend, transport);
        this.authenticator = new Authenticator(this::config, backend);
        this.chores = transport
                .loops()
                .scheduleWithFixedDelay(this::doChores, CHORE_MILLIS, CHORE_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** The instances in tiers, so that every router comes in a later tier than its members. */
    public static List<List<Instance>> membersFirst(List<Instance> instances) {
        return List.copyOf(instances.stream()
                .collect(
                        Collectors.groupingBy(instance -> instance.config().depth(), TreeMap::new, Collectors.toList()))
                .values());
    }

    /** The same tiers, from the last to the first. */
    public static List<List<Instance>> routersFirst(List<Instance> instances) {
        List<List<Instance>> tiers = new ArrayList<>(membersFirst(instances));
        Collections.reverse(tiers);
        return tiers;
    }

    public String id() {
        return config.id();
    }

    public InstanceConfig config() {
        return config;
    }

    /** A client keeps the one that it logged in with. */
    public Translator translator() {
        return translator;
    }

    public Transport transport() {
        return transport;
    }

    public Host host() {
        return host;
    }

    public Backend backend() {
        return backend;
    }

    public Authenticator authenticator() {
        return authenticator;
    }

    Gate gate() {
        return gate;
    }

    public Monitor monitor() {
        return monitor;
    }

    /** A neutral session on the database. An admin's also answers the console's commands. */
    public Session openSession(Client client) {
        Session session = gate.openSession(client);
        return isAdmin(client) ? host.openConsole(this, client, session) : session;
    }

    /**
     * Links that pass PostgreSQL's protocol through, if the back end speaks it. This, {@link #myLinks} and {@link
     * #openSession} are the only ways in for a client, a router's included.
     */
    public Optional<PgLink.Source> pgLinks() {
        return gate.pgLinks();
    }

    /** Links that pass MySQL's protocol through, if the back end speaks it. */
    public Optional<MyLink.Source> myLinks() {
        return gate.myLinks();
    }

    /** Whether a client that asks for this database means the admin console. */
    public boolean isConsole(String database) {
        return database.equals(CONSOLE_DATABASE) && !id().equals(database) && !isDatabase(database);
    }

    /** Throws unless a client may ask for the database by this name: the instance's id, or a connect string's. */
    public void requireServed(String database) {
        if (!database.equals(id()) && !isDatabase(database)) {
            throw new RelayError(
                    ErrorKind.UNKNOWN_DATABASE,
                    "database \"" + database + "\" does not exist",
                    "",
                    "This listener serves \"" + id() + "\".");
        }
    }

    /** Whether a connect string names this database: its own, or a member's. */
    public boolean isDatabase(String name) {
        return config.withMembers()
                .flatMap(each -> each.servers().stream())
                .anyMatch(server -> name.equals(server.connectString().get("db").orElse(null)));
    }

    /** A session that answers the console's commands and never needs the pool. It is refused to all but admins. */
    public Session openConsole(Client client) {
        requireAdmin(client);
        return host.openConsole(this, client, null);
    }

    public void requireAdmin(Client client) {
        if (!isAdmin(client)) {
            throw new RelayError(
                    ErrorKind.ACCESS_DENIED,
                    "user \"%s\" may not administer the relay"
                            .formatted(client.identity().user()),
                    "",
                    "Log in as a user that has admin=\"yes\" in sqlrelay.conf.");
        }
    }

    /**
     * A front end calls this when a client has logged in, and {@link #leave} when its session has ended. It throws if the
     * firewall keeps the client out.
     */
    public void join(Client client) {
        gate.join(client);
        clients.add(client);
        monitor.countLogin();
    }

    public void leave(Client client) {
        clients.remove(client);
        gate.leave(client);
    }

    public Collection<Client> clients() {
        return Collections.unmodifiableSet(clients);
    }

    /** Throws if it can't take this configuration, which {@link #reconfigure} is otherwise about to apply. */
    public void prepare(InstanceConfig next, Function<String, Instance> others) {
        if (next.dbase() == Dbase.ROUTER) {
            ((RouterBackend) backend).prepare(next, Backends.members(next, others));
        } else {
            backend.prepare(next);
        }
    }

    public void reconfigure(InstanceConfig next) {
        config = next;
        translator = new Translator(next);
        gate.reconfigure(next);
        monitor.reconfigure(next);
        backend.reconfigure();
        ResultCache cache = backend.cache();
        if (cache != null) {
            cache.reconfigure(next);
        }
    }

    public CompletableFuture<Void> close() {
        chores.cancel(false);
        RelayError reason = new RelayError(ErrorKind.SHUTTING_DOWN, "the relay is shutting down");
        clients.forEach(client -> client.disconnect(reason));
        ResultCache cache = backend.cache();
        if (cache != null) {
            cache.close();
        }
        return CompletableFuture.allOf(gate.close(), backend.close());
    }

    /** Only a login that the relay's own list vouched for counts: the database may know another of the same name. */
    private boolean isAdmin(Client client) {
        Client.Identity identity = client.identity();
        return identity.databaseLogin() == null
                && config.users().stream()
                        .filter(user -> user.name().equals(identity.user()))
                        .filter(user -> user.protocols().stream()
                                .anyMatch(protocol -> protocol.toString().equals(identity.protocol())))
                        .findFirst()
                        .filter(UserConfig::admin)
                        .isPresent();
    }

    private void doChores() {
        monitor.rollPeriod();
        gate.dropUnguarded();
        dropIdleClients();
    }

    private void dropIdleClients() {
        Duration limit = config.get(Settings.IDLE_CLIENT_TIMEOUT);
        if (limit.isZero() || limit.isNegative()) {
            return;
        }
        for (Client client : clients) {
            if (hasBeenSilent(client, limit)) {
                client.loop().execute(() -> dropIfSilent(client, limit));
            }
        }
    }

    /** Only the client's own loop can be sure that no statement has just begun. */
    private static void dropIfSilent(Client client, Duration limit) {
        if (hasBeenSilent(client, limit)) {
            client.disconnect(new RelayError(
                    ErrorKind.IDLE_TIMEOUT,
                    "disconnected after %d s of silence".formatted(limit.toSeconds()),
                    "",
                    "Connect again, or raise idleclienttimeout."));
        }
    }

    private static boolean hasBeenSilent(Client client, Duration limit) {
        Client.Activity activity = client.activity();
        return (activity == Client.Activity.IDLE || activity == Client.Activity.IDLE_IN_TRANSACTION)
                && System.nanoTime() - client.activitySinceNanos() >= limit.toNanos();
    }
}
