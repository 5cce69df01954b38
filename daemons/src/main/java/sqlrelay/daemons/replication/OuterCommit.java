package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Route;

/**
 * Lets all copies act as one participant in somebody else's two-phase commit, such as a shard router's. Each prepares
 * under the given name and a suffix of its own. The lead is prepared first and finished last, so whichever copy leads
 * lists every transaction that is unfinished on any.
 */
record OuterCommit(Group group, Route route) {
    CompletableFuture<Outcome> prepare(ReplicatedTransaction transaction, String name) {
        CompletableFuture<List<Member>> ready =
                transaction.hasWritten() ? transaction.readyToCommit() : completedFuture(List.of());
        return ready.thenCompose(followers -> transaction
                .lead
                .queryForClient("PREPARE TRANSACTION " + branch(name, transaction.lead))
                .thenApply(Outcome::orThrow)
                .thenCompose(outcome -> Steps.each(
                                followers,
                                member -> member.query("PREPARE TRANSACTION " + branch(name, member))
                                        .thenCompose(prepared -> prepared.error() == null
                                                ? Steps.done()
                                                : transaction.onPrepareFailed(member, prepared.error())))
                        .thenCompose(prepared -> transaction.onPrepared())
                        .thenApply(prepared -> outcome)
                        .exceptionallyCompose(failure -> {
                            List<Member> all = new ArrayList<>(followers);
                            Collections.reverse(all);
                            all.add(transaction.lead);
                            return Steps.each(all, member -> {
                                        member.rollback();
                                        return member.query("ROLLBACK PREPARED " + branch(name, member));
                                    })
                                    .thenCompose(undone -> failedFuture(failure));
                        })));
    }

    /** @param verb COMMIT or ROLLBACK */
    CompletableFuture<Outcome> finish(Team team, String verb, String listedName) {
        String name = listedName.replaceFirst("@\\p{XDigit}{8}$", "");
        List<Copy> followers = new ArrayList<>(team.followers());
        Collections.reverse(followers);
        return Steps.each(followers, copy -> {
                    Member member = route.member(copy);
                    return member.query(verb + " PREPARED " + branch(name, member))
                            .thenCompose(outcome -> {
                                RelayError error = outcome.error();
                                if (error == null || group.engine().commits().isNoSuchBranch(error)) {
                                    return Steps.done();
                                }
                                return Members.isLoss(error)
                                        ? group.takeOut(
                                                copy,
                                                "it missed a commit: " + error.getMessage(),
                                                route.client().loop())
                                        : failedFuture(error);
                            });
                })
                .thenCompose(finished ->
                        group.membership().teams().ready(route.client().loop(), true))
                .thenCompose(safe -> {
                    Member lead = route.member(team.lead());
                    return lead.query(verb + " PREPARED " + branch(name, lead));
                });
    }

    static String suffix(Copy copy) {
        return "@" + HexFormat.of().toHexDigits(copy.id().hashCode());
    }

    private static String branch(String name, Member member) {
        return Planner.literal(name + suffix(Members.copyOf(member)));
    }
}
