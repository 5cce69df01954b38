package sqlrelay.daemons.route;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Client.Witness.Scope;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.TransactionStatus;

/** One statement's turn in a conversation. Each protocol adds how it reaches a member, and how the client hears of it. */
public abstract class Turn implements Statement {
    protected final Conversation conversation;
    protected final Text text;

    /** Whether the policy was given it. */
    boolean isRouted;

    @Nullable
    Leg forwardedTo;

    private @Nullable Answer answer;
    private @Nullable RelayError cancelReason;
    private boolean ended;

    protected Turn(Conversation conversation, Text text) {
        this.conversation = conversation;
        this.text = text;
    }

    /** Whether it is only to be checked and described. */
    protected abstract boolean isDescription();

    /** Leaves it to this leg, and calls {@link #finish(Outcome)} when that has answered. */
    protected abstract void pass(Leg leg);

    /** Tells the client how it ended. Its transaction's status is final by now. */
    protected abstract void deliver(Outcome outcome);

    /** Writes a policy's own answer in the client's protocol. */
    protected abstract Answer newAnswer(Runnable resume);

    /** Whether the client keeps up with its rows. */
    protected abstract boolean takesMore();

    /** The member that it was left to has answered. */
    protected void finishForwarded(Outcome outcome) {
        finish(outcome);
    }

    /** Whether it came in a pipeline rather than in a text, if others share its transaction. */
    protected boolean isPipelined() {
        return false;
    }

    /** Whether its pipeline counts as a transaction block, as a text of several statements does. */
    protected boolean isPipelineABlock() {
        return false;
    }

    /** The member that has a suspended portal of it, if any. */
    protected @Nullable Leg continuesOn() {
        return null;
    }

    /** Tells the client something beside the outcome, if its protocol can. */
    protected void notice(String severity, RelayError notice) {}

    /** Forgets a statement that the client prepared through its protocol, or all for an empty name. False if none. */
    protected boolean deallocate(String name) {
        return false;
    }

    @Override
    public final String sql() {
        return text.sql();
    }

    @Override
    public final @Nullable Object memo() {
        return text.memo();
    }

    @Override
    public final void setMemo(Object memo) {
        text.setMemo(memo);
    }

    @Override
    public final void forward(Member member) {
        if (ended) {
            return;
        }
        Leg leg = (Leg) member;
        forwardedTo = leg;
        Legs legs = conversation.legs;
        if (!isDescription() && conversation.lacksInsertId(leg)) {
            after(
                    () -> legs.overrides
                            .requireNoneElsewhere(leg)
                            .thenCompose(none -> legs.insertId.carryTo(leg, sql())),
                    () -> pass(leg));
            return;
        }
        try {
            pass(leg);
        } catch (RelayError unfit) {
            fail(unfit);
        }
    }

    /** Whether the client's counts on a member would outlast the relay's own SQL now. */
    protected boolean setsCountsAside() {
        return false;
    }

    @Override
    public final void expectSettings(Member member, Set<String> names) {
        Leg leg = (Leg) member;
        Scope scope = leg.isMysql ? Scope.SESSION : Scope.EITHER;
        leg.mirror.onChanging(leg, names, true, scope);
        conversation.client().noteSettings(sql(), names, true, scope);
    }

    @Override
    public final void makeAtomic() {
        if (!ended && !conversation.transaction().isOpen()) {
            conversation.transaction().open(Transaction.Scope.ATOMIC, "");
        }
    }

    @Override
    public CompletableFuture<Outcome> adoptColumns(Member member) {
        return CompletableFuture.completedFuture(Outcome.success(Outcome.NONE, member.transactionStatus()));
    }

    @Override
    public final ResultSink answer(Runnable resume) {
        answer = newAnswer(resume);
        return answer;
    }

    @Override
    public final void finish(Outcome outcome) {
        if (!ended) {
            ended = true;
            RelayError error = outcome.error();
            conversation.onEnded(
                    this,
                    cancelReason != null && error != null && error.sqlState().equals("57014")
                            ? Outcome.failure(cancelReason, outcome.status())
                            : outcome);
        }
    }

    @Override
    public final void cancel(RelayError reason) {
        if (!ended) {
            cancelReason = reason;
            conversation.cancel();
        }
    }

    @Override
    public final void finish(Completion completion) {
        finish(Outcome.success(completion, TransactionStatus.IDLE));
    }

    @Override
    public final void fail(RelayError error) {
        finish(Outcome.failure(error, TransactionStatus.IDLE));
    }

    @Override
    public final void abort(RelayError error) {
        if (!ended && !conversation.isStrict()) {
            conversation.transaction().doom(error);
        }
        fail(error);
    }

    protected final boolean hasEnded() {
        return ended;
    }

    /** Goes on when the work has succeeded, unless it has ended meanwhile. A failure of either ends it. */
    final void after(Supplier<CompletableFuture<Void>> work, Runnable next) {
        Conversation.attempt(work)
                .thenRun(() -> {
                    if (!ended) {
                        next.run();
                    }
                })
                .exceptionally(failure -> {
                    fail(RelayError.from(failure));
                    return null;
                });
    }

    final void onClientWritable() {
        if (answer != null) {
            answer.onClientWritable();
        }
    }

    /** The client has left. */
    final void abandon() {
        ended = true;
    }
}
