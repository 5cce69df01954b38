package sqlrelay.daemons.topology;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.pool.Standing.Role;
import sqlrelay.daemons.sharing.connect.Endpoint;

/**
 * One planned change of primary: hold the clients, stop the primary's writes, wait until the heir has them all, and only
 * then promote it. A failure leaves the old primary in charge, unless the promotion may have happened.
 */
final class Switchover {
    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** For each step that must be taken even if the operator's time is up. */
    private static final Duration FINISHING_TIME = Duration.ofSeconds(30);

    /** Clients are held meanwhile, so a replica that is not needed gets little time. */
    private static final Duration REDIRECTING_TIME = Duration.ofSeconds(3);

    private final String instance;
    private final Pool<?> pool;
    private final Dialect dialect;
    private final Handover handover;
    private final Site primary;
    private final Site heir;
    private final List<Site> others;
    private final Duration timeout;
    private long deadlineNanos;

    Switchover(
            String instance,
            Pool<?> pool,
            Dialect dialect,
            Member primary,
            Member heir,
            List<Member> others,
            Duration timeout) {
        this.instance = instance;
        this.pool = pool;
        this.dialect = dialect;
        this.handover = dialect.handover();
        this.primary = new Site(primary);
        this.heir = new Site(heir);
        this.others = others.stream().map(Site::new).toList();
        this.timeout = timeout;
    }

    List<String> run() {
        boolean wasPaused = pool.snapshot().paused();
        try {
            Position last = stopPrimary();
            List<String> notes = new ArrayList<>();
            others.forEach(replica -> notes.add(redirect(replica, last)));
            promote();
            notes.add(0, "server \"%s\" is the primary".formatted(heir.name()));
            notes.add(
                    "server \"%s\" refuses writes and gets no work. %s".formatted(primary.name(), handover.wayBack()));
            notes.replaceAll(note -> instance + ": " + note);
            notes.forEach(note -> LOG.info("{}", note));
            return notes;
        } finally {
            if (!wasPaused) {
                pool.resume();
            }
        }
    }

    /** Returns the primary's last position, which the heir has reached. */
    private Position stopPrimary() {
        boolean stopping = false;
        allow(timeout);
        try {
            handover.check(primary, heir, !others.isEmpty());
            catchUp();
            CompletableFuture<Void> quiet = pool.pause();
            primary.await("the transactions under way have ended", quiet::isDone);
            stopping = true;
            handover.stopWrites(primary);
            Position last = catchUp();
            if (!last.covers(primary.position())) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "a session that ignores the read-only setting still writes to server \"%s\""
                                .formatted(primary.name()));
            }
            return last;
        } catch (RelayError failure) {
            throw new RelayError(
                    failure.kind(),
                    "%s: no switchover: %s".formatted(instance, failure.getMessage()),
                    stopping ? restorePrimary() : "Nothing was changed.",
                    failure.hint());
        }
    }

    private Position catchUp() {
        Position wanted = primary.position();
        heir.await("server \"%s\" has caught up".formatted(heir.name()), () -> {
            primary.position(); // A probe may have to prod the primary into sending the last of its log.
            return heir.position().covers(wanted);
        });
        return wanted;
    }

    private String restorePrimary() {
        allow(FINISHING_TIME);
        try {
            handover.allowWrites(primary);
            return "Server \"%s\" takes writes again.".formatted(primary.name());
        } catch (RelayError failure) {
            return "Server \"%s\" may still be read-only: %s".formatted(primary.name(), failure.getMessage());
        }
    }

    private String redirect(Site replica, Position last) {
        allow(REDIRECTING_TIME);
        try {
            replica.await("it has caught up", () -> replica.position().covers(last));
            handover.redirect(replica, heir);
            return "server \"%s\" follows it".formatted(replica.name());
        } catch (RelayError failure) {
            return "server \"%s\" must be made to follow it by hand: %s"
                    .formatted(replica.name(), failure.getMessage());
        }
    }

    private void promote() {
        allow(FINISHING_TIME);
        try {
            handover.promote(heir);
            heir.await(
                    "it serves as the primary",
                    () -> heir.server.standing().role() == Role.PRIMARY && heir.server.isServing());
        } catch (RelayError failure) {
            boolean refused = failure.kind() == ErrorKind.DATABASE;
            throw new RelayError(
                    failure.kind(),
                    "%s: promoting server \"%s\" failed: %s".formatted(instance, heir.name(), failure.getMessage()),
                    refused
                            ? restorePrimary()
                            : "Server \"%s\" stays read-only, since the promotion may yet take effect. No transaction is lost."
                                    .formatted(primary.name()),
                    refused
                            ? "Check that each replica still replicates, and from where."
                            : "See \"relayctl show servers\", and finish the promotion by hand.");
        }
    }

    private void allow(Duration time) {
        deadlineNanos = System.nanoTime() + time.toNanos();
    }

    private final class Site implements Handover.Site {
        private final Server server;
        private final Endpoint endpoint;
        private final Queries queries;
        private final Dialect.Probe probe;

        Site(Member member) {
            server = member.server;
            endpoint = member.endpoint;
            queries = Objects.requireNonNull(member.monitor);
            probe = dialect.probe(queries);
        }

        @Override
        public String name() {
            return server.id();
        }

        @Override
        public Endpoint endpoint() {
            return endpoint;
        }

        @Override
        public List<String[]> run(String sql) {
            return answer(queries.run(sql));
        }

        @Override
        public void await(String what, BooleanSupplier condition) {
            while (!condition.getAsBoolean()) {
                if (System.nanoTime() - deadlineNanos > 0) {
                    throw timeUp(what);
                }
                LockSupport.parkNanos(POLL_NANOS);
            }
        }

        Position position() {
            Report report = answer(probe.report());
            Position position = report.position();
            if (position == null) {
                throw new RelayError(ErrorKind.UNSUPPORTED, "on server \"%s\", %s".formatted(name(), report.problem()));
            }
            return position;
        }

        private <T> T answer(CompletableFuture<T> asked) {
            long patience = Math.max(deadlineNanos - System.nanoTime(), TimeUnit.SECONDS.toNanos(1));
            asked.handle((answer, failure) -> true)
                    .completeOnTimeout(false, patience, TimeUnit.NANOSECONDS)
                    .join();
            if (!asked.isDone()) {
                throw timeUp("server \"%s\" answers".formatted(name()));
            }
            return RelayError.await(asked);
        }

        private RelayError timeUp(String what) {
            return new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "time ran out while waiting until " + what,
                    "",
                    "See \"relayctl show servers\" and \"relayctl show clients\", or raise --timeout.");
        }
    }
}
