package sqlrelay.daemons.route;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.route.Control.Kind;
import sqlrelay.daemons.route.Transaction.Scope;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Client.Activity;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.Recall;
import sqlrelay.daemons.session.TransactionStatus;

/** One routed client, apart from its protocol: its members, its transaction, and one statement at a time. */
public final class Conversation implements Route {
    private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);
    private static final Pattern SETS_READING = Pattern.compile("(?i)sql_mode|\\bnames\\b|\\bchar(acter|set)");

    /** A protocol's side. */
    public interface Adaptor {
        Leg newLeg(Destination destination);

        /** The statement has been delivered, and the next may start. */
        void onIdle();

        /** The session can't go on. */
        void onFatal(RelayError reason);
    }

    final Legs legs;

    private final RouteHost host;
    private final Client client;
    private final Adaptor adaptor;
    private final Meter meter;
    private final Transaction transaction = new Transaction(this);
    private final Steering steering = new Steering(this, transaction);

    private Link.Reading reading;
    private @Nullable Policy policy;
    private @Nullable Turn turn;
    private @Nullable Hold hold;

    /** The leg of the read that is under way, if that takes no turn. */
    private @Nullable Leg reader;

    private @Nullable Leg lastUsed;
    private @Nullable Leg listening;

    private boolean mayHaveDrawn;
    private boolean cannotDraw;
    private boolean manual;
    private boolean left;
    private boolean over;

    public Conversation(RouteHost host, Client client, LexicalRules rules, Adaptor adaptor) {
        this.host = host;
        this.client = client;
        this.adaptor = adaptor;
        this.meter = new Meter(this, host.observer());
        this.legs = new Legs(adaptor::newLeg);
        this.reading = new Link.Reading(rules, "");
    }

    /** The future of work that may also throw. */
    static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> work) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    /** Asks for the client's policy, which may throw a refusal. */
    public void open() {
        policy = host.routing().open(this);
    }

    public Policy policy() {
        return requireNonNull(policy);
    }

    @Override
    public Client client() {
        return client;
    }

    @Override
    public Member member(Destination destination) {
        return legs.to(destination);
    }

    @Override
    public TransactionStatus transactionStatus() {
        return transaction.status();
    }

    @Override
    public List<Member> joined() {
        return transaction.joined();
    }

    @Override
    public List<String> savepoints() {
        return transaction.savepoints();
    }

    @Override
    public boolean mayHaveDrawn() {
        return mayHaveDrawn;
    }

    @Override
    public boolean hasDrawnNothing() {
        return cannotDraw && !mayHaveDrawn;
    }

    @Override
    public @Nullable Member memberFor(Set<Recall> asked) {
        return legs.recalls.holderOf(asked);
    }

    @Override
    public void overtakeInsertId() {
        legs.insertId.overtake();
    }

    @Override
    public Link.Reading reading() {
        return reading;
    }

    void adoptReading(Leg leg) {
        Link.Reading now = leg.reading();
        reading = now == null ? reading : now;
    }

    /** MySQL's {@code autocommit=0}. */
    public void setManual(boolean manual) {
        this.manual = manual;
    }

    public boolean isManual() {
        return manual;
    }

    public boolean isBusy() {
        return turn != null || reader != null || transaction.isEnding();
    }

    /** The member that was last left a statement, or else home. */
    public Leg lastUsed() {
        return lastUsed == null ? (Leg) policy().home() : lastUsed;
    }

    /** The member to ask for the last generated id, once it has it. */
    public CompletableFuture<Member> memberForLastId() {
        Leg leg = (Leg) policy().memberForLastId().orElseGet(this::lastUsed);
        return lacksInsertId(leg)
                ? legs.insertId.carryTo(leg, "select").thenApply(carried -> leg)
                : CompletableFuture.completedFuture(leg);
    }

    boolean lacksInsertId(Leg leg) {
        return leg.isMysql && !policy().membersAreCopies() && !legs.insertId.isHeldBy(leg);
    }

    public void setLastUsed(Leg leg) {
        lastUsed = leg;
        legs.recalls.onAnswer(leg);
    }

    public List<Leg> connectedLegs() {
        return legs.connected();
    }

    /**
     * Starts a statement; the adaptor is told when it has been delivered.
     *
     * @param moreMayFollow whether it is to share a transaction with those up to {@link #endGroup}
     */
    public void start(Turn next, boolean moreMayFollow) {
        turn = next;
        mayHaveDrawn = false;
        cannotDraw = false;
        legs.recalls.onStart();
        meter.onStart(Activity.ACTIVE); // First, so that a pause either sees this statement or is seen by it.
        if (host.gate().isClosed() && !transaction.isOpen()) {
            meter.onStart(Activity.WAITING);
            hold = new Hold(next, host.gate(), () -> start(next, moreMayFollow));
            return;
        }
        try {
            steering.steer(next, moreMayFollow);
        } catch (RuntimeException failure) {
            next.fail(RelayError.from(failure));
        }
    }

    /** Begins one of the policy's {@link StraightReads}, unless it would have to wait. */
    public boolean startRead(Leg leg) {
        meter.onStart(Activity.ACTIVE); // First, as in start().
        if (host.gate().isClosed() || !leg.jobs.canStart(true)) {
            meter.rest();
            return false;
        }
        reader = leg;
        leg.countClientStatement(1);
        return true;
    }

    /** A plain answer is one of rows alone, which shows that no reported setting has changed. */
    public void endRead(String sql, boolean failed, boolean isPlain) {
        Leg leg = requireNonNull(reader);
        reader = null;
        lastUsed = leg;
        leg.countClientStatement(-1);
        leg.mirror.onStatementEnd(false);
        if (!isPlain) {
            adoptReading(leg);
        }
        if (!left) {
            meter.onEnd(sql, leg, failed);
        }
    }

    /** An error of the adaptor's own has reached the client. */
    public void onError() {
        transaction.fail();
    }

    /** See {@link Transaction#undoFailed}. */
    public @Nullable CompletableFuture<Void> undoFailed() {
        return transaction.undoFailed();
    }

    /** See {@link Mirror#settle}. */
    public @Nullable CompletableFuture<Void> settleSettings() {
        return lastUsed().mirror.settle();
    }

    /** The member that has the client's value of a setting that it has changed, where the members are of one kind. */
    public @Nullable Leg holderOf(String setting) {
        return lastUsed().mirror.holderOf(setting, transaction.hasFailed());
    }

    /** The statement that is under way, if any. */
    public @Nullable Turn turn() {
        return turn;
    }

    /** Whether {@link #endGroup} has something to do. */
    public boolean isInGroup() {
        return transaction.scope() == Scope.IMPLICIT;
    }

    /** Ends the transaction that a pipeline or text implied. The future fails if its commit does. */
    public CompletableFuture<Void> endGroup() {
        return transaction.end(!transaction.hasFailed(), false).whenComplete((done, failure) -> meter.rest());
    }

    /** Rolls back, and drops every connection and with it all state but the choice of database. */
    public CompletableFuture<Void> reset() {
        CompletableFuture<Void> ended =
                transaction.isOpen() ? transaction.end(false, false) : CompletableFuture.completedFuture(null);
        Leg last = lastUsed();
        return ended.thenCompose(done -> last.mirror.bringUp(last, false)).whenComplete((done, failure) -> {
            legs.reset();
            meter.rest();
        });
    }

    /** See {@link Link#renew}. A member with start queries is left alone, since they may have made what it would undo. */
    public CompletableFuture<Boolean> renew(boolean seemsClean) {
        CompletableFuture<Boolean> renewed = CompletableFuture.completedFuture(seemsClean);
        for (Leg leg : connectedLegs()) {
            if (seemsClean && leg.destination().startQueries().isEmpty()) {
                renewed = renewed.thenCombine(leg.renew(), Boolean::logicalAnd);
            }
        }
        return renewed;
    }

    public void cancel() {
        if (reader != null) {
            reader.cancel();
            return;
        }
        Turn running = turn;
        if (running == null || running.hasEnded() || transaction.isEnding()) {
            return;
        }
        if (hold != null && hold.turnAway(RelayError.cancelled())) {
            return;
        }
        for (Leg leg : legs.all()) {
            if (turn == running && !running.hasEnded()) {
                leg.cancel();
            }
        }
        if (turn == running && running.isRouted && !running.hasEnded()) {
            policy().cancel();
        }
    }

    public void onClientWritable() {
        legs.onClientWritable();
        if (turn != null) {
            turn.onClientWritable();
        }
    }

    /** The client has left. A commit that is under way is seen through. */
    public void close() {
        left = true;
        if (turn != null) {
            turn.abandon();
        }
        if (over || transaction.isEnding()) {
            return;
        }
        over = true;
        if (policy != null) {
            policy.close();
        }
        legs.all().forEach(Leg::retire);
    }

    /** Whether any error fails the transaction, as on PostgreSQL. */
    boolean isStrict() {
        return reading.rules().family() == LexicalRules.Family.POSTGRESQL;
    }

    boolean isMysql() {
        return reading.rules().family() == LexicalRules.Family.MYSQL;
    }

    boolean isOver() {
        return over;
    }

    boolean isDescribing() {
        return turn != null && turn.isDescription();
    }

    /** Whether the running statement finds the client's count or conditions on this leg. */
    boolean findsOn(Leg leg, Recall recall) {
        if (!policy().membersAreCopies() || turn == null || turn.forwardedTo != null) {
            return legs.recalls.isHeldBy(leg, recall);
        }
        // A follower must not fail alone. What it does is compared with what the lead does.
        return !leg.isBehindOwnSql && (leg != lastUsed || legs.recalls.isHeldBy(leg, recall));
    }

    boolean listensOn(Leg leg) {
        return listening == leg;
    }

    Transaction transaction() {
        return transaction;
    }

    void onMayDraw() {
        mayHaveDrawn = true;
        client.noteMayDraw();
    }

    void onCannotDraw() {
        cannotDraw = true;
    }

    void onClosed(Leg leg) {
        transaction.leave(leg);
        legs.onClosed(leg);
    }

    void onLost(Leg leg, RelayError reason) {
        if (!leg.isApart && !over) {
            policy().onLost(leg, reason);
        }
        if (leg.hasJoined && !transaction.isEnding()) {
            transaction.doom(reason);
            transaction.leave(leg);
        }
    }

    void onUndo(boolean transactionEnded) {
        legs.onUndo(transactionEnded);
        if (left) {
            client.loop().execute(this::close);
        }
    }

    public void fail(RelayError reason) {
        if (!left) {
            adaptor.onFatal(reason);
        }
    }

    void onEnded(Turn ended, Outcome outcome) {
        legs.onStatementEnd(ended.text.control().kind() == Kind.SESSION, outcome.failed(), transaction.isOpen());
        Leg leg = ended.isDescription() ? null : ended.forwardedTo;
        if (leg != null) {
            noteForwarded(ended, leg, outcome);
        }
        CompletableFuture<Void> end = transaction.onStatementEnd(ended, leg, outcome);
        if (end == null && leg != null && leg.isMysql && !outcome.failed() && mayChangeReading(ended)) {
            // The member reads its settings back after it has answered, but before it runs anything else.
            end = leg.send("DO 0").thenRun(() -> adoptReading(leg));
        }
        if (end == null) {
            deliver(ended, outcome);
        } else {
            end.whenComplete((done, failure) -> deliver(
                    ended,
                    failure == null ? outcome : Outcome.failure(RelayError.from(failure), TransactionStatus.IDLE)));
        }
    }

    private static boolean mayChangeReading(Turn turn) {
        boolean isSet = turn.text.control().kind() == Kind.SESSION || turn.sql().regionMatches(true, 0, "set", 0, 3);
        return isSet && SETS_READING.matcher(turn.sql()).find();
    }

    private void noteForwarded(Turn ended, Leg leg, Outcome outcome) {
        lastUsed = leg;
        if (leg.isMysql || ended.text.control().kind() == Kind.DATA) {
            legs.recalls.onAnswer(leg);
        }
        if (ended.text.control().kind() == Kind.SESSION && !outcome.failed()) {
            leg.mirror.onSessionStatement(leg, ended.sql());
            listening = ended.text.control().name().equals("listen") ? leg : listening;
        }
        adoptReading(leg);
    }

    private void deliver(Turn ended, Outcome outcome) {
        if (left) {
            return;
        }
        RelayError error = outcome.error();
        if (error != null && isStrict()) {
            transaction.fail();
        }
        if (error != null && error.kind() == ErrorKind.INTERNAL) {
            LOG.error("a statement of client {} failed with an internal error", client.id(), error);
        }
        if (ended.isDescription()) {
            meter.rest();
        } else {
            meter.onEnd(ended.sql(), ended.forwardedTo, error != null);
        }
        if (ended.isRouted) {
            policy().onStatementEnd(error != null);
        }
        turn = null;
        hold = null;
        ended.deliver(outcome);
        adaptor.onIdle();
    }
}
