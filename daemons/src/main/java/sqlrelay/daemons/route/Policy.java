package sqlrelay.daemons.route;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.ResultSink;

/**
 * Decides where one client's statements go. It knows no protocol. Every call, in both directions, is on the client's
 * event loop, and the policy has one statement or one end of a transaction to deal with at a time.
 *
 * <p>The route itself deals with these, and the policy never sees them:
 *
 * <ul>
 *   <li>BEGIN, SET TRANSACTION, SET CONSTRAINTS and savepoints. A member joins the transaction when it is first used in
 *       it, in any way: it gets {@link #begin} and then those statements. A pipeline or a text of several statements,
 *       which PostgreSQL runs as one transaction, and MySQL's {@code autocommit=0} become such a transaction too.
 *   <li>COMMIT and ROLLBACK, which become {@link #commit} and {@link #rollback}. On MySQL, DDL commits first.
 *   <li>Statements in a failed transaction, which are refused. On PostgreSQL any error that the client gets fails it.
 *   <li>SET, RESET, USE, LISTEN and PostgreSQL's SHOW, which go to {@link #home}; but MySQL's {@code SET @x = f()} is the
 *       policy's. Settings, roles and user variables
 *       that any statement changes on one member are copied to each other member before its next use.
 * </ul>
 */
public interface Policy {
    /** The member for what concerns only the session, and whose parameters the client is told at login. */
    Member home();

    /** Runs a statement: see {@link Statement} for how. Throwing a RelayError is like {@link Statement#fail}. */
    void route(Statement statement);

    /** Sees each statement that the route is about to deal with itself. Throwing a RelayError refuses it. */
    default void screen(Statement statement) {}

    /**
     * Completes, on the event loop, once a statement that concerns the session may go to {@link #home}. One that has to wait
     * counts as given to {@link #route}.
     */
    default CompletableFuture<Void> beforeHome(Statement statement) {
        return CompletableFuture.completedFuture(null);
    }

    /**
     * Checks a statement and tells its parameters and columns, without running it. It has no values bound. End it with
     * {@link Statement#forward}, {@link Statement#describeAs} or {@link Statement#fail}.
     */
    default void describe(Statement statement) {
        statement.forward(home());
    }

    /**
     * The statement last given to {@link #route} is over on all members, however it was ended. For one made atomic, this
     * comes after the commit or rollback.
     */
    default void onStatementEnd(boolean failed) {}

    /**
     * The statements with which a member joins the transaction, such as {@code XA START}. On PostgreSQL they all
     * take one round trip.
     *
     * @param begin the client's own BEGIN, or a plain one; empty for a database that begins by {@code Session.begin}
     */
    default List<String> begin(Member member, String begin) {
        return List.of(begin);
    }

    /**
     * Commits on the members that have joined, which may be none. If the future fails, the client gets that error, and
     * {@link #rollback} is called for the members that are still in a transaction. Once this or rollback is called, using
     * a member no longer makes it join. The default commits one by one, which is not atomic.
     */
    default CompletableFuture<Void> commit(List<Member> joined) {
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (Member member : joined) {
            done = done.thenCompose(previous -> member.commit());
        }
        return done;
    }

    /** A member that is still in a transaction afterwards is closed. Not called for a client that leaves. */
    default CompletableFuture<Void> rollback(List<Member> joined) {
        return CompletableFuture.allOf(joined.stream().map(Member::rollback).toArray(CompletableFuture[]::new));
    }

    /**
     * Whether each member repeats the others' writes. The client then hears the notices of only one at a commit, and the
     * policy keeps MySQL's LAST_INSERT_ID() right itself.
     */
    default boolean membersAreCopies() {
        return false;
    }

    /** See {@link sqlrelay.daemons.session.Client#drawsElsewhere}. */
    default long drawsElsewhere(Member member) {
        return 0;
    }

    /** On PostgreSQL, how the ids in this member's descriptions are to be shown to the client. */
    default ObjectIds objectIds(Member member) {
        return ObjectIds.SAME;
    }

    /** The transaction has gone back to a savepoint on all its members. */
    default void onSavepointRollback() {}

    /**
     * Whether PostgreSQL's PREPARE TRANSACTION is given to {@link #route}; otherwise it is refused. However that ends it,
     * the client's transaction is then over: only members that are still in one are given to {@link #rollback}.
     */
    default boolean preparesTransactions() {
        return false;
    }

    /** Where a call by PostgreSQL's protocol goes, which drivers use to read and write large objects. */
    default Member memberForFunctionCall() {
        throw RouteErrors.unsupported(
                "this instance can't take the protocol's function calls", "Keep large values in bytea columns.");
    }

    /** The member that a neutral client's question for its last generated id goes to, if not the last one used. */
    default Optional<Member> memberForLastId() {
        return Optional.empty();
    }

    /** Answers a neutral client's question about the catalog, as {@code Session.list} does, unless bytes pass through. */
    default void list(Listing listing, ResultSink sink) {
        home().session().list(listing, sink);
    }

    /**
     * A member's connection has broken; what was running on it fails next. Unless the policy now calls
     * {@link Member#close} to go on without it, a transaction that it had joined can't commit, and a client that had
     * state there which can't be made again is disconnected.
     */
    default void onLost(Member member, RelayError reason) {}

    /**
     * The client wants the running statement cancelled. The route has already passed that on to whatever runs on the
     * members; this is for a policy that is waiting or working itself. It must still end the statement. A commit or
     * rollback is never cancelled.
     */
    default void cancel() {}

    /**
     * The client has left. All members are closed right after this, which rolls them back and fails what runs on them.
     * If a {@link #commit} is under way, both wait until it has ended.
     */
    default void close() {}
}
