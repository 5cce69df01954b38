package sqlrelay.daemons.replication;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Policy;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.session.Recall;
import sqlrelay.daemons.session.TransactionStatus;

/** Sends one client's reads to any copy, what concerns only its session to the lead, and its writes to all. */
final class ReplicationPolicy implements Policy {
    private final Group group;
    private final Route route;
    private final LeadOnly leadOnly = new LeadOnly();
    private final ClientNumbering numbering;
    private final NamedStatements named;

    private @Nullable ReplicatedTransaction transaction;
    private int turn;
    private boolean locksTables;
    private boolean cancelled;

    ReplicationPolicy(Group group, Route route) {
        this.group = group;
        this.route = route;
        this.numbering = new ClientNumbering(group);
        this.named = new NamedStatements(group, route);
        this.turn = Long.hashCode(route.client().id());
    }

    @Override
    public Member home() {
        List<Member> joined = route.transactionStatus() == TransactionStatus.IDLE ? List.of() : route.joined();
        return joined.isEmpty() ? route.member(group.membership().lead()) : joined.get(0);
    }

    @Override
    public void route(Statement statement) {
        cancelled = false;
        long now = System.nanoTime();
        Team team = group.membership().teams().current(now);
        if (team != null) {
            route(statement, team, now);
        } else {
            whenReady(statement, group.membership().teams().ready(route.client().loop(), false), ready -> {
                route(statement, ready, System.nanoTime());
                return Steps.done();
            });
        }
    }

    @Override
    public void screen(Statement statement) {
        named.onSessionStatement(statement);
    }

    @Override
    public void onStatementEnd(boolean failed) {
        if (route.transactionStatus() == TransactionStatus.IDLE) {
            transaction = null;
        } else if (failed && transaction != null) {
            transaction.onStatementFailed();
        }
    }

    @Override
    public void onSavepointRollback() {
        if (transaction != null) {
            transaction.ownCatalog = null;
        }
    }

    @Override
    public List<String> begin(Member member, String begin) {
        ReplicatedTransaction current = transaction;
        boolean isCurrent = group.engine().isPostgres()
                && current != null
                && current.context != null
                && !current.context.hasOldSnapshot();
        return current == null || member == current.lead || isCurrent
                ? List.of(begin)
                : group.engine().beginCurrent(current.commit.begin(member, begin));
    }

    @Override
    public ObjectIds objectIds(Member member) {
        return numbering.of(member);
    }

    @Override
    public boolean membersAreCopies() {
        return true;
    }

    @Override
    public boolean preparesTransactions() {
        return true;
    }

    @Override
    public CompletableFuture<Void> commit(List<Member> joined) {
        ReplicatedTransaction current = transaction;
        return current == null ? Policy.super.commit(joined) : current.commit().thenRun(() -> transaction = null);
    }

    @Override
    public CompletableFuture<Void> rollback(List<Member> joined) {
        ReplicatedTransaction current = transaction;
        transaction = null;
        return current == null ? Policy.super.rollback(joined) : current.rollback(joined);
    }

    @Override
    public void onLost(Member member, RelayError reason) {
        if (member != (transaction == null ? home() : transaction.lead)) {
            if (transaction != null) {
                transaction.noteLost(member);
            }
            member.close();
        }
    }

    @Override
    public void cancel() {
        cancelled = true;
    }

    private void route(Statement statement, Team team, long now) {
        boolean isIdle = route.transactionStatus() == TransactionStatus.IDLE;
        if (!isIdle && home().destination() != team.lead()) {
            statement.abort(Members.leadChanged());
            return;
        }
        Analysis analysis = Analysis.of(statement, group.servers(), team.lead(), route.reading());
        boolean knowsSchema = transaction == null || !transaction.hasChangedSchema;
        if (analysis.isProvenRead() && knowsSchema) {
            boolean mayRoam = isIdle
                    && !(group.engine().isPostgres() && analysis.mayUseObjectIds())
                    && leadOnly.temporaries.isEmpty()
                    && !locksTables
                    && !group.repair().hasSuspicion();
            Copy copy = mayRoam ? team.readerFor(turn++, now) : team.lead();
            if (copy != team.lead() && group.engine().isPostgres() && !numbering.isReadyToRead(team.lead(), copy)) {
                copy = team.lead();
            }
            copy.reads.increment();
            statement.forward(route.member(copy));
            return;
        }
        Planner planner = analysis.planner();
        Set<String> temporaries = leadOnly.temporaries;
        CompletableFuture<Set<String>> asked;
        if (planner.executes()) {
            asked = named.check(statement, planner.statementName(), route.member(team.lead()), temporaries, knowsSchema)
                    .thenApply(checked -> temporaries);
        } else if (!temporaries.isEmpty() && !planner.indexSubjects().isEmpty()) {
            asked = leadOnly.temporariesAmong(planner.indexSubjects(), route.member(team.lead()));
        } else {
            routeOther(statement, team, analysis, temporaries, isIdle, knowsSchema);
            return;
        }
        whenReady(statement, asked, known -> {
            routeOther(statement, team, analysis, known, isIdle, knowsSchema);
            return Steps.done();
        });
    }

    /** All but a proven read. */
    private void routeOther(
            Statement statement,
            Team team,
            Analysis analysis,
            Set<String> temporaries,
            boolean isIdle,
            boolean knowsSchema) {
        Planner planner = analysis.planner();
        String opening = planner.opening();
        boolean storesNothing = knowsSchema && analysis.storesNothing();
        if (planner.isForLead() || (storesNothing && !analysis.maySetLocally())) {
            named.onStatement(analysis);
            locksTables = !group.engine().isPostgres()
                    && (opening.startsWith("lock ") || (locksTables && !opening.startsWith("unlock ")));
            statement.forward(answering(analysis, team, isIdle));
        } else if (opening.equals("prepare transaction")
                && !planner.lastString().isEmpty()) {
            end(statement, new OuterCommit(group, route).prepare(join(team), planner.lastString()));
        } else if (opening.endsWith(" prepared") && !planner.lastString().isEmpty() && isIdle) {
            end(statement, new OuterCommit(group, route).finish(team, opening.split(" ", -1)[0], planner.lastString()));
        } else if (planner.isUpkeep()
                && (isIdle || !group.engine().isPostgres() || planner.tendsTemporary(temporaries))) {
            end(
                    statement,
                    Planning.checkUpkeep(group, route.member(team.lead()), planner)
                            .thenCompose(checked -> upkeep(statement, team, planner.tendsTemporary(temporaries))));
        } else if (!group.engine().isPostgres() && planner.isSchemaChange(temporaries)) {
            end(
                    statement,
                    group.schemaChanges()
                            .take(
                                    route.client().loop(),
                                    () -> new MariaDbSchemaChange(group, route, team, statement, planner)
                                            .run(temporaries)));
        } else if (storesNothing
                || (transaction == null
                        && planner.isQuery()
                        && analysis.namesNoWrite()
                        && !leadOnly.hasTemporaryCode())) {
            Member lead = route.member(team.lead());
            whenReady(statement, Planning.isForLead(group, route, lead, analysis, temporaries, true), isForLead -> {
                if (isForLead) {
                    statement.forward(answering(analysis, team, isIdle));
                } else {
                    write(statement, team, analysis, temporaries, isIdle);
                }
                return Steps.done();
            });
        } else {
            write(statement, team, analysis, temporaries, isIdle);
        }
    }

    /** The lead, unless the statement only asks about an earlier one, which another copy may have read. */
    private Member answering(Analysis analysis, Team team, boolean isIdle) {
        Set<Recall> asked = isIdle ? analysis.recalls() : Set.of();
        Member holder = asked.isEmpty() ? null : route.memberFor(asked);
        return holder != null && team.followers().contains(Members.copyOf(holder)) ? holder : route.member(team.lead());
    }

    private void write(Statement statement, Team team, Analysis analysis, Set<String> temporaries, boolean isAlone) {
        statement.makeAtomic();
        ReplicatedTransaction current = join(team);
        CompletableFuture<Planning.Ready> planned = Steps.done()
                .thenCompose(begun -> new Planning(group, route, current, analysis, temporaries, isAlone).run());
        whenReady(statement, planned, ready -> {
            WritePlan plan = ready.plan();
            boolean hasNewSetter = plan.codeMaySet() && current.hasChangedSchema;
            if (plan.kind() == WritePlan.Kind.LEAD_ONLY) {
                return leadOnly.run(
                                statement,
                                analysis.planner(),
                                plan,
                                current.lead,
                                hasNewSetter || plan.computesSetting())
                        .thenAccept(outcome -> {
                            if (!outcome.failed()) {
                                named.onStatement(analysis);
                            }
                            statement.finish(outcome);
                        });
            }
            if (hasNewSetter) {
                statement.expectSettings(current.lead, Set.of());
            }
            return group.membership()
                    .readyFor(
                            Members.copyOf(current.lead),
                            ready.context().version(),
                            route.client().loop())
                    .thenCompose(current::followersIn)
                    .thenCompose(followers -> Steps.all(
                                    group.engine().isPostgres() && statement.parameterCount() > 0
                                            ? followers
                                            : List.of(),
                                    member -> numbering.learnForWrite(current.lead, member, ready.catalog()))
                            .thenApply(learnt -> followers))
                    .thenAccept(followers ->
                            new ReplicatedWrite(group, current, statement, ready, followers, isAlone).run());
        });
    }

    /** It changes no rows. But a copy that lacks an index which the others have may take rows that they refuse. */
    private CompletableFuture<Outcome> upkeep(Statement statement, Team team, boolean isForLead) {
        return statement
                .run(route.member(team.lead()), Statement.Rows.SHOW)
                .thenCompose(outcome -> Steps.all(
                                outcome.failed() || isForLead ? List.of() : team.followers(),
                                copy -> statement
                                        .run(route.member(copy), Statement.Rows.DROP)
                                        .thenApply(Outcome::orThrow))
                        .thenApply(repeated -> outcome));
    }

    private ReplicatedTransaction join(Team team) {
        if (transaction == null) {
            transaction = new ReplicatedTransaction(group, route, team);
        }
        return transaction;
    }

    private void end(Statement statement, CompletableFuture<Outcome> work) {
        work.thenAccept(statement::finish).exceptionally(failure -> fail(statement, failure));
    }

    private <T> void whenReady(
            Statement statement, CompletableFuture<T> ready, Function<T, CompletableFuture<Void>> next) {
        ready.thenCompose(value -> {
                    if (cancelled) {
                        throw RelayError.cancelled();
                    }
                    return next.apply(value);
                })
                .exceptionally(failure -> fail(statement, failure));
    }

    private @Nullable Void fail(Statement statement, Throwable failure) {
        RelayError error = RelayError.from(failure);
        if (error.kind() == ErrorKind.UNSUPPORTED) {
            group.counts().refusals.increment();
        }
        if (error.sqlState().equals("40001")) {
            statement.abort(error);
        } else {
            statement.fail(error);
        }
        return null;
    }
}
