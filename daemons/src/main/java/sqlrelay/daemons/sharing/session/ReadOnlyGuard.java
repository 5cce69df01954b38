package sqlrelay.daemons.sharing.session;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.sharing.ClientState;
import sqlrelay.daemons.sharing.watch.CatalogWatch;

/**
 * A server holds a read-only client to reading by a setting, which code on the server could change or get around. So this
 * refuses such code; and since that can't be made good afterwards, it never judges by a catalog that is in doubt.
 */
public final class ReadOnlyGuard {
    private static final long PATIENCE_SECONDS = 10;

    private final ClientState client;
    private final CatalogWatch<?> catalog;
    private final Runnable wake;
    /** For the statement at hand: whether the catalog has been read in time. */
    private @Nullable CompletableFuture<Boolean> reading;

    private @Nullable Facts judged;
    private long readingForRequest;
    private long deadlineNanos;

    private ReadOnlyGuard(ClientState client, CatalogWatch<?> catalog, Runnable wake) {
        this.client = client;
        this.catalog = catalog;
        this.wake = wake;
    }

    /** Null for a client that may write. */
    public static @Nullable ReadOnlyGuard of(ClientState client, CatalogWatch<?> catalog, Runnable wake) {
        return client.client().isReadOnly() ? new ReadOnlyGuard(client, catalog, wake) : null;
    }

    /**
     * Whether {@link #refusal} can be asked now. If not, the client is woken when it may be.
     *
     * @param latest classifies the statement by the catalog as it then is
     */
    public boolean isReady(Supplier<Facts> latest) {
        if (readingForRequest != client.busySinceNanos()) {
            reading = null; // That request was cancelled.
        }
        // In this order, so that the facts are no older than the reading that vouches for them.
        if (reading != null && !reading.isDone()) {
            return false;
        }
        boolean current = catalog.knowledge().current();
        Facts facts = latest.get();
        judged = facts;
        if (reading == null && (!current || facts.has(Effect.UNKNOWN_NAMES)) && facts.mayNameObjects()) {
            readingForRequest = client.busySinceNanos();
            deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
            return waitFor(catalog.reread());
        }
        if (reading != null && reading.getNow(false) && facts.has(Effect.HELD_TABLES)) {
            return waitFor(catalog.nextReading());
        }
        return true;
    }

    /** Why the statement that was just found ready must not run, or null. */
    public @Nullable RelayError refusal() {
        Facts facts = requireNonNull(judged);
        if (facts.has(Effect.HELD_TABLES)) {
            return new RelayError(
                    ErrorKind.FORBIDDEN,
                    "a read-only user's statement can't be checked, since DDL has held one of its tables for %d s"
                            .formatted(PATIENCE_SECONDS),
                    "",
                    "Try again when that has ended.");
        }
        if (reading != null && !reading.getNow(false)) {
            return new RelayError(
                    ErrorKind.FORBIDDEN,
                    "a read-only user's statement can't be checked, since the relay has not read the catalog in %d s"
                            .formatted(PATIENCE_SECONDS),
                    "",
                    "Try again. The relay's log says what keeps it from the catalog.");
        }
        return mayEscapeBy(facts) ? mayWrite(facts) : null;
    }

    /** The statement has been sent or refused, so the next one is judged afresh. */
    public void onSent() {
        reading = null;
    }

    private boolean waitFor(CompletableFuture<Void> next) {
        reading = next.thenApply(read -> true)
                .completeOnTimeout(false, deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        reading.thenRunAsync(wake, client.client().loop());
        return false;
    }

    /** A plain SET is the firewall's to judge. */
    private static boolean mayEscapeBy(Facts facts) {
        if (facts.has(Effect.OPAQUE) || facts.reach().evadesReadOnly()) {
            return true;
        }
        return !facts.effects().isEmpty()
                && !(facts.verb() == Facts.Verb.OTHER && facts.relations().isEmpty() && isSetWithoutCalls(facts))
                && facts.settings().stream().anyMatch(name -> name.endsWith("_read_only") && !name.startsWith("@"));
    }

    private static RelayError mayWrite(Facts facts) {
        return new RelayError(
                ErrorKind.FORBIDDEN,
                "a read-only user may not run code that could write",
                facts.has(Effect.OPAQUE)
                        ? facts.opaqueReason()
                        : "It may change the read-only setting, or do what that setting doesn't stop.",
                "If that code is harmless, list it in harmlessfunctions.");
    }

    private static boolean isSetWithoutCalls(Facts facts) {
        return facts.fingerprint().regionMatches(true, 0, "set ", 0, 4)
                && facts.fingerprint().indexOf('(') < 0
                && !facts.fingerprint().endsWith("...");
    }
}
