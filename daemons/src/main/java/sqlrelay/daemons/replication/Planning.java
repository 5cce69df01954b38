package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.engine.Engine.Choices;
import sqlrelay.daemons.replication.engine.Engine.Context;
import sqlrelay.daemons.replication.engine.PostgresEngine;
import sqlrelay.daemons.replication.plan.Catalog;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/**
 * Brings one statement to where it can run: planned by a catalog that is current, with its locks held on the lead and its
 * time, chance and ids chosen. Usually that takes one round trip, or none.
 */
final class Planning {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int MOST_RESTARTS = 50;
    private static final int CATALOG_WAIT_SECONDS = 10;
    private static final Catalog EMPTY = new Catalog(List.of());

    private static final String EVENT_TRIGGERS = "SELECT 1 FROM pg_catalog.pg_event_trigger WHERE evtenabled <> 'D'";

    record Ready(WritePlan plan, Choices choices, Context context, Catalog catalog) {}

    private final Group group;
    private final Engine engine;
    private final Route route;
    private final ReplicatedTransaction transaction;
    private final Analysis analysis;
    private final Set<String> temporaries;
    private final boolean isAlone;
    private boolean isFresh;
    private int restarts;

    Planning(
            Group group,
            Route route,
            ReplicatedTransaction transaction,
            Analysis analysis,
            Set<String> temporaries,
            boolean isAlone) {
        this.isAlone = isAlone;
        this.group = group;
        this.engine = group.engine();
        this.route = route;
        this.transaction = transaction;
        this.analysis = analysis;
        this.temporaries = temporaries;
    }

    static String seed(WritePlan plan) {
        byte[] seed = new byte[plan.usesChance() ? 16 : 0];
        RANDOM.nextBytes(seed);
        return HexFormat.of().formatHex(seed);
    }

    /** Whether a query can be left to the lead. That is found out without the gate, which would hold up DDL for its whole transaction. */
    static CompletableFuture<Boolean> isForLead(
            Group group, Route route, Member lead, Analysis analysis, Set<String> temporaries, boolean knowsSchema) {
        Copy copy = Members.copyOf(lead);
        Knowledge<?> knowledge = group.servers().knowledge(copy);
        Catalogs.Key key = new Catalogs.Key(
                copy,
                Catalogs.UNGATED,
                knowledge.epoch(),
                route.client().identity().user(),
                route.reading().characterSet());
        boolean mayBeNew =
                !knowledge.current() || !knowsSchema || (analysis.hasUnknownNames() && temporaries.isEmpty());
        Queries session = Members.queries(lead);
        return (mayBeNew
                        ? group.catalogs().readAlone(session)
                        : group.catalogs()
                                .read(key, false, session, route.client().loop()))
                .thenApply(catalog -> analysis.planner().plan(catalog, List.of(), temporaries))
                .thenCompose(plan -> (plan.kind() == WritePlan.Kind.LEAD_ONLY
                                        || (knowsSchema && analysis.storesNothing()))
                                && !plan.computesSetting()
                        ? awaitSetters(group, route, copy, analysis, plan).thenApply(known -> true)
                        : completedFuture(false));
    }

    /** Fails if PostgreSQL's upkeep would set off a write. */
    static CompletableFuture<Void> checkUpkeep(Group group, Member lead, Planner planner) {
        return group.engine().isPostgres() && planner.mayFireTriggers()
                ? group.catalogs().readAlone(Members.queries(lead)).thenAccept(planner::requireNoWrite)
                : Steps.done();
    }

    /** A setting reaches the followers only if the lead's session knows the routine that changes it. */
    private static CompletableFuture<Void> awaitSetters(
            Group group, Route route, Copy lead, Analysis analysis, WritePlan plan) {
        if (!analysis.maySetUnseen(plan)) {
            return Steps.done();
        }
        return group.servers()
                .rereadCatalog(lead)
                .orTimeout(CATALOG_WAIT_SECONDS, TimeUnit.SECONDS)
                .handleAsync(
                        (read, late) -> {
                            if (late != null) {
                                throw Members.tryAgain("the relay is still reading the catalog");
                            }
                            return null;
                        },
                        route.client().loop());
    }

    /** Also sees to it that the settings which it changes on the lead alone will be noticed. */
    CompletableFuture<Ready> run() {
        return start().thenCompose(
                        ready -> ready.plan().kind() != WritePlan.Kind.LEAD_ONLY || transaction.hasChangedSchema
                                ? completedFuture(ready)
                                : awaitSetters(group, route, Members.copyOf(transaction.lead), analysis, ready.plan())
                                        .thenApply(known -> ready));
    }

    private CompletableFuture<Ready> start() {
        if (analysis.planner().isSchemaChange(temporaries)) {
            WritePlan plan = analysis.planner().plan(EMPTY, List.of(), temporaries);
            if (plan.needsCatalog()) {
                return readCatalog(WritePlan.locking(List.of()), false);
            }
            return prelude(plan)
                    .thenCompose(row -> Members.queries(transaction.lead)
                            .run(EVENT_TRIGGERS)
                            .thenCompose(triggers -> triggers.isEmpty()
                                    ? completedFuture(new Ready(plan, Choices.NONE, engine.context(row), EMPTY))
                                    : readCatalog(WritePlan.locking(List.of()), false)));
        }
        Context guess = transaction.context != null ? transaction.context : group.catalogs().lastContext;
        Catalog known = transaction.hasChangedSchema
                ? transaction.ownCatalog
                : guess == null ? null : group.catalogs().ifRead(key(guess));
        return known == null || guess == null ? readCatalog(WritePlan.nothing(), false) : attempt(known, guess);
    }

    private CompletableFuture<Ready> readCatalog(WritePlan locking, boolean afresh) {
        return prelude(locking).thenCompose(row -> {
            Context context = engine.context(row);
            boolean isOwn = transaction.hasChangedSchema || context.hasOldSnapshot();
            Catalog shared = transaction.hasChangedSchema || afresh
                    ? null
                    : group.catalogs().ifRead(key(context));
            isFresh = afresh || (isOwn && shared == null);
            CompletableFuture<Catalog> catalog = shared != null
                    ? completedFuture(shared)
                    : isOwn
                            ? group.catalogs().readAlone(Members.queries(transaction.lead))
                            : group.catalogs()
                                    .read(
                                            key(context),
                                            afresh,
                                            Members.queries(transaction.lead),
                                            route.client().loop());
            return catalog.thenCompose(read -> {
                transaction.ownCatalog = read;
                return attempt(read, context);
            });
        });
    }

    private CompletableFuture<Ready> attempt(Catalog catalog, Context assumed) {
        WritePlan plan = analysis.plan(catalog, assumed.path(), temporaries);
        boolean mayBeNew = plan.writesUnknown()
                || (plan.kind() == WritePlan.Kind.LEAD_ONLY && analysis.hasUnknownNames() && temporaries.isEmpty());
        if (mayBeNew && !isFresh && !transaction.hasChangedSchema) {
            return readCatalog(WritePlan.nothing(), true);
        }
        Context held = transaction.context;
        if (held != null && transaction.holds(plan) && !engine.chooses(plan) && !plan.usesPath()) {
            return completedFuture(new Ready(plan, Choices.NONE, held, catalog));
        }
        String seed = seed(plan);
        return lockAndChoose(plan, seed).thenCompose(row -> {
            Context context = engine.context(row);
            boolean isStale = !transaction.hasChangedSchema
                    && (context.version() != assumed.version()
                            || !context.user().equals(assumed.user()));
            return isStale || (plan.usesPath() && !context.path().equals(assumed.path()))
                    ? start()
                    : completedFuture(new Ready(plan, engine.choices(plan, seed, row), context, catalog));
        });
    }

    /** Two transactions that share a table's lock and then both want it for themselves deadlock. That is learnt from. */
    private CompletableFuture<String[]> lockAndChoose(WritePlan plan, String seed) {
        boolean isContested = !isAlone
                && plan.lock() == WritePlan.Lock.ROWS
                && plan.written().stream().anyMatch(table -> group.contested().has(table.sql()));
        CompletableFuture<?> first =
                isContested ? prelude(WritePlan.locking(List.copyOf(plan.written()))) : Steps.done();
        boolean upgrades = plan.lock() == WritePlan.Lock.TABLES && transaction.sharesAny(plan);
        return first.thenCompose(locked -> prelude(plan, seed)).exceptionallyCompose(failure -> {
            RelayError error = RelayError.from(failure);
            boolean isDeadlock = error.sqlState().equals("40P01")
                    || (error.number() == 1213 && error.hint().isEmpty());
            if (isDeadlock && upgrades) {
                Stream.concat(plan.read().stream(), plan.written().stream())
                        .forEach(table -> group.contested().add(table.sql()));
            }
            if (!isDeadlock || !isAlone || engine.isPostgres() || ++restarts > MOST_RESTARTS) {
                return CompletableFuture.failedFuture(error);
            }
            // InnoDB's victim is the lighter transaction, and this one has done nothing yet.
            transaction.restart();
            return transaction
                    .lead
                    .query("START TRANSACTION")
                    .thenApply(Outcome::orThrow)
                    .thenCompose(begun -> lockAndChoose(plan, seed));
        });
    }

    private CompletableFuture<String[]> prelude(WritePlan plan) {
        return prelude(plan, "");
    }

    private CompletableFuture<String[]> prelude(WritePlan plan, String seed) {
        boolean records = !transaction.isRecorded
                && !plan.written().isEmpty()
                && route.savepoints().isEmpty()
                && engine.isPostgres();
        return sendPrelude(plan, seed, records).thenApply(outcome -> {
            String[] row = SessionQueries.rawTexts(outcome.orThrow().rows().get(0));
            Context context = engine.context(row);
            transaction.isRecorded |= records;
            transaction.context = context;
            if (context.isInterrupted()) {
                throw Members.tryAgain("a schema change was interrupted");
            }
            requireHome(context);
            transaction.noteLocks(plan);
            if (!transaction.hasChangedSchema && !context.equals(group.catalogs().lastContext)) {
                group.catalogs().lastContext = context;
            }
            return row;
        });
    }

    private CompletableFuture<Outcome> sendPrelude(WritePlan plan, String seed, boolean records) {
        Member lead = transaction.lead;
        if (!(engine instanceof PostgresEngine postgres)) {
            return Members.send(lead, engine.leadPrelude(plan, seed), false);
        }
        List<String> values = new ArrayList<>();
        String list = postgres.leadList(plan, seed, Members.binding(values));
        return records ? transaction.commit.recordWith(lead, list, values) : lead.queryKept("SELECT " + list, values);
    }

    private void requireHome(Context context) {
        if (!engine.isPostgres()) {
            MariaDbSchemaChange.requireHome(Members.copyOf(transaction.lead), context);
        }
    }

    private Catalogs.Key key(Context context) {
        Copy lead = Members.copyOf(transaction.lead);
        return new Catalogs.Key(
                lead,
                context.version(),
                group.servers().knowledge(lead).epoch(),
                context.user(),
                route.reading().characterSet());
    }
}
