package sqlrelay.daemons.firewall;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.FirewallSettings;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Restrictions;
import sqlrelay.config.control.FirewallStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.sharing.session.Sharing;

/** An instance's firewall. It puts a {@link Guard} in front of each client's links and sessions. */
public final class Firewall {
    private static final long TICK_MILLIS = 100;

    /** What is the same for all users. */
    private record Shared(
            InstanceConfig config,
            Filters filters,
            @Nullable AllowList allowList,
            Set<String> builtIn) {}

    private final Database database;
    private final Map<String, User> users = new ConcurrentHashMap<>();
    private final Map<Client, Guard> guards = new ConcurrentHashMap<>();
    private final Passed.Room room = new Passed.Room();
    private final Future<?> ticks;
    private volatile @Nullable Shared shared;

    /** It reads the allow-list's file, so it is not for an event loop. */
    public Firewall(InstanceConfig config, Database database, ScheduledExecutorService timer) {
        this.database = database;
        reconfigure(config);
        ticks = timer.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** The new rules hold from each client's next statement. */
    public void reconfigure(InstanceConfig config) {
        Set<String> builtIn = Stream.of(
                        List.of(database.pingSql()), config.sessionStartQueries(), config.sessionEndQueries())
                .flatMap(List::stream)
                .flatMap(sql -> AllowList.signaturesOf(sql, database.rules()).stream())
                .collect(Collectors.toUnmodifiableSet());
        shared = new Shared(config, new Filters(config.section()), allowListOf(config), builtIn);
        config.users().forEach(user -> userNamed(user.name()));
        renewRules();
        guards.values().forEach(Guard::dropIfReadOnlyHasChanged);
    }

    /** Whether any rule concerns this user. */
    public boolean restricts(String user) {
        return !userNamed(user).rules().isEmpty();
    }

    /** Whether this user may not send some statements now, or any. */
    public boolean forbidsSome(String name) {
        User user = userNamed(name);
        return user.rules().forbidsSome() || !user.isInHours();
    }

    public PgLink.Source around(PgLink.Source source) {
        return (client, processId, startup, peer) -> open(
                client,
                guard -> GuardedPgLink.open(
                        guard,
                        () -> release(guard),
                        peer,
                        answers -> source.link(client, processId, startup, answers)));
    }

    /** The source must take screens. */
    public MyLink.Source around(MyLink.Source source) {
        return new MyLink.Source() {
            @Override
            public MyLink.@Nullable Greeting greeting() {
                return source.greeting();
            }

            @Override
            public MyLink link(Client client, MyLink.Startup startup, MyLink.Peer peer) {
                return open(
                        client,
                        guard -> new GuardedMyLink(guard, () -> release(guard), source.link(client, startup, peer)));
            }
        };
    }

    /** {@code rules} is how the server reads a new session's SQL. */
    public Session openSession(Client client, LexicalRules rules, Function<Client, Session> opener) {
        return open(client, guard -> new GuardedSession(guard, () -> release(guard), rules, opener.apply(client)));
    }

    /** Throws if the client may not log in now. */
    public void join(Client client) {
        hold(client).isLoggedIn = true;
    }

    public void leave(Client client) {
        Guard guard = guards.get(client);
        if (guard != null && guard.isLoggedIn) {
            guard.isLoggedIn = false;
            release(guard);
        }
    }

    public List<FirewallStatus> status() {
        return users.values().stream()
                .map(User::status)
                .filter(status -> !status.rules().isEmpty() || status.refused() > 0)
                .sorted(Comparator.comparing(FirewallStatus::user))
                .toList();
    }

    public CompletableFuture<Void> close() {
        ticks.cancel(false);
        AllowList list = shared().allowList;
        return list == null ? CompletableFuture.completedFuture(null) : list.close();
    }

    private <T> T open(Client client, Function<Guard, T> opener) {
        Guard guard = hold(client);
        try {
            return opener.apply(guard);
        } catch (RuntimeException failure) {
            release(guard);
            throw failure;
        }
    }

    private Guard hold(Client client) {
        Guard guard = guards.get(client);
        if (guard == null) {
            guard = new Guard(client, admit(client));
            guards.put(client, guard);
            guard.dropIfReadOnlyHasChanged(); // A reload may have looked through the guards just too soon.
        }
        guard.holders++;
        return guard;
    }

    private User admit(Client client) {
        User user = userNamed(client.identity().user());
        Rules rules = user.rules();
        if (!user.isInHours()) {
            throw user.refuse(client, Refusal.outOfHours(rules.user(), ErrorKind.ACCESS_DENIED), () -> "");
        }
        int limit = rules.limits().maxClients() == 0
                ? Integer.MAX_VALUE
                : rules.limits().maxClients();
        if (user.clients.getAndUpdate(count -> count < limit ? count + 1 : count) >= limit) {
            throw user.refuse(client, Refusal.tooManyClients(rules.user(), limit), () -> "");
        }
        return user;
    }

    private void release(Guard guard) {
        if (--guard.holders == 0) {
            guards.remove(guard.client);
            guard.user.clients.decrementAndGet();
        }
    }

    private User userNamed(String name) {
        User known = users.get(name);
        if (known != null) {
            return known;
        }
        synchronized (users) {
            return users.computeIfAbsent(
                    name, absent -> new User(shared().config.id(), rulesOf(name)));
        }
    }

    private void renewRules() {
        synchronized (users) {
            users.forEach((name, user) -> user.setRules(rulesOf(name)));
        }
    }

    private Rules rulesOf(String user) {
        Shared now = shared();
        return new Rules(
                user,
                Restrictions.of(now.config.section(), user),
                Schedule.of(now.config.section(), user),
                now.filters,
                now.allowList,
                now.builtIn,
                database,
                Sharing.of(now.config).longestSql(),
                Passed.under(now.filters, database, room));
    }

    private @Nullable AllowList allowListOf(InstanceConfig config) {
        Shared before = shared;
        AllowList old = before == null ? null : before.allowList;
        Path file = config.find(FirewallSettings.ALLOW_LIST_FILE).map(Path::of).orElse(null);
        if (old != null && old.file().equals(file)) {
            old.synchronize();
            return old;
        }
        if (old != null) {
            old.close().join();
        }
        return file == null ? null : new AllowList(file, database.rules(), this::renewRules);
    }

    private Shared shared() {
        return Objects.requireNonNull(shared);
    }

    private void tick() {
        boolean hasTimeLimits = false;
        for (User user : users.values()) {
            hasTimeLimits |= !user.rules().limits().maxStatementTime().isZero();
            user.readClock();
        }
        long now = System.nanoTime();
        for (Guard guard : hasTimeLimits ? guards.values() : List.<Guard>of()) {
            if (guard.isOverdue(now)) {
                guard.client.loop().execute(guard::cancelIfOverdue);
            }
        }
    }
}
