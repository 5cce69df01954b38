package sqlrelay.federation.shard.cluster;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.commit.TwoPhaseCommit;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;

/** What a client's transaction has written, and its commit behind the fence. Use it on the client's event loop. */
final class Writes {
    private final Cluster cluster;
    private final List<Member> members;
    private final Executor loop;
    private final Object owner;
    private final BitSet shards = new BitSet();
    private final Set<Long> tables = new HashSet<>();
    private final Set<Long> movedTables = new HashSet<>();
    private final List<Fence.Pass> passes = new ArrayList<>();

    /** @param owner that of the transaction's other passes */
    Writes(Cluster cluster, List<Member> members, Executor loop, Object owner) {
        this.cluster = cluster;
        this.members = members;
        this.loop = loop;
        this.owner = owner;
    }

    /** What a write to these tables may change on this shard. */
    static Set<Long> reach(int shard, Set<Long> named) {
        Set<Long> reached = new HashSet<>(named);
        if (shard == 0) {
            reached.add(Fence.UNLISTED);
        }
        return reached;
    }

    void note(Collection<Integer> written, Set<Long> named) {
        written.forEach(shards::set);
        tables.addAll(named);
    }

    void noteMove(long table) {
        movedTables.add(table);
    }

    List<Member> writersAmong(List<Member> joined) {
        return shards.stream().mapToObj(members::get).filter(joined::contains).toList();
    }

    /** @param onCommitted runs before those who waited for the commit go on */
    CompletableFuture<Void> commit(List<Member> writers, Runnable onCommitted) {
        CompletableFuture<Void> decided = writers.size() > 1
                ? commitInTwoPhases(writers.get(0), writers.subList(1, writers.size()))
                : Steps.each(writers, this::commitAlone);
        return decided.thenRun(onCommitted).whenComplete((done, failure) -> {
            passes.forEach(Fence.Pass::close);
            passes.clear();
        });
    }

    void clear() {
        shards.clear();
        tables.clear();
        movedTables.clear();
    }

    private CompletableFuture<Void> commitAlone(Member writer) {
        return pass(Fence.Kind.LONE_COMMIT, reach(members.indexOf(writer), tables))
                .thenCompose(admitted -> writer.commit());
    }

    private CompletableFuture<Void> commitInTwoPhases(Member lead, List<Member> others) {
        TwoPhaseCommit commit = new TwoPhaseCommit(cluster.log(), lead);
        TwoPhaseCommit.Hooks hooks = new TwoPhaseCommit.Hooks() {
            @Override
            public CompletableFuture<Void> onPrepared() {
                return (movedTables.isEmpty() ? Steps.done() : pass(Fence.Kind.MOVE, movedTables))
                        .thenCompose(admitted -> pass(Fence.Kind.COMMIT, tables));
            }

            @Override
            public CompletableFuture<Void> onCommitFailed(Member member, RelayError error) {
                cluster.keeper().doubt(members.indexOf(member));
                return Steps.done();
            }
        };
        // The lead's deferred checks may wait for locks, which nothing may do inside the fence.
        return lead.queryForClient("SET CONSTRAINTS ALL IMMEDIATE; " + commit.record())
                .thenApply(Outcome::orThrow)
                .thenCompose(recorded -> commit.commitRecorded(others, hooks))
                .whenComplete((done, failure) -> {
                    if (failure == null) {
                        cluster.count(Cluster.Count.COMMITS);
                    } else if (RelayError.from(failure).sqlState().equals("08007")) {
                        others.forEach(member -> cluster.keeper().doubt(members.indexOf(member)));
                    }
                });
    }

    /** Nothing interrupts this wait. It ends on the event loop. */
    private CompletableFuture<Void> pass(Fence.Kind kind, Set<Long> fenced) {
        Fence.Pass pass = cluster.fence().enter(kind, Set.copyOf(fenced), owner);
        passes.add(pass);
        CompletableFuture<Void> admitted = pass.admitted();
        return admitted.isDone() ? admitted : admitted.thenRunAsync(() -> {}, loop);
    }
}
