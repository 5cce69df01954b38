package sqlrelay.daemons.firewall;

import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.control.FirewallStatus;
import sqlrelay.config.control.FirewallStatus.Reason;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Client;

/** What all clients of one user share, on whichever event loop: the rules, the limits' counts and the refusals. */
@SuppressWarnings("EnumOrdinal") // It only indexes the counts.
final class User {
    private static final Logger LOG = LoggerFactory.getLogger(Firewall.class);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int LOGGED_A_SECOND = 20;

    /** A token bucket that holds one second's worth, kept as the moment at which it will be full. */
    private static final class Rate {
        private final AtomicLong fullAt = new AtomicLong(System.nanoTime());

        boolean take(int count, int perSecond) {
            long now = System.nanoTime();
            while (true) {
                long before = fullAt.get();
                long owed = Math.max(0, before - now);
                if (owed + SECOND / perSecond > SECOND) {
                    return false;
                }
                if (fullAt.compareAndSet(before, now + owed + count * (SECOND / perSecond))) {
                    return true;
                }
            }
        }
    }

    final AtomicInteger clients = new AtomicInteger();

    private final String instance;
    private final Rate statements = new Rate();
    private final Rate logLines = new Rate();
    private final AtomicLongArray refusals = new AtomicLongArray(Reason.values().length);
    private volatile Rules rules;
    private volatile boolean isInHours;
    private volatile String lastRefused = "";

    User(String instance, Rules rules) {
        this.instance = instance;
        this.rules = rules;
        this.isInHours = rules.allowsAt(Instant.now());
    }

    Rules rules() {
        return rules;
    }

    void setRules(Rules next) {
        rules = next;
        readClock();
    }

    synchronized void readClock() {
        isInHours = rules.allowsAt(Instant.now());
    }

    boolean isInHours() {
        return isInHours;
    }

    boolean mayRun(int count) {
        int limit = rules.limits().maxRate();
        return limit == 0 || statements.take(count, limit);
    }

    /** Counts and logs a refusal. The fingerprint is empty if no statement is to blame. */
    RelayError refuse(Client client, Refusal refusal, Supplier<String> fingerprint) {
        refusals.incrementAndGet(refusal.reason().ordinal());
        if (logLines.take(1, LOGGED_A_SECOND)) {
            String statement = fingerprint.get();
            lastRefused = statement.isEmpty() ? lastRefused : statement;
            LOG.warn(
                    "{}: refused client {} ({} from {}): {}{}",
                    instance,
                    client.id(),
                    rules.user(),
                    client.identity().address(),
                    refusal.error().getMessage(),
                    statement.isEmpty() ? "" : ": " + statement);
        }
        return refusal.error();
    }

    FirewallStatus status() {
        Rules now = rules;
        AllowList list = now.allowList();
        return new FirewallStatus(
                now.user(),
                now.describe(),
                clients.get(),
                list == null ? 0 : list.sizeFor(now.user()),
                Arrays.stream(Reason.values())
                        .map(reason -> new FirewallStatus.Refusals(reason, refusals.get(reason.ordinal())))
                        .toList(),
                lastRefused);
    }
}
