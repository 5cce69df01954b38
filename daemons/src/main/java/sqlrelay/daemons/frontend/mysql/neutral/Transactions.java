package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/** MySQL's rules for transactions, on a session that knows only autocommit and BEGIN. */
final class Transactions {
    private static final Set<String> NEEDS_NONE =
            Set.of("start", "begin", "commit", "rollback", "set", "pragma", "vacuum");

    private final Turns turns;
    private boolean autocommit = true;
    private boolean readOnly;

    Transactions(Turns turns) {
        this.turns = turns;
    }

    boolean autocommit() {
        return autocommit;
    }

    boolean readOnly() {
        return readOnly;
    }

    void setReadOnly(boolean readOnly) {
        this.readOnly = readOnly;
    }

    void reset() {
        autocommit = true;
        readOnly = false;
    }

    CompletableFuture<Void> setAutocommit(boolean wanted) {
        return (wanted && !autocommit ? commit() : CompletableFuture.<Void>completedFuture(null))
                .thenRun(() -> autocommit = wanted);
    }

    CompletableFuture<Void> begin() {
        return commit().thenCompose(committed -> turns.next()).thenCompose(Session::begin);
    }

    CompletableFuture<Void> commit() {
        return turns.next().thenCompose(session -> switch (session.transactionStatus()) {
            case IDLE -> completedFuture(null);
            case OPEN -> session.commit();
            case FAILED -> refuseCommit(session);
        });
    }

    CompletableFuture<Void> rollback() {
        turns.writeOff();
        return turns.next()
                .thenCompose(session -> turns.isInTransaction() ? session.rollback() : completedFuture(null));
    }

    /** Completes when the statement may be started. */
    CompletableFuture<Void> before(SqlText sql) {
        boolean writes = sql.changesRows() || sql.changesSchema() || sql.verb().equals("truncate");
        if (readOnly && (writes || (sql.verb().equals("with") && sql.mayWrite()))) {
            throw Errors.of(1792, "25006", "Cannot execute statement in a READ ONLY transaction");
        }
        return turns.next().thenCompose(session -> {
            if (session.transactionStatus() == TransactionStatus.FAILED
                    && sql.command().equals("COMMIT")) {
                return refuseCommit(session);
            }
            return autocommit || turns.isInTransaction() || NEEDS_NONE.contains(sql.verb())
                    ? completedFuture(null)
                    : session.begin();
        });
    }

    /** PostgreSQL would roll back and report success, to a client that expects only the failed statement to be lost. */
    private static CompletableFuture<Void> refuseCommit(Session session) {
        return session.rollback().thenRun(() -> {
            throw Errors.of(
                    1180, "HY000", "The transaction was rolled back, because an earlier statement in it failed");
        });
    }
}
