package sqlrelay.daemons.replication;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.session.TransactionStatus;

/** What a client has made with SQL's PREPARE. It exists on the lead alone, so it must store nothing whenever it is run. */
final class NamedStatements {
    private final Group group;
    private final Route route;

    /** Each one's PREPARE, as it was last found harmless. */
    private final Map<String, Analysis> byName = new HashMap<>();

    NamedStatements(Group group, Route route) {
        this.group = group;
        this.route = route;
    }

    /** This has succeeded on the lead, or is left to it. */
    void onStatement(Analysis analysis) {
        Planner planner = analysis.planner();
        if (planner.opening().startsWith("prepare ")) {
            byName.put(planner.statementName(), analysis);
        } else if (planner.opening().startsWith("deallocate ")
                || planner.opening().equals("drop prepare")) {
            byName.remove(planner.statementName());
        }
    }

    /** The route deals with this one itself. Inside a transaction DISCARD ALL fails. */
    void onSessionStatement(Statement statement) {
        if (!byName.isEmpty()
                && route.transactionStatus() == TransactionStatus.IDLE
                && new Planner(statement.sql(), route.reading().rules(), false).dropsAllStatements()) {
            byName.clear();
        }
    }

    /**
     * Fails if the statement is an EXECUTE that would now store something, because code has been replaced.
     *
     * @param knowsSchema false if the transaction has changed it
     */
    CompletableFuture<Void> check(
            Statement statement, String name, Member lead, Set<String> temporaries, boolean knowsSchema) {
        Analysis known = byName.get(name);
        if (known == null) {
            return group.engine().isPostgres() ? CompletableFuture.failedFuture(unknown(name)) : Steps.done();
        }
        Analysis now = known.renewed(Members.copyOf(lead));
        CompletableFuture<Boolean> isHarmless = now == known && now.isCurrent() && knowsSchema
                ? CompletableFuture.completedFuture(true)
                : Planning.isForLead(group, route, lead, now, temporaries, knowsSchema);
        return isHarmless.thenAccept(harmless -> {
            byName.put(name, now);
            Set<String> settings = now.renewed(Members.copyOf(lead)).preparedSettings();
            if (!settings.isEmpty()) {
                statement.expectSettings(lead, settings);
            }
        });
    }

    /** The lead would also run one that a driver has prepared, and that may be a write. */
    private static RelayError unknown(String name) {
        return new RelayError(
                        ErrorKind.DATABASE,
                        "prepared statement \"" + Utf8View.toText(name) + "\" does not exist",
                        "",
                        "With replication, EXECUTE runs only what PREPARE has made.")
                .withCodes("26000", 0);
    }
}
