package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Recovery;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.plan.Planner;

/** Finds out whether copies equal the lead, takes out those that don't, and brings back those that do. One job at a time. */
final class Repair {
    private static final Logger LOG = LoggerFactory.getLogger(Repair.class);

    private final Engine engine;
    private final Membership membership;
    private final EventLoop loop;
    private final Turns turns = new Turns();
    private final AtomicInteger audits = new AtomicInteger();
    private final Recent audited = new Recent(Duration.ofSeconds(30));

    Repair(Engine engine, Membership membership, EventLoop loop) {
        this.engine = engine;
        this.membership = membership;
        this.loop = loop;
    }

    /** While it has one, only the lead is read. */
    boolean hasSuspicion() {
        return audits.get() > 0;
    }

    /** Compares a table that has just been filled. */
    void auditFilled(String table) {
        audited.remove(table);
        audit(List.of(table));
    }

    /** Compares some tables soon, unless that was done lately. */
    void audit(List<String> tables) {
        List<String> due = tables.stream().filter(audited::add).toList();
        if (due.isEmpty()) {
            return;
        }
        audits.incrementAndGet();
        inTurn(comparison -> comparison
                        .holdTables(due)
                        .thenCompose(held -> Steps.each(
                                held.followers(),
                                copy -> comparison
                                        .rows(copy)
                                        .thenCompose(difference -> difference.isEmpty()
                                                ? Steps.done()
                                                : membership.drop(copy.id(), difference, false)))))
                .whenComplete((done, failure) -> {
                    audits.decrementAndGet();
                    if (failure != null) {
                        due.forEach(audited::remove);
                        LOG.warn(
                                "could not compare {} between the copies: {}",
                                due,
                                RelayError.from(failure).getMessage());
                    }
                });
    }

    /**
     * Writes wait meanwhile. The future fails if a copy differs.
     *
     * @param id a copy's, or empty for all
     * @return a line for each copy
     */
    CompletableFuture<List<String>> verify(String id) {
        return inTurn(comparison -> comparison.holdAll().thenCompose(team -> {
            Copy named = id.isEmpty() ? team.lead() : membership.copies().require(id);
            List<Copy> chosen = named == team.lead() ? membership.copies().all() : List.of(named);
            return verify(
                    comparison,
                    team,
                    chosen.stream().filter(copy -> copy != team.lead()).toList());
        }));
    }

    /** Replaces a copy's database with the lead's. Writes wait meanwhile. */
    CompletableFuture<List<String>> reseed(String id) {
        return inTurn(comparison -> comparison.holdAll().thenCompose(team -> {
            Copy copy = membership.copies().require(id);
            if (team.copies().contains(copy)) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "\"%s\" serves, and a reseed would erase it".formatted(id),
                        "",
                        "If you mean that, take it out first with \"relayctl copies drop\".");
            }
            return comparison
                    .requireApart(copy)
                    .thenCompose(apart -> finishLeftovers(team, copy))
                    .thenCompose(finished -> Reseed.run(engine, team.lead(), copy, loop))
                    .thenCompose(copied -> membership.answers(copy))
                    .thenComposeAsync(polled -> verify(comparison, team, List.of(copy)), loop);
        }));
    }

    private CompletableFuture<List<String>> verify(Comparison comparison, Team team, List<Copy> chosen) {
        List<String> lines = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        List<Copy> admitted = new ArrayList<>();
        return Steps.each(chosen, copy -> {
                    boolean serves = team.copies().contains(copy);
                    return (serves
                                    ? Steps.done()
                                    : comparison.requireApart(copy).thenCompose(apart -> finishLeftovers(team, copy)))
                            .thenCompose(finished -> comparison.everything(copy))
                            .thenCompose(difference -> {
                                if (!difference.isEmpty()) {
                                    faults.add("\"%s\": %s".formatted(copy.id(), difference));
                                    return membership.drop(copy.id(), difference, false);
                                }
                                lines.add("%s equals the lead, %s, and serves%s"
                                        .formatted(copy.id(), team.lead().id(), serves ? "" : " again"));
                                return serves
                                        ? Steps.done()
                                        : comparison.alignSequences(copy).thenRun(() -> admitted.add(copy));
                            })
                            .handleAsync(
                                    (done, failure) -> failure == null
                                            || faults.add("\"%s\" could not be compared: %s"
                                                    .formatted(
                                                            copy.id(),
                                                            RelayError.from(failure)
                                                                    .getMessage())),
                                    loop);
                })
                .thenCompose(compared -> admit(comparison, admitted))
                .thenApply(done -> {
                    if (!faults.isEmpty()) {
                        throw new RelayError(
                                ErrorKind.DATABASE,
                                "not every copy equals the lead, " + team.lead().id(),
                                String.join("; ", faults),
                                "Change a setting that differs on its server. Replace a copy whose definitions or rows"
                                        + " differ with \"relayctl copies reseed\".");
                    }
                    return lines.isEmpty() ? List.of(team.lead().id() + " is the only copy") : lines;
                });
    }

    /** The version goes up with the roster, so that no relay writes again before it has read that. */
    private CompletableFuture<Void> admit(Comparison comparison, List<Copy> copies) {
        if (copies.isEmpty()) {
            return Steps.done();
        }
        OwnTables tables = new OwnTables(engine);
        return membership.teams().ready(loop, false).thenCompose(team -> {
            Roster next = team.roster().with(copies.stream().map(Copy::id).toList());
            return Steps.each(
                            copies,
                            copy -> Steps.each(tables.overwrite(team.roster()), copy.maintenance()::run)
                                    .thenCompose(written -> membership.answers(copy)))
                    .thenCompose(told -> comparison.commit(
                            team, List.of(engine.raiseVersion(), tables.replace(team.roster(), next))))
                    .thenCompose(committed -> membership.refresh())
                    .thenRun(() -> {
                        Roster now = membership.roster();
                        if (now == null || !now.serving().containsAll(next.serving())) {
                            throw Members.tryAgain("the list of copies changed meanwhile");
                        }
                    });
        });
    }

    /** Whatever is still prepared on a copy that is out has long been decided on the others. */
    private CompletableFuture<?> finishLeftovers(Team team, Copy copy) {
        return membership
                .answers(copy)
                .thenCompose(answers -> new Recovery(team.log(), true)
                        .finishNow(List.of(team.lead().site(), copy.site())))
                .thenCompose(left -> engine.isPostgres()
                        ? copy.maintenance().run(engine.commits().listPrepared())
                        : completedFuture(List.<String[]>of()))
                .thenCompose(rows -> Steps.each(
                        rows.stream()
                                .map(row -> row[0])
                                .filter(name -> name.endsWith(OuterCommit.suffix(copy)))
                                .toList(),
                        name -> copy.maintenance().run("ROLLBACK PREPARED " + Planner.literal(name))));
    }

    private <T> CompletableFuture<T> inTurn(Function<Comparison, CompletableFuture<T>> job) {
        return turns.take(
                loop,
                () -> membership.teams().ready(loop, false).thenCompose(team -> {
                    Comparison comparison = new Comparison(engine, membership, team.lead(), loop);
                    return Steps.done()
                            .thenCompose(begun -> job.apply(comparison))
                            .whenComplete((result, failure) -> comparison.close());
                }));
    }
}
