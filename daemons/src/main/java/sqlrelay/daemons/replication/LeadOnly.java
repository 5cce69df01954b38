package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.PostgresEngine;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement;

/** Runs one client's statements that are planned to store nothing, and asks PostgreSQL what the plan could not tell. */
final class LeadOnly {
    /** They exist on the lead alone, and may hide a table of the same name. */
    final Set<String> temporaries = new HashSet<>();

    private boolean hasTemporaryCode;

    /** Whether any statement may write by way of a temporary object, which the catalog doesn't show. */
    boolean hasTemporaryCode() {
        return hasTemporaryCode;
    }

    /** Their bare names if all are temporary, or else none. The server may have named an index itself, so it is asked. */
    CompletableFuture<Set<String>> temporariesAmong(List<String> subjects, Member lead) {
        return Members.queries(lead)
                .run(PostgresEngine.temporaryAmong(subjects))
                .thenApply(rows -> rows.size() == subjects.size() ? names(rows) : Set.of());
    }

    /** @param asksForSettings whether it may change a setting that the lead's session can't name */
    CompletableFuture<Outcome> run(
            Statement statement, Planner planner, WritePlan plan, Member lead, boolean asksForSettings) {
        if (!planner.temporaryName().isEmpty()) {
            temporaries.add(planner.temporaryName());
        }
        hasTemporaryCode |= plan.definesTemporaryCode();
        return lastingWrites(lead)
                .thenCompose(before -> send(statement, plan, lead).thenCompose(outcome -> {
                    if (outcome.failed()) {
                        return completedFuture(outcome);
                    }
                    return lastingWrites(lead)
                            .thenAccept(after -> requireSame(before, after))
                            .thenCompose(same -> asksForSettings ? noteSettings(statement, lead) : Steps.done())
                            .thenApply(noted -> outcome);
                }));
    }

    private static CompletableFuture<Outcome> send(Statement statement, WritePlan plan, Member lead) {
        return plan.takesData()
                ? statement
                        .copy(List.of(lead), statement.sql(), CopySplitter.TO_ALL)
                        .thenApply(all -> all.get(0))
                : statement.run(lead, Statement.Rows.SHOW);
    }

    private CompletableFuture<List<String>> lastingWrites(Member lead) {
        return hasTemporaryCode
                ? lead.query(PostgresEngine.LASTING_WRITES).thenApply(Members::firstRow)
                : completedFuture(List.of());
    }

    private static void requireSame(List<String> before, List<String> after) {
        if (!after.equals(before)) {
            throw Planner.refusal(
                    "a temporary object, or an event trigger that it set off, wrote a lasting table on one server only",
                    "Write the table by its own name, or make the trigger pass over temporary objects.");
        }
    }

    private static CompletableFuture<Void> noteSettings(Statement statement, Member lead) {
        return Members.queries(lead)
                .run(PostgresEngine.CHANGED_SETTINGS)
                .thenAccept(rows -> statement.expectSettings(lead, names(rows)));
    }

    private static Set<String> names(List<String[]> rows) {
        return rows.stream().map(row -> row[0]).collect(Collectors.toSet());
    }
}
