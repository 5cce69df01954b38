package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.commit.TwoPhaseCommit;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.plan.Catalog;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.session.TransactionStatus;

/** A client's transaction from its first write on: the locks that it holds, the copies that it has kept alike, its commit. */
final class ReplicatedTransaction implements TwoPhaseCommit.Hooks {
    private static final int GATE = -1;

    final Member lead;
    final TwoPhaseCommit commit;

    /** Null until it holds the gate. */
    Engine.@Nullable Context context;

    /** Once it has changed the schema, it has a catalog of its own; null while that is out of date. */
    @Nullable
    Catalog ownCatalog;

    boolean hasChangedSchema;
    boolean isRecorded;
    boolean defers;

    private final Group group;
    private final Route route;
    private final EventLoop loop;

    /** The keys that it has locked for good, each with whether exclusively. */
    private final Map<Integer, Boolean> held = new HashMap<>();

    private final Set<Member> lost = new HashSet<>();

    /** Those that have had all its writes; null before the first. */
    private @Nullable List<Member> followers;

    /** Fails once it can't commit. */
    private CompletableFuture<Void> health = Steps.done();

    ReplicatedTransaction(Group group, Route route, Team team) {
        this.group = group;
        this.route = route;
        this.loop = route.client().loop();
        this.lead = route.member(team.lead());
        this.commit = new TwoPhaseCommit(team.log(), lead);
    }

    boolean hasWritten() {
        return followers != null;
    }

    boolean holds(WritePlan plan) {
        Boolean gate = held.get(GATE);
        if (gate == null || gate || plan.lock() == WritePlan.Lock.DATABASE) {
            return gate != null && gate;
        }
        return plan.lockKeys().stream()
                .map(held::get)
                .allMatch(exclusive -> exclusive != null && (exclusive || plan.lock() == WritePlan.Lock.ROWS));
    }

    boolean sharesAny(WritePlan plan) {
        return plan.lockKeys().stream().anyMatch(key -> !held.getOrDefault(key, true));
    }

    /** A rollback to a savepoint would release them. */
    void noteLocks(WritePlan plan) {
        if (route.savepoints().isEmpty()) {
            held.merge(GATE, plan.lock() == WritePlan.Lock.DATABASE, Boolean::logicalOr);
            plan.lockKeys().forEach(key -> held.merge(key, plan.lock() == WritePlan.Lock.TABLES, Boolean::logicalOr));
        }
    }

    /** The followers that its next write must reach. Those that the team no longer has are let go. */
    CompletableFuture<List<Member>> followersIn(Team team) {
        if (team.lead() != lead.destination()) {
            return failedFuture(Members.leadChanged());
        }
        List<Member> wanted = team.followers().stream().map(route::member).toList();
        List<Member> current = followers;
        if (current == null) {
            lost.clear();
            return health.thenApply(fit -> wanted);
        }
        if (!current.containsAll(wanted)) {
            return failedFuture(Members.tryAgain("a copy was admitted after it began"));
        }
        List.copyOf(current).stream().filter(member -> !wanted.contains(member)).forEach(this::letGo);
        return health.thenCompose(fit -> Steps.each(
                        wanted.stream().filter(lost::contains).toList(),
                        member -> onLoss(member, "its connection broke")))
                .thenApply(settled -> List.copyOf(current));
    }

    /** The lead has changed, so from now on these must too. */
    void noteWrite(List<Member> reached) {
        if (followers == null) {
            followers = new ArrayList<>(reached);
        }
    }

    boolean hasLost(Member member) {
        return lost.contains(member);
    }

    void noteLost(Member member) {
        lost.add(member);
    }

    /** A copy that is down is taken out. If only this connection has broken, it is the transaction that must go. */
    CompletableFuture<Void> onLoss(Member member, String cause) {
        lost.add(member);
        return group.membership()
                .answers(Members.copyOf(member))
                .thenComposeAsync(
                        answers -> answers
                                ? failedFuture(Members.tryAgain("the connection to \"%s\" broke"
                                        .formatted(member.destination().id())))
                                : takeOut(member, "it missed a write: " + cause),
                        loop);
    }

    CompletableFuture<Void> takeOut(Member member, String reason) {
        return group.takeOut(Members.copyOf(member), reason, loop).thenRun(() -> letGo(member));
    }

    /** An error may have cost the lead its locks, and then nobody may be left waiting for them on a follower. */
    void onStatementFailed() {
        List<Member> joined =
                route.joined().stream().filter(member -> member != lead).toList();
        List<String> savepoints = route.savepoints();
        if (!group.engine().isPostgres()) {
            health = health.thenCompose(fit -> Members.queries(lead).run("SELECT @@in_transaction LIMIT 1"))
                    .thenAccept(rows -> {
                        if (rows.get(0)[0].equals("0") && context != null) {
                            joined.forEach(Member::close);
                            throw Members.tryAgain("the lead has rolled the transaction back");
                        }
                    });
        } else if (savepoints.isEmpty()) {
            joined.forEach(commit::rollback);
        } else {
            joined.forEach(member -> member.query("ROLLBACK TO " + savepoints.get(savepoints.size() - 1)));
        }
    }

    /** The followers to commit on, once that is safe. */
    CompletableFuture<List<Member>> readyToCommit() {
        CompletableFuture<?> checked = defers
                ? lead.queryForClient("SET CONSTRAINTS ALL IMMEDIATE").thenApply(Outcome::orThrow)
                : Steps.done();
        return checked.thenCompose(passed -> group.membership().teams().ready(loop, true))
                .thenCompose(team -> followersIn(team)
                        .thenCompose(
                                members -> members.size() < team.followers().size()
                                        ? readyToCommit()
                                        : CompletableFuture.completedFuture(members)));
    }

    CompletableFuture<Void> commit() {
        return commitEverywhere().whenComplete((done, failure) -> endIsolation());
    }

    /** The lead has rolled it back before it did anything. */
    void restart() {
        held.clear();
        context = null;
        isRecorded = false;
    }

    private CompletableFuture<Void> commitEverywhere() {
        if (!hasWritten()) {
            return health.thenCompose(fit -> rollback(route.joined().stream()
                            .filter(member -> member != lead)
                            .toList()))
                    .thenCompose(undone -> route.joined().contains(lead) ? lead.commit() : Steps.done());
        }
        return readyToCommit()
                .thenCompose(members -> members.isEmpty()
                        ? lead.commit()
                        : isRecorded ? commit.commitRecorded(members, this) : commit.commit(members, this))
                .thenRun(() -> {
                    group.counts().commits.increment();
                    if (hasChangedSchema) {
                        group.membership().copies().all().forEach(group.servers()::forgetCatalog);
                    }
                });
    }

    CompletableFuture<Void> rollback(List<Member> members) {
        return Steps.all(members, member -> member == lead ? member.rollback() : commit.rollback(member))
                .whenComplete((done, failure) -> endIsolation());
    }

    /** MariaDB is sure to forget a SET TRANSACTION only at a plain COMMIT or ROLLBACK. */
    private void endIsolation() {
        if (!group.engine().isPostgres()) {
            route.joined().stream()
                    .filter(member -> member != lead && member.transactionStatus() == TransactionStatus.IDLE)
                    .forEach(Member::rollback);
        }
    }

    @Override
    public boolean hasSuccession() {
        return true;
    }

    @Override
    public CompletableFuture<Void> onPrepareFailed(Member member, RelayError error) {
        return Members.isLoss(error) ? onLoss(member, error.getMessage()) : failedFuture(error);
    }

    @Override
    public CompletableFuture<Void> onPrepared() {
        return group.membership().teams().ready(loop, true).thenAccept(team -> {
            if (team.lead() != lead.destination()) {
                throw Members.leadChanged();
            }
        });
    }

    /** If its part is gone, recovery has finished it: by a commit, unless the lead has been succeeded. */
    @Override
    public CompletableFuture<Void> onCommitFailed(Member member, RelayError error) {
        Membership membership = group.membership();
        CompletableFuture<?> settled = group.engine().commits().isNoSuchBranch(error)
                ? membership.answers(Members.copyOf(member)).thenApply(answers -> {
                    if (!answers) {
                        throw error;
                    }
                    return null;
                })
                : group.takeOut(Members.copyOf(member), "it missed a commit: " + error.getMessage(), loop);
        return settled.whenCompleteAsync((done, failure) -> {}, loop).thenCompose(done -> onPrepared());
    }

    private void letGo(Member member) {
        if (followers != null) {
            followers.remove(member);
        }
        commit.exclude(member, Members.copyOf(member).maintenance());
    }
}
