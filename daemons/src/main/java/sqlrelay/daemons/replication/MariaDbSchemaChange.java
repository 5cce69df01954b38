package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.engine.MariaDbEngine;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.Statement;

/**
 * Runs DDL on MariaDB, where it commits at once. A second connection holds the gate meanwhile, and a mark on the lead
 * outlasts a relay that dies half way.
 */
final class MariaDbSchemaChange {
    private final Group group;
    private final Engine engine;
    private final Route route;
    private final EventLoop loop;
    private final Statement statement;
    private final Planner planner;
    private final Member lead;
    private final Member gate;

    MariaDbSchemaChange(Group group, Route route, Team team, Statement statement, Planner planner) {
        this.group = group;
        this.engine = group.engine();
        this.route = route;
        this.loop = route.client().loop();
        this.statement = statement;
        this.planner = planner;
        this.lead = route.member(team.lead());
        this.gate = lead.another();
    }

    static void requireHome(Copy lead, Engine.Context context) {
        String home = lead.server.config().connectString().get("db").orElse("");
        if (!context.path().equals(List.of(Utf8View.of(home)))) {
            throw Planner.refusal("only database " + Utf8View.of(home) + " is replicated", "USE that one.");
        }
    }

    /** The client's connection is taken first and kept, since writers that wait at the gate may fill the pool. */
    CompletableFuture<Outcome> run(Set<String> temporaries) {
        WritePlan locking = WritePlan.locking(List.of());
        return Members.send(lead, List.of("BEGIN", "DO 0"), false)
                .thenApply(Outcome::orThrow)
                .thenCompose(kept -> gate.query("BEGIN"))
                .thenApply(Outcome::orThrow)
                .thenCompose(begun -> Members.send(gate, engine.leadPrelude(locking, ""), false))
                .thenCompose(locked -> {
                    String[] row =
                            SessionQueries.rawTexts(locked.orThrow().rows().get(0));
                    Engine.Context context = engine.context(row);
                    requireHome(Members.copyOf(lead), context);
                    return group.catalogs().readAlone(Members.queries(lead)).thenCompose(catalog -> {
                        WritePlan plan = planner.plan(catalog, context.path(), temporaries);
                        if (!plan.questions().isEmpty() || !plan.sequences().isEmpty()) {
                            throw Planner.refusal("it asks for a generated id", "Make the table first, then fill it.");
                        }
                        String sql = engine.statement(plan, engine.choices(plan, Planning.seed(plan), row));
                        return group.membership()
                                .readyFor(Members.copyOf(lead), context.version(), loop)
                                .thenCompose(team -> runMarked(team, plan, sql, context.version() + 1));
                    });
                })
                .handle((outcome, failure) -> {
                    gate.close();
                    return lead.query("ROLLBACK").thenApply(ended -> {
                        if (failure != null) {
                            throw RelayError.from(failure);
                        }
                        return outcome;
                    });
                })
                .thenCompose(ended -> ended);
    }

    private CompletableFuture<Outcome> runMarked(Team team, WritePlan plan, String sql, long mark) {
        if (team.lead() != lead.destination()) {
            throw Members.leadChanged();
        }
        return lead.query(MariaDbEngine.markChange(0, mark))
                .thenCompose(marked -> {
                    if (marked.orThrow().completion().rowCount() != 1) {
                        throw Members.tryAgain("a schema change was interrupted");
                    }
                    return lead.query("COMMIT AND CHAIN");
                })
                .thenApply(Outcome::orThrow)
                .thenCompose(marked -> statement.run(lead, sql, null, Statement.Rows.SHOW))
                .thenCompose(outcome -> {
                    RelayError error = outcome.error();
                    if (error != null && Members.isLoss(error)) {
                        return completedFuture(outcome);
                    }
                    // A DROP that fails for one name has still dropped the others.
                    boolean mayHaveActed =
                            error == null || (planner.opening().startsWith("drop ") && !engine.isPassing(error));
                    return Steps.all(mayHaveActed ? team.followers() : List.of(), copy -> repeat(copy, sql, outcome))
                            .thenCompose(repeated -> group.membership().teams().ready(loop, true))
                            .thenCompose(safe -> Members.send(
                                    gate,
                                    List.of(engine.raiseVersion(), MariaDbEngine.markChange(mark, 0), "COMMIT"),
                                    false))
                            .thenApply(cleared -> {
                                cleared.orThrow();
                                if (error == null && !plan.madeTable().isEmpty()) {
                                    group.repair().auditFilled(plan.madeTable());
                                }
                                return outcome;
                            });
                });
    }

    private CompletableFuture<Void> repeat(Copy copy, String sql, Outcome expected) {
        return statement.run(route.member(copy), sql, null, Statement.Rows.DROP).thenCompose(outcome -> {
            RelayError error = outcome.error();
            RelayError wanted = expected.error();
            boolean isSame = error == null ? wanted == null : wanted != null && wanted.number() == error.number();
            return isSame
                    ? Steps.done()
                    : group.takeOut(
                            copy,
                            "a schema change ended otherwise there, with SQLSTATE "
                                    + (error == null ? "00000" : error.sqlState()),
                            loop);
        });
    }
}
