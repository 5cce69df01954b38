package sqlrelay.daemons.frontend.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.DefinedStatement;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.endpoints.plan.Arguments;
import sqlrelay.daemons.endpoints.plan.Catalog;
import sqlrelay.daemons.endpoints.plan.Choice;
import sqlrelay.daemons.endpoints.plan.Paging;
import sqlrelay.daemons.endpoints.plan.Presentation;
import sqlrelay.daemons.endpoints.plan.Sql;
import sqlrelay.daemons.endpoints.plan.StatementPlan;
import sqlrelay.daemons.endpoints.plan.TablePlan;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Session;

/**
 * Prepares calls to run on one session.
 *
 * @param isInDoubt whether an earlier attempt failed in a way that DDL could explain
 * @param joinsInserts whether a batch's inserts may go to the database together
 * @param confirmed the tables whose columns were read after the transaction had written to them
 */
record Operations(
        Session session,
        Catalog catalog,
        String user,
        boolean isInDoubt,
        boolean joinsInserts,
        Set<TableView.Name> confirmed,
        Inserts inserts) {
    Operations(Session session, Catalog catalog, String user, boolean isInDoubt, boolean joinsInserts) {
        this(
                session,
                catalog,
                user,
                isInDoubt,
                joinsInserts,
                new HashSet<>(),
                new Inserts(session, catalog.database() == Database.MYSQL));
    }

    CompletableFuture<Operation> prepare(Call call, @Nullable Outlet outlet) {
        Endpoint endpoint = call.endpoint();
        Arguments arguments = call.url().argumentsFor(endpoint);
        TableView table = endpoint.table();
        if (table == null) {
            return completedFuture(
                    defined(call, requireNonNull(endpoint.statements().get(call.method())), arguments, outlet));
        }
        if (call.method().equals("POST")
                && call.url().query().isEmpty()
                && endpoint.pathInfo().names().isEmpty()) {
            if (!arguments.path().isEmpty()) {
                // Its sender means an existing row, and must not get a new one.
                throw new Refusal(
                        404, "An insert goes to " + endpoint.path() + " itself, and a key in the query string.");
            }
            return plan(endpoint, table).thenApply(plan -> insert(call, plan));
        }
        Choice choice = Choice.of(table, endpoint.pathInfo(), arguments, !call.isRead());
        if (call.isRead()) {
            if (choice == null) {
                throw new Refusal(404, "The URL has none of the parameters that choose rows here.");
            }
            Paging paging = choice.access().isLookup() ? null : Paging.of(table, arguments.query());
            return plan(endpoint, table).thenApply(plan -> read(call, plan, choice, paging, outlet));
        }
        if (choice == null || !choice.access().isLookup()) {
            throw new Refusal(500, "A write needs a primary or unique key in its URL.");
        }
        return plan(endpoint, table).thenApply(plan -> change(call, plan, choice));
    }

    CompletableFuture<TablePlan> plan(Endpoint endpoint, TableView table) {
        return catalog.plan(endpoint, table, session, isInDoubt);
    }

    private Operation read(Call call, TablePlan plan, Choice choice, @Nullable Paging paging, @Nullable Outlet outlet) {
        Sql sql = plan.read(choice, paging == null ? Paging.ALL : paging);
        // A row policy of PostgreSQL's may run any code.
        boolean isStateless = plan.isBaseTable() && catalog.database() != Database.POSTGRESQL;
        return new Operation(false, isStateless, () -> show(call, sql, plan.presentation(), paging, outlet));
    }

    private Operation insert(Call call, TablePlan plan) {
        Sql sql = plan.insert(call.fields());
        if (call.conditions().ifMatch() != null) {
            throw Conditions.failure();
        }
        boolean mayJoin = joinsInserts && sql.guards().isEmpty();
        return new Operation(isMysql() || sql.restsOnSizes(), false, mayJoin ? sql : null, () -> {
            CompletableFuture<?> written =
                    mayJoin && inserts.arePlanned() ? Failures.naming(sql, inserts.run(sql)) : write(sql);
            return written.thenCompose(done -> confirm(call, sql, now -> now.insert(call.fields())));
        });
    }

    /** MySQL counts only the rows whose values change. Unless it also tells how many it found, the row is looked for first. */
    private Operation change(Call call, TablePlan plan, Choice choice) {
        boolean isDelete = call.method().equals("DELETE");
        Sql sql = isDelete ? plan.delete(choice) : plan.update(choice, call.fields());
        boolean countsChanges = isMysql() && !isDelete;
        boolean locks = call.conditions().areGiven() || (countsChanges && !plan.tellsMatches());
        Supplier<CompletableFuture<Reply>> write = () -> write(sql).thenCompose(counts -> {
            if (counts.matched() >= 0 && !plan.tellsMatches()) {
                plan.onMatchesTold();
            }
            Supplier<CompletableFuture<Reply>> done =
                    () -> confirm(call, sql, now -> now.update(choice, call.fields()));
            if (counts.changed() > 0 || counts.matched() > 0 || (locks && isMysql())) {
                return done.get();
            } else if (countsChanges && counts.matched() < 0) {
                return lock(call, plan, choice).thenCompose(found -> done.get());
            }
            throw Refusal.noData();
        });
        return new Operation(
                locks || countsChanges || sql.restsOnSizes(),
                false,
                locks ? () -> lock(call, plan, choice).thenCompose(met -> write.get()) : write);
    }

    /**
     * The answer to a write that has run. Its lock keeps DDL out until the commit, so values that might have been rounded
     * are checked once more, against the columns that they went into.
     */
    private CompletableFuture<Reply> confirm(Call call, Sql written, Consumer<TablePlan> check) {
        if (!written.restsOnSizes() || inserts.hasFailed()) {
            return completedFuture(Reply.empty(204));
        }
        TableView table = requireNonNull(call.endpoint().table());
        CompletableFuture<TablePlan> current = confirmed.add(table.name())
                ? catalog.currentPlan(call.endpoint(), table, session)
                : catalog.plan(call.endpoint(), table, session, false);
        return current.thenAccept(check).thenApply(fits -> Reply.empty(204));
    }

    /** Holds the row until the transaction ends, and compares it as a GET would show it. */
    private CompletableFuture<Void> lock(Call call, TablePlan plan, Choice choice) {
        Endpoint endpoint = call.endpoint();
        boolean hasTag = call.conditions().areGiven() && endpoint.allows("GET");
        Sql sql = plan.lock(choice, hasTag);
        CompletableFuture<Reply> row = hasTag
                ? show(call, sql, plan.presentation(), null, null)
                : Failures.naming(sql, FirstRow.of(session, sql.request()))
                        .thenApply(found -> Reply.empty(found.isPresent() ? 200 : 404));
        return row.thenAccept(current -> {
            if (!current.isSuccess()) {
                throw Refusal.noData();
            }
            if (!call.conditions().areMetBy(hasTag ? PageSink.tagOf(endpoint, current) : null)) {
                throw Conditions.failure();
            }
        });
    }

    /** A write has a transaction, so that it is undone if its result can't be shown. */
    private Operation defined(Call call, DefinedStatement statement, Arguments arguments, @Nullable Outlet outlet) {
        StatementPlan plan = catalog.plan(call.endpoint(), statement);
        Sql sql = plan.bind(arguments, call.fields(), user);
        if (!call.isRead() && call.conditions().areGiven()) {
            throw new Refusal(412, "This URL runs a statement, so there is no row to compare an ETag with.");
        }
        Paging paging = statement.isSingleRow() ? null : Paging.ALL;
        return new Operation(
                !call.isRead(),
                false,
                () -> show(call, sql, plan.presentation(), paging, call.isRead() ? outlet : null));
    }

    private CompletableFuture<Reply> show(
            Call call, Sql sql, Presentation presentation, @Nullable Paging paging, @Nullable Outlet outlet) {
        return Failures.naming(sql, new PageSink(session, call, presentation, paging, outlet).run(sql.request()));
    }

    private CompletableFuture<ExactWrite.Counts> write(Sql sql) {
        return Failures.naming(sql, ExactWrite.run(session, sql, isMysql()));
    }

    private boolean isMysql() {
        return catalog.database() == Database.MYSQL;
    }
}
