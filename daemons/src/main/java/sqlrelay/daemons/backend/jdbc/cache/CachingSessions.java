package sqlrelay.daemons.backend.jdbc.cache;

import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.InstanceConfig;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.StatementObserver;
import sqlrelay.daemons.sharing.session.Sharing;

/** Puts a JDBC back end's sessions behind its cache, and keeps the catalog that they judge by. */
public final class CachingSessions {
    private static final Logger LOG = LoggerFactory.getLogger(CachingSessions.class);
    private static final long LIFETIME_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A large catalog is read less often, so that reading it takes at most this part of the time. */
    private static final int DUTY_DIVISOR = 20;

    /** @param current false from the moment that DDL is sent through the relay */
    record Known(Catalog catalog, BooleanSupplier current) {}

    final ResultCache cache;
    final Database database;
    final StatementObserver observer;
    private final Function<Client, Session> ownSessions;
    private final AtomicBoolean reading = new AtomicBoolean();
    private volatile @Nullable Known known;
    private volatile long dueNanos = System.nanoTime();
    private volatile String lastProblem = "";

    private CachingSessions(
            ResultCache cache, Database database, StatementObserver observer, Function<Client, Session> ownSessions) {
        this.cache = cache;
        this.database = database;
        this.observer = observer;
        this.ownSessions = ownSessions;
    }

    /**
     * Null for a database whose catalog it can't read.
     *
     * @param ownSessions opens a session that is neither cached nor counted
     */
    public static @Nullable CachingSessions of(
            ResultCache cache, Database database, StatementObserver observer, Function<Client, Session> ownSessions) {
        if (!Catalog.QUERIES.containsKey(database)) {
            LOG.warn("<cache> has no effect here: through JDBC, only SQLite, H2 and Firebird are cached");
            return null;
        }
        return new CachingSessions(cache, database, observer, ownSessions);
    }

    /** The future must complete once the closed session can commit nothing more. */
    public Session wrap(Session session, Client client, CompletableFuture<Void> ended, InstanceConfig config) {
        Sharing sharing = Sharing.of(config);
        return new CachingSession(
                this, session, client, ended, sharing.fastPath() && !sharing.wholeSessions() && !client.isRelay());
    }

    /** The catalog, unless DDL has made it wrong. If a new reading is due, it is begun on this loop. */
    @Nullable
    Known known(EventLoop loop) {
        Known last = known;
        boolean current = last != null && last.current().getAsBoolean();
        if ((System.nanoTime() - dueNanos >= 0 || (last != null && !current)) && reading.compareAndSet(false, true)) {
            read(loop);
        }
        return current ? last : null;
    }

    /** Whether what was judged by this reading still stands. */
    @SuppressWarnings("ReferenceEquality") // Comparing catalogs on each hit would be slow.
    boolean stands(Known earlier) {
        return earlier == known && earlier.current().getAsBoolean();
    }

    private void read(EventLoop loop) {
        long began = System.nanoTime();
        BooleanSupplier current = cache.watch(Reading.SCHEMA);
        if (!current.getAsBoolean()) {
            reading.set(false);
            return;
        }
        SessionQueries session = new SessionQueries(ownSessions, loop);
        session.run(Catalog.QUERIES.getOrDefault(database, "")).whenComplete((rows, failure) -> {
            session.close();
            if (failure == null) {
                onRead(rows, current);
            } else {
                onFailed(RelayError.from(failure));
            }
            long now = System.nanoTime();
            dueNanos = now + Math.max(LIFETIME_NANOS, (now - began) * DUTY_DIVISOR);
            reading.set(false);
        });
    }

    private void onRead(List<String[]> rows, BooleanSupplier current) {
        Catalog catalog = Catalog.of(rows);
        Known last = known;
        if (last == null || !last.current().getAsBoolean() || !last.catalog().equals(catalog)) {
            known = new Known(catalog, current);
        }
        lastProblem = "";
    }

    private void onFailed(RelayError error) {
        known = null;
        if (!lastProblem.equals(error.getMessage())) {
            lastProblem = error.getMessage();
            LOG.warn("nothing is cached while the catalog can't be read: {}", lastProblem);
        }
    }
}
