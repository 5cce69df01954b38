package sqlrelay.daemons.route;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.ResultSink;

/**
 * One statement of the client's, in a policy's hands. The policy ends it exactly once, now or later: by {@link #forward},
 * {@link #finish}, {@link #fail}, {@link #abort}, or the end of its {@link #answer}. Before that it may use members as it
 * likes, but all that it started must have ended. After the client has left, these calls do nothing.
 *
 * <p>SQL is raw text (see {@link Utf8View}), so that any bytes in any character set pass unchanged. Placeholders are
 * {@code $1} if the instance's {@link sqlrelay.config.InstanceConfig#dialect} is PostgreSQL, and otherwise {@code ?}.
 */
public interface Statement extends Bound {
    /** What becomes of a run's rows. */
    enum Rows {
        /**
         * They go to the client, with notices, at its pace. Several runs may show rows, at once or in turn, if their
         * columns agree. The data of COPY TO STDOUT counts as rows.
         */
        SHOW,
        DROP,
        /** They are in the outcome, in the formats that the client asked for. */
        KEEP
    }

    /** As the client declared it or was told it; otherwise UNKNOWN. Parameters count from 0. */
    ValueType parameterType(int index);

    /** On PostgreSQL, whether a parameter is declared, or was told, to have a type that is not built in. */
    default boolean bindsOwnTypes() {
        return false;
    }

    /**
     * It is about to run code on this member that the member's own catalog may not show. So these settings, and all that the
     * client has named before, are read back from there.
     */
    void expectSettings(Member member, Set<String> names);

    /** Ends it by leaving it to one member, whose answer the client gets undecoded.  */
    void forward(Member member);

    /**
     * Outside a transaction, opens one around this statement: members join it as they are used, and when the statement is
     * ended, {@link Policy#commit} or {@link Policy#rollback} runs before the client hears the result. Inside a
     * transaction it does nothing.
     */
    void makeAtomic();

    /**
     * Runs SQL in this statement's place on a member, holding back its completion or error. The future never fails.
     *
     * @param sql {@link #sql} itself, or one other statement
     * @param parameters for each of its parameters, the index of the client's value to bind; null for all, as they are
     */
    CompletableFuture<Outcome> run(Member member, String sql, @Nullable List<Integer> parameters, Rows rows);

    default CompletableFuture<Outcome> run(Member member, Rows rows) {
        return run(member, sql(), null, rows);
    }

    /**
     * Runs the policy's own statement with the client's bound values, as they came, and gives its result to the sink in
     * the neutral form. It counts as an operation of {@link Member#session}, whose {@code resume} ends a pause.
     *
     * @param parameters as for {@link #run}
     * @return completed right after the sink's {@code onEnd}
     */
    CompletableFuture<Outcome> read(Member member, String sql, @Nullable List<Integer> parameters, ResultSink sink);

    /**
     * Runs {@code COPY ... FROM STDIN} or {@code LOAD DATA LOCAL} on all these members at once,
     * and then takes the client's data at the
     * pace of the slowest. If one fails, or the client or the splitter does, all are made to fail. The future never
     * fails; it has an outcome for each member, in order, and every failed one has the error that came first.
     */
    CompletableFuture<List<Outcome>> copy(List<Member> members, Function<Member, String> sql, CopySplitter splitter);

    default CompletableFuture<List<Outcome>> copy(List<Member> members, String sql, CopySplitter splitter) {
        return copy(members, member -> sql, splitter);
    }

    /** Whether the client has been given any row, after which the statement can't be tried elsewhere. */
    boolean hasShownRows();

    /** Ends it as a run ended, with success or error. */
    void finish(Outcome outcome);

    /** Ends it with a completion of the policy's own, such as a summed count. */
    void finish(Completion completion);

    void fail(RelayError error);

    /** Cancels all that runs for it, as its client could. If that ends it, the client gets this error instead. */
    void cancel(RelayError reason);

    /** Fails it, and makes sure that the transaction can't commit, also where an error alone doesn't (MySQL). */
    void abort(RelayError error);

    /**
     * A sink for the policy's own answer: {@code (onColumns onRow*)? onComplete onEnd}, which an error cuts short. The
     * client gets it in the formats that it asked for. {@code onEnd} ends the statement. A value that does not fit its
     * column's type makes the statement fail at its end, and {@link Policy#cancel} is called to hasten that.
     *
     * @param resume called, in a later task, when rows may flow again after {@code onRow} returned false
     */
    ResultSink answer(Runnable resume);

    /**
     * Has a member describe this statement without running it, so that an {@link #answer} carries that member's own
     * column names and types, exactly. It does nothing unless the client speaks the member's protocol, and that is
     * PostgreSQL's. The future never fails.
     */
    CompletableFuture<Outcome> adoptColumns(Member member);

    /** Ends a statement that was given to {@link Policy#describe}. Its later answers must have these columns. */
    void describeAs(Description description);
}
