package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.session.SessionProperty;

/**
 * PostgreSQL's transaction rules on any database: statements that are sent together succeed or fail together, and
 * after an error a block takes nothing but a rollback. The database's own transaction begins with the first statement.
 */
final class Transactions {
    private static final CompletableFuture<Void> DONE = completedFuture(null);
    private static final Pattern LEVEL = Pattern.compile("isolation level (serializable|\\w+ \\w+)");

    private enum State {
        NONE,
        IMPLICIT,
        BLOCK,
        FAILED
    }

    private final Turns turns;
    private final Portals portals;
    private final Replies replies;
    private State state = State.NONE;
    private boolean readOnlyByDefault;
    private boolean readOnly;
    private boolean hasWritten;
    private String isolationToRestore = "";
    private String modes = "";

    Transactions(Turns turns, Portals portals, Replies replies) {
        this.turns = turns;
        this.portals = portals;
        this.replies = replies;
    }

    byte status() {
        return switch (state) {
            case NONE, IMPLICIT -> PgProtocol.IDLE;
            case BLOCK -> PgProtocol.IN_TRANSACTION;
            case FAILED -> PgProtocol.IN_FAILED_TRANSACTION;
        };
    }

    boolean isOpen() {
        return state != State.NONE;
    }

    boolean isReadOnly() {
        return readOnly;
    }

    boolean hasWritten() {
        return hasWritten;
    }

    void refuseIfFailed(Statement statement) {
        if (state == State.FAILED && !statement.mayEndFailure()) {
            throw Errors.of("25P02", "current transaction is aborted, commands ignored until end of transaction block");
        }
    }

    /** Makes the session ready for a statement of the database's. {@code isLast} says that no other follows it. */
    CompletableFuture<Void> before(Statement statement, boolean isLast) {
        if (readOnly && !statement.onlyReads()) {
            throw Errors.of(
                    "25006",
                    "cannot execute " + statement.verb().toUpperCase(Locale.ROOT) + " in a read-only transaction");
        }
        if (state == State.NONE && !isLast && !statement.standsAlone()) {
            state = State.IMPLICIT;
        }
        hasWritten = (hasWritten && isOpen()) || !statement.isQuery();
        // Asked each time, because some databases commit when they run DDL.
        return turns.next().thenCompose(session -> isOpen() && !turns.isInTransaction() ? session.begin() : DONE);
    }

    /** A statement of the database's has succeeded, and may have opened or ended a transaction in its own words. */
    CompletableFuture<Void> after(Statement statement) {
        if (state == State.FAILED || (state == State.NONE && turns.isInTransaction())) {
            state = State.BLOCK;
        }
        boolean endedIt = isOpen()
                && !turns.isInTransaction()
                && (statement.mayEndFailure() || statement.verb().equals("commit"));
        return endedIt ? end(false) : DONE;
    }

    CompletableFuture<Void> onError() {
        turns.forgive();
        turns.dropBatch();
        if (state == State.NONE || state == State.IMPLICIT) {
            return end(false);
        }
        state = State.FAILED;
        return DONE;
    }

    /** The client has sent all that belongs together. */
    CompletableFuture<Void> onSync() {
        if (state == State.IMPLICIT) {
            return end(true);
        }
        if (state != State.NONE) {
            return DONE;
        }
        portals.closeAll();
        return turns.next().thenAccept(session -> {});
    }

    CompletableFuture<Void> begin(String wanted) {
        if (state == State.BLOCK) {
            replies.notice("WARNING", Errors.of("25001", "there is already a transaction in progress"));
        }
        state = State.BLOCK; // Even if the rest fails, or a write that was sent behind this would commit by itself.
        return applyModes(wanted);
    }

    /** Gives the command's tag. */
    CompletableFuture<String> finish(boolean commit, boolean chain) {
        if (state == State.NONE || state == State.IMPLICIT) {
            if (chain) {
                throw Errors.of("25P01", "AND CHAIN can only be used in transaction blocks");
            }
            replies.notice("WARNING", Errors.of("25P01", "there is no transaction in progress"));
        }
        boolean commits = commit && state != State.FAILED;
        String sameModes = modes;
        return end(commits)
                .thenCompose(ended -> chain ? begin(sameModes) : DONE)
                .thenApply(done -> commits ? "COMMIT" : "ROLLBACK");
    }

    /** SET TRANSACTION, which outside a block changes nothing. */
    CompletableFuture<Void> setModes(String wanted) {
        if (state == State.BLOCK) {
            return applyModes(wanted);
        }
        replies.notice("WARNING", Errors.of("25P01", "SET TRANSACTION can only be used in transaction blocks"));
        return DONE;
    }

    /** SET SESSION CHARACTERISTICS. */
    CompletableFuture<Void> setDefaultModes(String wanted) {
        readOnlyByDefault = readOnly(wanted, readOnlyByDefault);
        if (!isOpen()) {
            readOnly = readOnlyByDefault;
        }
        Matcher level = LEVEL.matcher(wanted);
        if (!level.find()) {
            return DONE;
        }
        if (isOpen()) {
            isolationToRestore = level.group(1);
            return DONE;
        }
        return turns.next().thenCompose(session -> session.set(SessionProperty.ISOLATION, level.group(1)));
    }

    private CompletableFuture<Void> applyModes(String wanted) {
        readOnly = readOnly(wanted, readOnly);
        modes = wanted.isEmpty() ? modes : wanted;
        Matcher level = LEVEL.matcher(wanted);
        if (!level.find()) {
            return DONE;
        }
        return turns.next().thenCompose(session -> {
            if (turns.isInTransaction()) {
                throw Errors.of("25001", "SET TRANSACTION ISOLATION LEVEL must be called before any query");
            }
            return session.get(SessionProperty.ISOLATION).thenCompose(current -> {
                if (current.equals(level.group(1))) {
                    return DONE;
                }
                isolationToRestore = isolationToRestore.isEmpty() ? current : isolationToRestore;
                return session.set(SessionProperty.ISOLATION, level.group(1));
            });
        });
    }

    /** If this fails, the {@link #onError} that follows rolls back. */
    private CompletableFuture<Void> end(boolean commit) {
        state = State.NONE;
        readOnly = readOnlyByDefault;
        hasWritten = false;
        modes = "";
        portals.closeAll();
        if (!commit) {
            turns.writeOff();
        }
        return turns.next().thenCompose(session -> {
            CompletableFuture<Void> ended =
                    !turns.isInTransaction() ? DONE : commit ? session.commit() : session.rollback();
            return ended.thenCompose(done -> {
                String isolation = isolationToRestore;
                isolationToRestore = "";
                return isolation.isEmpty() ? DONE : session.set(SessionProperty.ISOLATION, isolation);
            });
        });
    }

    private static boolean readOnly(String modes, boolean otherwise) {
        return modes.contains("read only") || (otherwise && !modes.contains("read write"));
    }
}
