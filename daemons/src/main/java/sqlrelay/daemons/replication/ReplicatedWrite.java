package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.engine.Engine.Choices;
import sqlrelay.daemons.replication.engine.MariaDbEngine;
import sqlrelay.daemons.replication.engine.PostgresEngine;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.replication.plan.Relation;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.replication.plan.WritePlan.Kind;
import sqlrelay.daemons.replication.plan.WritePlan.Lock;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.route.Statement.Rows;

/**
 * Runs one planned statement: on the lead, and then, while the lead keeps its locks, on the followers. So whatever a
 * follower waits for has already ended on the lead, and no wait can form a cycle between copies.
 */
final class ReplicatedWrite {
    private static final String SAVEPOINT = "SAVEPOINT sqlrelay_retry";
    private static final String DATATYPE_MISMATCH = "42804";
    private static final String FOREIGN_KEY_VIOLATION = "23503";
    private static final String MIXED_IDS =
            "it both gives and generates ids, and the copies' AUTO_INCREMENT counters differ;"
                    + " set them with ALTER TABLE";

    private final Group group;
    private final Engine engine;
    private final ReplicatedTransaction transaction;
    private final Member lead;
    private final Statement statement;
    private final Planning.Ready ready;
    private final WritePlan plan;
    private final List<Member> followers;
    private final boolean isAlone;
    private final Lock lock;
    private Choices choices;
    private String doubt;
    private boolean leadHasChanged;

    /** @param isAlone whether it is all of its transaction */
    ReplicatedWrite(
            Group group,
            ReplicatedTransaction transaction,
            Statement statement,
            Planning.Ready ready,
            List<Member> followers,
            boolean isAlone) {
        this.group = group;
        this.engine = group.engine();
        this.transaction = transaction;
        this.lead = transaction.lead;
        this.statement = statement;
        this.ready = ready;
        this.plan = ready.plan();
        this.followers = new ArrayList<>(followers);
        this.isAlone = isAlone;
        this.choices = ready.choices();
        this.doubt = plan.doubt().isEmpty() ? doubtOfValues() : plan.doubt();
        this.lock = plan.lock() == Lock.ROWS && !doubt.isEmpty() ? Lock.TABLES : plan.lock();
    }

    /** Ends the statement. */
    void run() {
        transaction.defers |= plan.defers();
        if (!plan.questions().isEmpty() || !plan.sequences().isEmpty()) {
            transaction.commit.discardSequences();
        }
        CompletableFuture<Outcome> done = plan.kind() == Kind.DRAW ? draw() : plan.takesData() ? load() : write();
        done.whenComplete((outcome, failure) -> {
            if (failure != null) {
                statement.abort(RelayError.from(failure));
            } else if (outcome.error() != null
                    && (leadHasChanged || !plan.isAtomic() || outcome.error().number() == 1213)) {
                statement.abort(outcome.error());
            } else {
                statement.finish(outcome);
            }
        });
    }

    private String doubtOfValues() {
        if (engine.isPostgres()) {
            return Moments.areBound(statement, plan.takesTimesFromJson()) ? Moments.DOUBT : "";
        }
        for (int index : plan.idParameters()) {
            if (index < statement.parameterCount()
                    && !WritePlan.isGivenId(
                            statement.parameter(index, ValueType.UNKNOWN).text())) {
                return WritePlan.UNUSED_ID;
            }
        }
        return "";
    }

    private CompletableFuture<Outcome> write() {
        List<String> before = new ArrayList<>(engine.before(plan));
        if (lock != plan.lock()) {
            before.addAll(0, engine.leadPrelude(WritePlan.locking(List.copyOf(plan.written())), ""));
        }
        if (plan.changesSchema()) {
            before.add(engine.raiseVersion());
            transaction.hasChangedSchema = true;
            transaction.ownCatalog = null;
        }
        return runOn(lead, send(lead, before), Rows.SHOW, engine.after(plan)).thenCompose(outcome -> {
            if (outcome.failed() || (lock == Lock.ROWS && outcome.completion().rowCount() == 0)) {
                return crossCheck(outcome).thenApply(checked -> outcome);
            }
            leadHasChanged = true;
            transaction.noteWrite(followers);
            return learnInsertId(outcome)
                    .thenCompose(learnt -> Steps.all(List.copyOf(followers), member -> repeat(member, outcome)))
                    .thenCompose(repeated -> compare())
                    .thenApply(same -> outcome);
        });
    }

    private CompletableFuture<Outcome> runOn(
            Member member, CompletableFuture<Outcome> prepared, Rows rows, List<String> after) {
        CompletableFuture<Outcome> run =
                Steps.firstFailure(prepared, statement.run(member, engine.statement(plan, choices), null, rows));
        return after.isEmpty()
                ? run
                : run.thenCompose(outcome -> outcome.failed()
                        ? completedFuture(outcome)
                        : send(member, after).thenApply(last -> last.failed() ? last : outcome));
    }

    private CompletableFuture<Outcome> brief(Member follower, List<String> more) {
        boolean settles = lock != Lock.ROWS
                || Members.copyOf(follower).settledVersion != ready.context().version();
        return brief(follower, settles, more);
    }

    /** Gives a follower the lead's choices, what must run before the statement, and these further steps. */
    private CompletableFuture<Outcome> brief(Member follower, boolean settles, List<String> more) {
        List<String> steps = new ArrayList<>(engine.before(plan));
        steps.addAll(more);
        if (!(engine instanceof PostgresEngine postgres)) {
            steps.addAll(0, engine.followerPrelude(plan, choices, settles));
            return send(follower, steps);
        }
        List<String> values = new ArrayList<>();
        String list = postgres.followerList(plan, choices, settles, Members.binding(values));
        return list.isEmpty()
                ? send(follower, steps)
                : Steps.firstFailure(follower.queryKept("SELECT " + list, values), send(follower, steps));
    }

    private CompletableFuture<Void> learnInsertId(Outcome outcome) {
        if (!choices.insertId().isEmpty() || !plan.counted().contains(plan.target()) || followers.isEmpty()) {
            return Steps.done();
        }
        if (plan.returnsRows()) {
            return Members.queries(lead)
                    .run("SELECT NULLIF(LAST_INSERT_ID(), 0) LIMIT 1")
                    .thenAccept(rows -> choices = choices.withInsertId(rows.get(0)[0] == null ? "" : rows.get(0)[0]));
        }
        outcome.completion().generatedKeys().stream()
                .map(Value::text)
                .filter(id -> id != null && id.matches("\\d+"))
                .findFirst()
                .ifPresent(id -> choices = choices.withInsertId(id));
        return Steps.done();
    }

    /**
     * On PostgreSQL, a transaction that has committed on the lead may still be prepared on a follower, where the row that
     * it inserted can be neither seen nor waited for. A statement that missed such a row has done nothing, and runs again.
     */
    private CompletableFuture<Void> repeat(Member member, Outcome expected) {
        if (transaction.hasLost(member)) {
            return transaction.onLoss(member, "its connection broke").thenRun(() -> followers.remove(member));
        }
        boolean guarded = engine.isPostgres() && plan.checksParents();
        List<String> after = new ArrayList<>(engine.after(plan));
        if (guarded && !isAlone) {
            after.add("RELEASE " + SAVEPOINT);
        }
        member.expectSeveral();
        CompletableFuture<Outcome> first =
                runOn(member, brief(member, guarded ? List.of(SAVEPOINT) : List.of()), Rows.DROP, after);
        boolean isLastStep = isAlone && transaction.isRecorded && lock == Lock.ROWS && !guarded && !plan.defers();
        // Prepared on one follower and settling on another, it could wait for a write that waits for it.
        if (isLastStep && after.isEmpty() && doubt.isEmpty() && followers.size() == 1) {
            first = prepareBehind(member, first, expected.completion().rowCount());
        }
        return first.thenCompose(outcome -> {
                    RelayError error = outcome.error();
                    if (guarded && error != null && error.sqlState().equals(FOREIGN_KEY_VIOLATION)) {
                        return runOn(
                                member,
                                send(member, List.of("ROLLBACK TO " + SAVEPOINT, PostgresEngine.SETTLE)),
                                Rows.DROP,
                                after);
                    }
                    boolean missedRow = error == null
                            && lock == Lock.ROWS
                            && outcome.completion().rowCount() == 0;
                    if (!missedRow || !engine.isPostgres()) {
                        return completedFuture(outcome);
                    }
                    return runOn(member, brief(member, true, List.of()), Rows.DROP, engine.after(plan));
                })
                .thenCompose(
                        outcome -> judge(member, outcome, expected.completion().rowCount()));
    }

    /** Saves a round trip. If the statement then turns out otherwise than on the lead, the member is given a new transaction. */
    private CompletableFuture<Outcome> prepareBehind(Member member, CompletableFuture<Outcome> run, long expectedRows) {
        CompletableFuture<Outcome> prepared = transaction.commit.prepare(member, false);
        return prepared.thenCompose(ended -> run).thenCompose(outcome -> {
            RelayError error = outcome.error();
            if (error == null ? outcome.completion().rowCount() == expectedRows : Members.isLoss(error)) {
                return completedFuture(outcome);
            }
            return transaction
                    .commit
                    .rollback(member)
                    .thenCompose(undone -> send(member, engine.beginCurrent("")))
                    .thenApply(begun -> begun.failed() ? begun : outcome);
        });
    }

    private CompletableFuture<Void> judge(Member member, Outcome outcome, long expectedRows) {
        RelayError error = outcome.error();
        if (error != null && Members.isLoss(error)) {
            return transaction.onLoss(member, error.getMessage()).thenRun(() -> followers.remove(member));
        }
        if (error != null && (error.kind() != ErrorKind.DATABASE || engine.isPassing(error))) {
            return failedFuture(error);
        }
        if (error == null && outcome.completion().rowCount() == expectedRows) {
            if (!transaction.hasChangedSchema) {
                Members.copyOf(member).settledVersion = ready.context().version();
            }
            return Steps.done();
        }
        // A database's message may hold a row's values, and the reason is stored and shown.
        String difference = error != null
                ? "a write failed there with SQLSTATE " + error.sqlState()
                : "a write changed %d rows there, and %d on the lead"
                        .formatted(outcome.completion().rowCount(), expectedRows);
        if (error != null && error.sqlState().equals(DATATYPE_MISMATCH) && statement.parameterCount() > 0) {
            doubt = "a value bound in binary holds the lead's own number for its type; bind it as text";
        }
        if (!doubt.isEmpty() || plan.changesSchema() || ready.context().hasOldSnapshot()) {
            return failedFuture(refusal(member, error == null ? difference : error.getMessage()));
        }
        return transaction.takeOut(member, difference).thenRun(() -> followers.remove(member));
    }

    private CompletableFuture<Void> compare() {
        boolean isNeeded = !doubt.isEmpty() || (ready.context().hasOldSnapshot() && lock == Lock.TABLES);
        if (!isNeeded || followers.isEmpty()) {
            return Steps.done();
        }
        group.counts().comparisons.increment();
        return digests()
                .thenApply(queries -> {
                    if (!plan.madeTable().isEmpty()) {
                        queries.add(PostgresEngine.digest(plan.madeTable()));
                    }
                    if (plan.changesSchema() && plan.namesThePresent()) {
                        queries.add(PostgresEngine.digestOfTimes());
                    }
                    return queries;
                })
                .thenCompose(queries -> Steps.each(queries, sql -> {
                    CompletableFuture<Outcome> expected = lead.query(sql);
                    return Steps.all(
                            List.copyOf(followers),
                            member -> member.query(sql)
                                    .thenCombine(expected, (found, wanted) -> {
                                        if (found.failed()) {
                                            wanted.orThrow();
                                            return judge(member, found, 0);
                                        }
                                        return Members.firstRow(found).equals(Members.firstRow(wanted))
                                                ? Steps.done()
                                                : CompletableFuture.<Void>failedFuture(
                                                        refusal(member, "it left other rows there"));
                                    })
                                    .thenCompose(judged -> judged));
                }));
    }

    private CompletableFuture<List<String>> digests() {
        if (plan.kind() == Kind.SCHEMA && plan.written().isEmpty() && !plan.isUnreadable()) {
            return completedFuture(new ArrayList<>());
        }
        if (!plan.changesSchema()) {
            return completedFuture(digestsOf(List.copyOf(plan.written())));
        }
        List<String> unwritten = ready.catalog().relations().stream()
                .filter(table -> !plan.isUnreadable()
                        && !plan.written().contains(table)
                        && !plan.read().contains(table))
                .map(Relation::sql)
                .toList();
        return group.catalogs()
                .readAlone(Members.queries(lead))
                .thenApply(catalog -> digestsOf(catalog.relations().stream()
                        .filter(table -> !unwritten.contains(table.sql()))
                        .toList()));
    }

    private List<String> digestsOf(List<Relation> relations) {
        return new ArrayList<>(relations.stream()
                .filter(relation -> relation.kind() == Relation.Kind.TABLE)
                .map(engine::digest)
                .toList());
    }

    /** The copies may have differed beforehand, which an audit will tell. */
    private RelayError refusal(Member member, String difference) {
        group.repair().audit(plan.written().stream().map(Relation::name).toList());
        String detail = "on \"%s\", %s".formatted(member.destination().id(), difference);
        if (doubt.isEmpty() && !plan.changesSchema()) {
            return Members.tryAgain(detail);
        }
        group.counts().refusals.increment();
        RelayError refusal = Planner.refusal(
                doubt.isEmpty() ? "it doesn't do the same on every copy" : doubt,
                "No copy has changed. Make its rows and values certain, or see \"relayctl copies verify\".");
        return new RelayError(refusal.kind(), refusal.getMessage(), detail, refusal.hint());
    }

    /**
     * A statement that changed nothing on the lead isn't repeated. But it may be the lead that differs; so if nothing of
     * its transaction is at stake, the followers try it too, without waiting for any lock, and roll back.
     */
    private CompletableFuture<Void> crossCheck(Outcome outcome) {
        RelayError error = outcome.error();
        Relation target = plan.target();
        // Its triggers have used up ids on the lead, and a statement can be given the lead's for one table only.
        boolean usedUpIds = error != null && plan.counted().size() > 1;
        if (!isAlone
                || target == null
                || (lock != Lock.ROWS && !usedUpIds)
                || (error != null && !error.sqlState().startsWith("23"))) {
            return Steps.done();
        }
        return Steps.all(followers, member -> {
            List<String> before = new ArrayList<>(engine.impatient(engine.statement(plan, choices)));
            String sql = before.remove(before.size() - 1);
            CompletableFuture<Outcome> prepared = Steps.firstFailure(send(member, before), brief(member, List.of()));
            return Steps.firstFailure(prepared, statement.run(member, sql, null, Rows.DROP))
                    .thenAccept(found -> {
                        RelayError other = found.error();
                        boolean differs = other == null
                                ? error != null || found.completion().rowCount() != 0
                                : error == null && other.kind() == ErrorKind.DATABASE && !engine.isPassing(other);
                        if (differs) {
                            group.repair().audit(List.of(target.name()));
                        }
                    });
        });
    }

    private CompletableFuture<Outcome> draw() {
        return statement.run(lead, Rows.SHOW).thenCompose(outcome -> {
            if (outcome.failed() || followers.isEmpty()) {
                return completedFuture(outcome);
            }
            transaction.noteWrite(followers);
            return Members.queries(lead)
                    .run("SELECT " + engine.positions(plan.sequences()))
                    .thenCompose(rows -> {
                        choices = choices.withPositions(List.of(rows.get(0)[0].split(";")));
                        return Steps.all(List.copyOf(followers), member -> require(member, brief(member, List.of())));
                    })
                    .thenApply(followed -> outcome);
        });
    }

    /** Its data can be read only once, so it runs on all copies together, with its table to itself. */
    private CompletableFuture<Outcome> load() {
        leadHasChanged = true;
        transaction.noteWrite(followers);
        Moments data = new Moments();
        boolean leavesIds = plan.counted().contains(plan.target());
        String last = engine.isPostgres() && plan.checksParents() ? PostgresEngine.SETTLE : "SELECT 1";
        List<Member> all = new ArrayList<>(List.of(lead));
        return send(lead, engine.before(plan))
                .thenApply(Outcome::orThrow)
                .thenCompose(prepared ->
                        Steps.all(List.copyOf(followers), member -> require(member, brief(member, List.of(last)))))
                .thenCompose(prepared -> countingOtherwise())
                .thenCompose(forced -> {
                    if (!forced.isEmpty() && plan.mayGiveIds() && doubt.isEmpty()) {
                        doubt = MIXED_IDS;
                    }
                    all.addAll(followers);
                    return statement.copy(
                            all,
                            member -> engine.statement(
                                    plan, leavesIds && !forced.contains(member) ? choices.withInsertId("") : choices),
                            data);
                })
                .thenCompose(outcomes -> {
                    Outcome outcome = outcomes.stream()
                            .filter(Outcome::failed)
                            .findFirst()
                            .orElse(outcomes.get(0));
                    if (outcome.failed()) {
                        return completedFuture(outcome);
                    }
                    doubt = doubt.isEmpty() && engine.isPostgres() && data.wereSeen() ? Moments.DOUBT : doubt;
                    return Steps.all(
                                    all,
                                    member -> member == lead
                                            ? send(lead, engine.after(plan)).thenApply(Outcome::orThrow)
                                            : judge(
                                                    member,
                                                    outcomes.get(all.indexOf(member)),
                                                    outcome.completion().rowCount()))
                            .thenCompose(judged -> Steps.all(
                                    List.copyOf(followers),
                                    member -> require(member, send(member, engine.after(plan)))))
                            .thenCompose(restored -> compare())
                            .thenApply(same -> outcome);
                });
    }

    /** Only these are given the lead's next id, since an id that is forced takes no notice of those that earlier rows give. */
    private CompletableFuture<List<Member>> countingOtherwise() {
        String next = choices.insertId();
        Relation target = plan.target();
        if (next.isEmpty() || target == null || !plan.counted().contains(target)) {
            return completedFuture(List.of());
        }
        List<Member> unlike = new ArrayList<>(followers);
        return Steps.all(
                        List.copyOf(followers),
                        member -> member.query("SELECT " + MariaDbEngine.nextId(target) + " LIMIT 1")
                                .thenAccept(found -> {
                                    if (!found.failed()
                                            && Members.firstRow(found).equals(List.of(next))) {
                                        unlike.remove(member);
                                    }
                                }))
                .thenApply(asked -> unlike);
    }

    private CompletableFuture<Void> require(Member follower, CompletableFuture<Outcome> sent) {
        return sent.thenCompose(outcome -> outcome.failed() ? judge(follower, outcome, 0) : Steps.done());
    }

    private CompletableFuture<Outcome> send(Member member, List<String> steps) {
        return Members.send(member, steps, engine.isPostgres());
    }
}
