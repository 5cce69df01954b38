package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.commit.Likeness;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.plan.Catalog;
import sqlrelay.daemons.replication.plan.Relation;
import sqlrelay.daemons.replication.plan.WritePlan;

/** Compares copies with the lead, on sessions of its own, while it keeps writers out. A difference is a phrase; none is empty. */
final class Comparison {
    private final Engine engine;
    private final Membership membership;
    private final Copy lead;
    private final EventLoop loop;
    private final Map<Copy, SessionQueries> sessions = new ConcurrentHashMap<>();
    private final Map<Relation, List<String>> leadDigests = new HashMap<>();
    private WritePlan locking = WritePlan.nothing();
    private List<Relation> relations = List.of();
    private Set<String> outline = Set.of();

    Comparison(Engine engine, Membership membership, Copy lead, EventLoop loop) {
        this.engine = engine;
        this.membership = membership;
        this.lead = lead;
        this.loop = loop;
    }

    CompletableFuture<Team> holdAll() {
        locking = WritePlan.locking(List.of());
        return hold();
    }

    /** Writers queue up behind it, so it doesn't wait long. */
    CompletableFuture<Team> holdTables(List<String> names) {
        return session(lead)
                .run(engine.isPostgres() ? "SET lock_timeout = '3s'" : "SET innodb_lock_wait_timeout = 3")
                .thenCompose(set -> hold())
                .thenCompose(team -> {
                    relations = relations.stream()
                            .filter(each -> names.contains(each.name()))
                            .toList();
                    locking = relations.isEmpty() ? locking : WritePlan.locking(relations);
                    return lock(lead).thenApply(context -> team);
                });
    }

    /** Two connect strings may lead to one database, which a reseed would then erase. */
    CompletableFuture<Void> requireApart(Copy copy) {
        return Steps.each(
                membership.copies().all().stream()
                        .filter(other -> other != copy && other.silence == null)
                        .toList(),
                other -> other.maintenance()
                        .run(engine.identity())
                        .thenCombine(copy.maintenance().run(engine.identity()), (one, two) -> {
                            if (Arrays.equals(one.get(0), two.get(0))) {
                                throw new RelayError(
                                        ErrorKind.CONFIGURATION,
                                        "\"%s\" and \"%s\" are the same database".formatted(copy.id(), other.id()),
                                        "",
                                        "Give each connection a server of its own.");
                            }
                            return one;
                        }));
    }

    CompletableFuture<String> everything(Copy copy) {
        return session(lead)
                .run(engine.settings())
                .thenCompose(wanted ->
                        session(copy).run(engine.settings()).thenApply(own -> Likeness.firstDifference(own, wanted)))
                .thenCompose(found -> found.map(difference -> completedFuture("it has the %s %s, and the lead %s"
                                .formatted(difference.setting(), difference.own(), difference.wanted())))
                        .orElseGet(() -> definitionsAndRows(copy)));
    }

    private CompletableFuture<String> definitionsAndRows(Copy copy) {
        return begin(copy)
                .thenCompose(begun -> Catalogs.rows(engine, session(copy)))
                .thenCompose(rows -> {
                    Set<String> other = Catalog.outline(rows);
                    return Stream.concat(outline.stream(), other.stream())
                            .filter(line -> !outline.contains(line) || !other.contains(line))
                            .findFirst()
                            .map(line -> completedFuture(
                                    "the definition of %s differs".formatted(Utf8View.toText(line.split("\t", 2)[0]))))
                            .orElseGet(() -> tables(copy));
                });
    }

    CompletableFuture<String> rows(Copy copy) {
        return begin(copy).thenCompose(begun -> tables(copy));
    }

    CompletableFuture<Void> alignSequences(Copy copy) {
        return Steps.each(
                        relations.stream().filter(Relation::isSequence).toList(),
                        sequence -> one(lead, "SELECT " + engine.positions(List.of(sequence)))
                                .thenCompose(
                                        position -> session(copy).run(engine.align(sequence, position.get(0), true))))
                .thenCompose(aligned -> session(copy).run("COMMIT"))
                .thenAccept(committed -> {});
    }

    /** Runs these on the lead, and lets the writers in again. */
    CompletableFuture<Void> commit(Team team, List<String> statements) {
        if (team.lead() != lead) {
            throw Members.leadChanged();
        }
        return Steps.each(statements, session(lead)::run)
                .thenCompose(done -> session(lead).run("COMMIT"))
                .thenAccept(committed -> {});
    }

    void close() {
        sessions.values().forEach(SessionQueries::close);
    }

    private CompletableFuture<Team> hold() {
        return begin(lead)
                .thenCompose(begun -> lock(lead))
                .thenCompose(context -> Catalogs.rows(engine, session(lead)).thenCompose(rows -> {
                    outline = Catalog.outline(rows);
                    relations = List.copyOf(new Catalog(rows).relations());
                    return membership.readyFor(lead, context.version(), loop);
                }));
    }

    private CompletableFuture<Void> begin(Copy copy) {
        List<String> steps = new ArrayList<>(engine.beginCurrent("BEGIN"));
        steps.addAll(engine.followerPrelude(WritePlan.nothing(), Engine.Choices.NONE, true));
        return Steps.each(steps, session(copy)::run);
    }

    private CompletableFuture<Engine.Context> lock(Copy copy) {
        List<String[]> rows = new ArrayList<>();
        return Steps.each(
                        engine.leadPrelude(locking, ""),
                        sql -> session(copy).run(sql).thenAccept(rows::addAll))
                .thenApply(locked -> engine.context(rows.get(rows.size() - 1)));
    }

    private CompletableFuture<String> tables(Copy copy) {
        List<String> differing = new ArrayList<>();
        List<Relation> tables = relations.stream()
                .filter(each -> each.kind() == Relation.Kind.TABLE
                        || (each.kind() == Relation.Kind.UNSAFE && !engine.isPostgres()))
                .toList();
        return Steps.each(
                        tables,
                        table -> leadDigest(table)
                                .thenCombine(
                                        one(copy, engine.digest(table)),
                                        (wanted, found) ->
                                                wanted.equals(found) || differing.add(Utf8View.toText(table.name()))))
                .thenApply(compared -> differing.isEmpty() ? "" : "its rows differ in " + String.join(", ", differing));
    }

    private CompletableFuture<List<String>> leadDigest(Relation table) {
        List<String> known = leadDigests.get(table);
        return known != null
                ? completedFuture(known)
                : one(lead, engine.digest(table)).thenApply(digest -> {
                    leadDigests.put(table, digest);
                    return digest;
                });
    }

    private CompletableFuture<List<String>> one(Copy copy, String sql) {
        return session(copy).run(sql).thenApply(rows -> Arrays.asList(rows.get(0)));
    }

    private SessionQueries session(Copy copy) {
        return sessions.computeIfAbsent(copy, absent -> new SessionQueries(copy::openSession, loop));
    }
}
