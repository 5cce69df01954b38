package sqlrelay.daemons.route;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Client.Witness.Scope;

/** Keeps one client's session state the same on all its members of one kind of database. */
abstract class Mirror {
    /** What one leg has been given. */
    static final class Copy {
        final Map<String, String> values = new HashMap<>();

        /** The settings that may differ from a new connection's. */
        final Set<String> changed = new HashSet<>();

        long version;
    }

    /** Grows with every change. A new connection is at 0. */
    long version;

    /**
     * Whether the leg can be used as it is.
     *
     * @param alone whether no other leg will be used at the same time
     */
    boolean isCurrent(Leg leg, boolean alone) {
        return leg.settings.version == version;
    }

    abstract CompletableFuture<Void> bringUp(Leg leg, boolean alone);

    /** The leg has lost its connection. */
    void forget(Leg leg) {
        leg.settings.values.clear();
        leg.settings.changed.clear();
        leg.settings.version = 0;
    }

    /** The session starts afresh. */
    void clear() {}

    /** Whether some of the client's state is known to this leg's database alone. */
    boolean dependsOn(Leg leg) {
        return false;
    }

    /** The running statement may change these settings on this leg, and perhaps others. */
    void onChanging(Leg leg, Set<String> names, boolean orOthers, Scope scope) {}

    /** A statement that concerns only the session has succeeded on this leg. */
    void onSessionStatement(Leg leg, String sql) {}

    /** The running statement, which concerns only the session, has ended. {@link #onStatementEnd} follows. */
    void onSetEnd(boolean failed) {}

    void onStatementEnd(boolean inTransaction) {}

    /** See {@link Member#gatherSettings}. */
    CompletableFuture<Void> readFromOthers(Leg leg) {
        return CompletableFuture.completedFuture(null);
    }

    CompletableFuture<Void> beforeCommit() {
        return CompletableFuture.completedFuture(null);
    }

    /**
     * A savepoint has been released or rolled back to. {@link #onUndo} follows a rollback.
     *
     * @param depth how many savepoints stand now; or 0 for the rollback of the whole transaction
     */
    void onSavepointEnd(int depth, boolean isRollback) {}

    /** Finds out which legs' changes the last transaction has left. Null if that is known; the future never fails. */
    @Nullable
    CompletableFuture<Void> settle() {
        return null;
    }

    @Nullable
    Leg holderOf(String name, boolean hasTransactionFailed) {
        return null;
    }

    /** The transaction has ended, or gone back to a savepoint, which may undo settings. */
    void onUndo(boolean transactionEnded) {}
}
