package sqlrelay.daemons.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.route.Control.Kind;
import sqlrelay.daemons.session.TransactionStatus;

/** The client's transaction. It costs no member anything until that member is used in it. */
final class Transaction {
    enum Scope {
        NONE,
        /** Around one statement, at the policy's wish. */
        ATOMIC,
        /** Until the end of a pipeline or of a text. */
        IMPLICIT,
        EXPLICIT
    }

    private final Conversation conversation;
    private final List<Leg> joined = new ArrayList<>();

    /** The modes and the live savepoints, which a member that joins late is given too. */
    private final List<Text> log = new ArrayList<>();

    /** MySQL's SET TRANSACTION comes before the transaction that it is for. */
    private final List<String> nextModes = new ArrayList<>();

    private Scope scope = Scope.NONE;
    private String begin = "";

    /** The BEGIN and the number of modes that it took over from the transaction before it in a chain. */
    private String chainedBegin = "";

    private int chainedModes;
    private boolean failed;
    private boolean isUndone;
    private boolean ending;

    /** Why it can only be rolled back, whatever savepoints it has. */
    private @Nullable RelayError doom;

    Transaction(Conversation conversation) {
        this.conversation = conversation;
    }

    Scope scope() {
        return scope;
    }

    boolean isOpen() {
        return scope != Scope.NONE;
    }

    boolean isEnding() {
        return ending;
    }

    boolean hasFailed() {
        return failed;
    }

    boolean hasNextModes() {
        return !nextModes.isEmpty();
    }

    @Nullable
    RelayError doom() {
        return doom;
    }

    TransactionStatus status() {
        return !isOpen() ? TransactionStatus.IDLE : failed ? TransactionStatus.FAILED : TransactionStatus.OPEN;
    }

    List<Member> joined() {
        return List.copyOf(joined);
    }

    List<String> savepoints() {
        return log.stream()
                .map(Text::control)
                .filter(control -> control.kind() == Kind.SAVEPOINT)
                .map(Control::spelling)
                .toList();
    }

    /** Opens it, or widens its scope. The SQL is the client's BEGIN, or empty for one without options. */
    void open(Scope wanted, String sql) {
        scope = wanted;
        begin = sql;
    }

    void makeExplicit() {
        scope = Scope.EXPLICIT;
    }

    boolean isUntouched() {
        return joined.isEmpty() && log.isEmpty();
    }

    void fail() {
        failed = isOpen();
    }

    void doom(RelayError reason) {
        if (isOpen() && doom == null) {
            doom = reason;
        }
    }

    void addNextMode(String sql) {
        nextModes.remove(sql);
        nextModes.add(sql);
    }

    boolean lacks(Leg leg) {
        return scope != Scope.NONE && !leg.hasJoined && !ending && !leg.isApart && !conversation.isDescribing();
    }

    CompletableFuture<Void> admit(Leg leg) {
        List<String> statements = new ArrayList<>(nextModes);
        statements.addAll(conversation.policy().begin(leg, leg.beginning(begin)));
        log.forEach(text -> statements.add(text.sql()));
        adopt(leg);
        return leg.join(statements).exceptionallyCompose(failure -> {
            leave(leg);
            CompletableFuture<?> undone = leg.status == TransactionStatus.IDLE ? completedFuture(null) : leg.end(false);
            return undone.thenCompose(done -> CompletableFuture.failedFuture(failure));
        });
    }

    private void adopt(Leg leg) {
        leg.hasJoined = true;
        joined.add(leg);
    }

    void leave(Leg leg) {
        leg.hasJoined = false;
        joined.remove(leg);
    }

    /** Runs SET TRANSACTION, SET CONSTRAINTS or a savepoint's statement on the members that have joined. */
    CompletableFuture<Void> apply(Text text) {
        Control control = text.control();
        boolean adds = control.kind() == Kind.MODE || control.kind() == Kind.SAVEPOINT;
        int at = adds ? log.size() : find(control);
        List<Leg> legs = List.copyOf(joined);
        // The first goes alone, so that members which hold copies take their locks in one order.
        CompletableFuture<Void> first = legs.isEmpty() ? completedFuture(null) : run(legs.get(0), text);
        return first.thenCompose(done -> CompletableFuture.allOf(
                                legs.stream().skip(1).map(leg -> run(leg, text)).toArray(CompletableFuture[]::new))
                        .whenComplete((all, failure) -> {
                            if (failure != null && control.kind() != Kind.MODE) {
                                doom(RelayError.from(failure)); // The members' savepoints now differ.
                            }
                        }))
                .thenRun(() -> record(text, at));
    }

    /**
     * PostgreSQL gives up a failed transaction's locks and settings at once, back to its last savepoint. This has the members
     * do so that did not see the error. Null if there is nothing to do; the future never fails.
     */
    @Nullable
    CompletableFuture<Void> undoFailed() {
        if (!failed || isUndone) {
            return null;
        }
        isUndone = true;
        int last = lastSavepoint();
        String sql = last < 0
                ? "ROLLBACK AND CHAIN"
                : "ROLLBACK TO " + log.get(last).control().spelling();
        return CompletableFuture.allOf(List.copyOf(joined).stream()
                .filter(leg -> leg.status == TransactionStatus.OPEN && !leg.isBusy())
                .map(leg -> leg.send(sql))
                .toArray(CompletableFuture[]::new));
    }

    /**
     * Ends it if it ends with this statement, and otherwise gives null.
     *
     * @param leg the one that the statement was left to, if any
     */
    @Nullable
    CompletableFuture<Void> onStatementEnd(Turn ended, @Nullable Leg leg, Outcome outcome) {
        if (leg != null) {
            follow(leg, outcome);
        }
        // A deadlock has rolled it back, or a procedure has committed.
        boolean isOverThere = leg != null && leg.hasJoined && leg.status == TransactionStatus.IDLE;
        if (scope == Scope.ATOMIC || isOverThere) {
            return end(!outcome.failed(), false);
        }
        return ended.isRouted && ended.text.control().kind() == Kind.PREPARE_TRANSACTION ? forget() : null;
    }

    /** Fails if it was to commit and did not. */
    CompletableFuture<Void> end(boolean commit, boolean chain) {
        ending = true;
        RelayError obstacle = doom;
        CompletableFuture<Void> ended;
        if (commit && obstacle == null) {
            ended = conversation
                    .legs
                    .beforeCommit()
                    .thenCompose(ready -> onLoop(() -> conversation.policy().commit(joined())))
                    .exceptionallyCompose(
                            failure -> rollBack(true).thenCompose(done -> CompletableFuture.failedFuture(failure)));
        } else {
            ended = rollBack(false)
                    .thenCompose(done -> commit ? CompletableFuture.failedFuture(obstacle) : completedFuture(null));
        }
        return ended.whenComplete((done, failure) -> close(commit && failure == null, chain && failure == null));
    }

    /** The policy has ended it in its own way. */
    private CompletableFuture<Void> forget() {
        ending = true;
        boolean isLeftOpen = joined.stream().anyMatch(leg -> leg.status != TransactionStatus.IDLE);
        return (isLeftOpen ? rollBack(true) : CompletableFuture.<Void>completedFuture(null))
                .thenRun(() -> close(false, false));
    }

    private static CompletableFuture<Void> run(Leg leg, Text text) {
        // A savepoint must come after the settings that the client made before it.
        CompletableFuture<Outcome> sent =
                text.control().kind() == Kind.SAVEPOINT ? leg.query(text.sql()) : leg.sendForClient(text.sql());
        return sent.thenAccept(outcome -> {
            if (leg.hasJoined) {
                outcome.orThrow();
            }
        });
    }

    private void follow(Leg leg, Outcome outcome) {
        if (leg.hasJoined && leg.status == TransactionStatus.IDLE && conversation.isStrict()) {
            // A member of another kind has ended its part, as MySQL does for DDL or a deadlock. It joins afresh.
            leave(leg);
            if (outcome.error() != null) {
                doom(outcome.error());
            }
        }
        if (leg.status != TransactionStatus.IDLE && !isOpen() && !leg.isApart) {
            open(Scope.EXPLICIT, ""); // A procedure has begun one.
            adopt(leg);
        }
    }

    /** A policy's future, completed on the client's event loop whichever thread the policy used. */
    private CompletableFuture<Void> onLoop(Supplier<CompletableFuture<Void>> work) {
        EventLoop loop = conversation.client().loop();
        return Conversation.attempt(work).whenCompleteAsync((done, failure) -> {}, task -> {
            if (loop.inEventLoop()) {
                task.run();
            } else {
                loop.execute(task);
            }
        });
    }

    private int find(Control savepoint) {
        for (int at = log.size() - 1; at >= 0; at--) {
            Control logged = log.get(at).control();
            if (logged.kind() == Kind.SAVEPOINT && logged.name().equals(savepoint.name())) {
                return at;
            }
        }
        throw conversation.isStrict()
                ? RouteErrors.of("3B001", "savepoint \"%s\" does not exist".formatted(savepoint.name()))
                : RouteErrors.of("42000", "SAVEPOINT %s does not exist".formatted(savepoint.name()))
                        .withCodes("42000", 1305);
    }

    private int lastSavepoint() {
        int at = log.size() - 1;
        while (at >= 0 && log.get(at).control().kind() != Kind.SAVEPOINT) {
            at--;
        }
        return at;
    }

    /** A failure has taken back the modes that were set since the last savepoint, or else in this link of the chain. */
    private void keepModesForChain() {
        if (failed) {
            int last = lastSavepoint();
            log.subList(last < 0 ? chainedModes : last, log.size()).clear();
            begin = last < 0 ? chainedBegin : begin;
        }
        log.removeIf(
                text -> text.control().kind() != Kind.MODE || text.control().setsConstraints());
    }

    private void record(Text text, int at) {
        switch (text.control().kind()) {
            case RELEASE -> {
                log.subList(at, log.size()).removeIf(each -> each.control().kind() == Kind.SAVEPOINT);
                conversation.legs.onSavepointEnd(savepoints().size(), false);
            }
            case ROLLBACK_TO -> {
                log.subList(at + 1, log.size()).clear();
                failed = false;
                isUndone = false;
                conversation.legs.onSavepointEnd(savepoints().size(), true);
                conversation.onUndo(false);
                conversation.policy().onSavepointRollback();
            }
            default -> log.add(text);
        }
    }

    /** Never fails: a member that can't roll back is closed. */
    private CompletableFuture<Void> rollBack(boolean onlyOpen) {
        List<Member> members = joined().stream()
                .filter(member -> !onlyOpen || member.transactionStatus() != TransactionStatus.IDLE)
                .toList();
        return onLoop(() -> conversation.policy().rollback(members)).exceptionally(failure -> null);
    }

    private void close(boolean committed, boolean chain) {
        List<Leg> legs = List.copyOf(joined);
        legs.forEach(this::leave);
        scope = chain ? Scope.EXPLICIT : Scope.NONE;
        if (chain) {
            keepModesForChain();
        } else {
            log.clear();
            begin = "";
            nextModes.clear();
        }
        chainedBegin = begin;
        chainedModes = log.size();
        failed = false;
        isUndone = false;
        ending = false;
        doom = null;
        if (!committed) {
            conversation.legs.onSavepointEnd(0, true);
        }
        conversation.onUndo(true);
        for (Leg leg : legs) {
            if (leg.status == TransactionStatus.IDLE || leg.isBusy()) {
                continue;
            }
            if (committed && conversation.isManual()) {
                leg.end(true); // Without autocommit, the policy's own SQL after its commit opened another.
            } else {
                leg.close();
            }
        }
    }
}
