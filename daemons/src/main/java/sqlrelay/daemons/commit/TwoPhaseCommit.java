package sqlrelay.daemons.commit;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;

/**
 * One transaction over several members, all or nothing. Use it on the client's event loop.
 *
 * <pre>
 * lead:    INSERT the decision ............. COMMIT
 * others:                       PREPARE             COMMIT PREPARED
 * </pre>
 *
 * The lead is never prepared: its own commit makes the decision visible. The row is inserted before anything is
 * prepared, so {@link Recovery} finds it locked for as long as the transaction can still commit, and can't overtake it.
 * Members are known by their destinations' ids.
 */
public final class TwoPhaseCommit {
    /** The caller's say in a commit, which goes on when a future completes normally. */
    public interface Hooks {
        /** All are prepared, and nothing is visible yet. */
        default CompletableFuture<Void> onPrepared() {
            return Steps.done();
        }

        /** A participant could not prepare. The commit may go on without it. */
        default CompletableFuture<Void> onPrepareFailed(Member member, RelayError error) {
            return CompletableFuture.failedFuture(error);
        }

        /** Its part is prepared, and {@link Recovery} will commit it; until then its readers don't see it. */
        default CompletableFuture<Void> onCommitFailed(Member member, RelayError error) {
            return Steps.done();
        }

        /**
         * Whether another participant may succeed a lost lead. Then they commit in the given order, and each keeps the
         * decision for those after it.
         */
        default boolean hasSuccession() {
            return false;
        }
    }

    private static final List<String> CANCELLED_OR_BUSY = List.of("57014", "55000");
    private static final long PATIENCE_NANOS = 2_000_000_000L;

    private final CommitLog log;
    private final CommitDialect dialect;
    private final Member lead;
    private final String id = BranchName.newTransaction();
    private final Map<Member, CompletableFuture<Outcome>> prepares = new LinkedHashMap<>();
    private boolean discardsSequences;

    public TwoPhaseCommit(CommitLog log, Member lead) {
        this.log = log;
        this.dialect = log.dialect();
        this.lead = lead;
    }

    /** The statement with which a member other than the lead begins, in place of this BEGIN. */
    public String begin(Member member, String begin) {
        return dialect == CommitDialect.MARIADB ? "XA START '" + branch(member) + "'" : begin;
    }

    /**
     * Inserts the decision on a PostgreSQL link, and evaluates a select list in the same statement to save a round trip.
     *
     * @param selectList must evaluate {@link CommitDialect#DURABLY}
     * @param values for its placeholders
     */
    public CompletableFuture<Outcome> recordWith(Member member, String selectList, List<String> values) {
        List<String> all = new ArrayList<>(values);
        all.add(branch(lead).decision());
        return member.queryKept(CommitDialect.insert(log.table(), "$" + all.size()) + " RETURNING " + selectList, all);
    }

    /** Nobody will ask the other members for {@code currval}. So their values needn't be read off their connections. */
    public void discardSequences() {
        discardsSequences = dialect == CommitDialect.POSTGRESQL;
    }

    /** The SQL that inserts the decision. */
    public String record() {
        return dialect.record(log.table(), branch(lead).decision());
    }

    /**
     * Commits everywhere. If the future fails, nothing has committed and nothing stays prepared; except that after an
     * error with SQLSTATE 08007 it is not known, and recovery will finish either way. The lead is left to the caller to
     * roll back.
     */
    public CompletableFuture<Void> commit(List<Member> others, Hooks hooks) {
        return lead.query(record()).thenApply(Outcome::orThrow).thenCompose(recorded -> commitRecorded(others, hooks));
    }

    /** Like {@link #commit}, once the decision is recorded on the lead and no rollback to a savepoint has undone it. */
    public CompletableFuture<Void> commitRecorded(List<Member> others, Hooks hooks) {
        List<Member> prepared = new ArrayList<>(others);
        return Steps.all(
                        others,
                        member -> prepare(member, hooks.hasSuccession() && !isLast(member, others))
                                .thenCompose(outcome -> {
                                    RelayError error = outcome.error();
                                    if (error == null) {
                                        return Steps.done();
                                    }
                                    prepared.remove(member);
                                    return hooks.onPrepareFailed(member, error);
                                }))
                .thenCompose(all -> hooks.onPrepared())
                .exceptionallyCompose(failure -> abandon(others, RelayError.from(failure)))
                .thenCompose(ready -> lead.commit().exceptionallyCompose(failure -> onLeadFailed(prepared, failure)))
                .thenCompose(decided -> hooks.hasSuccession()
                        ? Steps.each(prepared, member -> finish(member, hooks))
                        : Steps.all(prepared, member -> finish(member, hooks)));
    }

    /**
     * Prepares one member ahead of the commit, behind whatever runs on it. The decision must have been recorded.
     *
     * @param hasSuccessors whether it is to keep the decision too: see {@link Hooks#hasSuccession}
     */
    public CompletableFuture<Outcome> prepare(Member member, boolean hasSuccessors) {
        CompletableFuture<Outcome> known = prepares.get(member);
        if (known != null) {
            return known;
        }
        List<CompletableFuture<Outcome>> steps = new ArrayList<>();
        if (hasSuccessors) {
            steps.add(
                    dialect == CommitDialect.POSTGRESQL
                            ? recordWith(member, CommitDialect.DURABLY, List.of())
                            : member.query(record()));
        }
        for (String step : dialect.prepare(branch(member).toString())) {
            steps.add(member.queryForClient(discardsSequences ? "DISCARD SEQUENCES; " + step : step));
        }
        CompletableFuture<Outcome> all =
                steps.stream().reduce(Steps::firstFailure).orElseThrow().thenApply(TwoPhaseCommit::noticeRollback);
        prepares.put(member, all);
        return all;
    }

    /** Rolls back a member other than the lead, prepared or not. The future never fails. */
    public CompletableFuture<Void> rollback(Member member) {
        boolean wasPrepared = prepares.remove(member) != null;
        if (dialect == CommitDialect.POSTGRESQL && !wasPrepared) {
            return member.rollback().exceptionallyCompose(failure -> close(member));
        }
        if (dialect == CommitDialect.MARIADB) {
            member.query("XA END '" + branch(member) + "'");
        } else {
            member.rollback();
        }
        return member.query(dialect.finish(branch(member).toString(), false)).thenCompose(outcome -> {
            RelayError error = outcome.error();
            return error == null || dialect.isNoSuchBranch(error) ? Steps.done() : close(member);
        });
    }

    /** Closes a member that the commit will go without. A part that it has prepared is rolled back elsewhere, unawaited. */
    public void exclude(Member member, Queries elsewhere) {
        boolean wasPrepared = prepares.remove(member) != null;
        member.close();
        if (wasPrepared) {
            elsewhere.run(dialect.finish(branch(member).toString(), false));
        }
    }

    /** The error for a commit that may or may not have happened. */
    public static RelayError inDoubt(RelayError cause) {
        return new RelayError(
                        ErrorKind.CONNECTION_LOST,
                        "it is not known whether the transaction committed",
                        cause.getMessage(),
                        "It has taken effect everywhere or nowhere. Look before you repeat it.")
                .withCodes("08007", cause.number());
    }

    /** PostgreSQL answers the PREPARE of a failed transaction with ROLLBACK, and no error. */
    private static Outcome noticeRollback(Outcome outcome) {
        return outcome.failed() || !outcome.completion().command().equals("ROLLBACK")
                ? outcome
                : Outcome.failure(
                        new RelayError(ErrorKind.DATABASE, "the transaction had failed on one of its servers")
                                .withCodes("40000", 0),
                        outcome.status());
    }

    private CompletableFuture<Void> finish(Member member, Hooks hooks) {
        prepares.remove(member);
        return commitPrepared(member, System.nanoTime() + PATIENCE_NANOS).thenCompose(outcome -> {
            RelayError error = outcome.error();
            if (error == null) {
                return Steps.done();
            }
            letGo(member);
            return hooks.onCommitFailed(member, error).exceptionally(failure -> {
                List.copyOf(prepares.keySet()).forEach(this::letGo);
                throw inDoubt(error);
            });
        });
    }

    /** The client's statement_timeout, or a recovery that is finishing the same part, says nothing about the member. */
    private CompletableFuture<Outcome> commitPrepared(Member member, long deadline) {
        return member.query(dialect.finish(branch(member).toString(), true)).thenCompose(outcome -> {
            RelayError error = outcome.error();
            boolean isPassing = error != null && CANCELLED_OR_BUSY.contains(error.sqlState());
            return isPassing && System.nanoTime() - deadline < 0
                    ? commitPrepared(member, deadline)
                    : CompletableFuture.completedFuture(outcome);
        });
    }

    private CompletableFuture<Void> onLeadFailed(List<Member> prepared, @Nullable Throwable failure) {
        RelayError error = RelayError.from(failure);
        if (isRefusal(error)) {
            return abandon(prepared, error);
        }
        prepared.forEach(this::letGo);
        return CompletableFuture.failedFuture(inDoubt(error));
    }

    /** A server that is going down, or that fails within itself, may say so after it has written the commit. */
    private static boolean isRefusal(RelayError error) {
        return error.kind() == ErrorKind.DATABASE
                && List.of("08", "53", "57", "58", "70", "HY", "XX").stream().noneMatch(error.sqlState()::startsWith);
    }

    private CompletableFuture<Void> abandon(List<Member> others, RelayError reason) {
        return Steps.all(others, this::rollback).thenCompose(undone -> CompletableFuture.failedFuture(reason));
    }

    /** Leaves a prepared part to recovery. MariaDB lets nobody else finish it while its connection is open. */
    private void letGo(Member member) {
        prepares.remove(member);
        if (dialect == CommitDialect.MARIADB) {
            member.close();
        }
    }

    private static CompletableFuture<Void> close(Member member) {
        member.close();
        return Steps.done();
    }

    private static boolean isLast(Member member, List<Member> members) {
        return members.indexOf(member) == members.size() - 1;
    }

    private BranchName branch(Member member) {
        return new BranchName(
                log.scope(),
                log.tag(lead.destination().id()),
                id,
                log.tag(member.destination().id()));
    }
}
