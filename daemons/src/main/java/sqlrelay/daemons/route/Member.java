package sqlrelay.daemons.route;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/**
 * One client's connection to one destination. Before any use it connects, takes the client's settings and joins the
 * client's transaction, as needed; if that fails, so does the use.
 *
 * <p>{@link #query} and {@link Statement#run} may be called again without waiting: the calls reach the database in
 * order, pipelined where its protocol allows. A failure does not stop those behind it, except as the database does in a
 * failed transaction. Different members work in parallel.
 */
public interface Member {
    Destination destination();

    /**
     * Runs the policy's own SQL, as raw text; on PostgreSQL it may hold several statements. All its rows are kept, so
     * they should be few. The future never fails: the outcome has the error.
     */
    CompletableFuture<Outcome> query(String sql);

    /** Like {@link #query}, for a step of the client's commit that may fire deferred triggers. The client gets its notices. */
    CompletableFuture<Outcome> queryForClient(String sql);

    /**
     * Like {@link #query}, for one statement that runs again and again with other values for {@code $1} and so on. Neither
     * the relay nor the server reads its text anew. Only a PostgreSQL link offers it.
     */
    CompletableFuture<Outcome> queryKept(String sql, List<String> values);

    /** A hint that several calls are about to follow without waiting, which may then reach the server in one write. */
    default void expectSeveral() {}

    /** Reads now the client's settings that its next use would read from other members, and so would wait for their pools. */
    CompletableFuture<Void> gatherSettings();

    /** A plain commit. The future fails if the database refuses, or rolls back instead. */
    CompletableFuture<Void> commit();

    CompletableFuture<Void> rollback();

    /**
     * A neutral session on this very connection, so in the same transaction and with the client's settings, its
     * character set among them. Start an operation only while nothing else runs on this member. Don't close it, and
     * ask for it afresh in each statement: it is replaced when the connection is.
     */
    Session session();

    /** As of the end of the last thing that ran. */
    TransactionStatus transactionStatus();

    /** A further connection to the same destination, with the client's settings but never in its transaction. */
    Member another();

    /** Cancels what runs on it. */
    void cancel();

    /**
     * Drops the connection, which rolls back, fails what runs on it, and takes it out of the client's transaction. The
     * next use connects afresh. One from {@link #another} must be closed, and is then of no further use.
     */
    void close();
}
