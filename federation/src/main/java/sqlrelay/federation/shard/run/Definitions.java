package sqlrelay.federation.shard.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.catalog.Routines.Reach;
import sqlrelay.federation.shard.cluster.Edition;
import sqlrelay.federation.shard.cluster.Fence;
import sqlrelay.federation.shard.cluster.Placements;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;

/**
 * Runs DDL and maintenance on every shard in order, in one transaction where PostgreSQL allows that. What it did is judged
 * by the first shard's catalog afterwards, and undone if the shards could not keep its promises.
 */
final class Definitions {
    private final Job job;
    private final Plans plans;

    Definitions(Job job, Plans plans) {
        this.job = job;
        this.plans = plans;
    }

    Job.Ending run(Span text) {
        Span kind = text.after(1).skipping("or", "replace").skipping("global").skipping("local");
        boolean isTemporary = text.has(0, "create") && kind.isAny(0, "temp", "temporary");
        Span object = kind.after(isTemporary || kind.has(0, "unlogged") ? 1 : 0);
        if (text.has(0, "create") && object.has(0, "table") && object.contains("as")) {
            return createTableAs(text, object.after(1), isTemporary);
        }
        Span created = object.after(1).skipping("if", "not", "exists").path();
        if (isTemporary) {
            job.objects.temporaries.add(created.lastName());
        }
        List<Span> subjects = subjects(text);
        if (text.has(0, "alter", "table")) {
            text.items().forEach(action -> checkConversion(action, subjects));
        }
        if (isTemporary || text.mentions("pg_temp") || namesTemporary(subjects)) {
            String fault = text.mentions("view", "function", "procedure")
                    ? plans.reload(false)
                            .catalog()
                            .routines()
                            .ofCode("temp " + text.text())
                            .fault()
                    : "";
            Refusal.unless(fault.isEmpty(), "this temporary object " + fault);
            requireUnmapped(
                    isTemporary ? List.of(created) : text.isAny(0, "drop", "truncate", "lock") ? subjects : List.of());
            return job.leaveTo(0, job.sql, true, Set.of());
        }
        boolean isForServers =
                kind.isAny(0, "role", "user", "group", "database", "tablespace", "system") && !kind.has(1, "mapping");
        boolean standsAlone =
                text.isAny(0, "vacuum", "analyze", "analyse", "reindex", "cluster", "checkpoint", "load", "lock")
                        || (text.contains("concurrently") && !text.has(0, "refresh"))
                        || kind.isAny(0, "database", "tablespace", "system");
        if (!standsAlone) {
            job.doOnLoop(job.statement::makeAtomic);
        }
        job.enterToWrite(job.cluster.all(), text.has(0, "lock") ? Set.of() : Fence.ALL);
        boolean changesRoles =
                text.isAny(0, "grant", "revoke") && (!text.contains("on") || text.contains("on", "tablespace"));
        List<Integer> shards = isForServers || changesRoles ? oneOnEachServer() : job.cluster.all();
        Outcome outcome = standsAlone
                ? alone(text, shards)
                : checked(text, job.sql, isForCopiedTrigger(text, subjects) ? List.of(0) : shards);
        return statement -> statement.finish(outcome);
    }

    /** Each shard works out a column's USING expression for its own rows, and the catalog keeps no trace of it. */
    private void checkConversion(Span action, List<Span> subjects) {
        Span change = action.after(action.find("type"));
        if (change.contains("using")) {
            Catalog catalog = plans.reload(false).catalog();
            Reach reach = catalog.routines()
                    .ofRowExpression(Outline.read(job.tokens(
                            "SELECT " + change.after(change.find("using") + 1).text())));
            Refusal.unless(reach.fault().isEmpty(), "the USING expression " + reach.fault());
            Refusal.when(
                    reach.needsFirst() && relations(subjects).anyMatch(Relation::isSharded),
                    "on a sharded table, USING can't use a sequence, or a function that needs the first shard");
        }
    }

    /** Outside a transaction there is no undoing, so a unique index is judged by its text. */
    private Outcome alone(Span text, List<Integer> shards) {
        if (text.has(0, "create", "unique")) {
            Span on = text.after(text.find("on") + 1).skipping("only");
            List<Span> columns = on.inside(on.find("(")).items();
            for (Relation table : plans.reload(false).catalog().named(on.path().lastName())) {
                if (table.isSharded()
                        && columns.stream()
                                .noneMatch(column -> column.size() == 1
                                        && column.name(0).equals(table.key().name()))) {
                    throw Refusal.because("a unique index on " + table
                            + " can't be enforced across shards unless it has the shard key");
                }
            }
        }
        Outcome outcome = job.run(shards.get(0), job.sql, Rows.SHOW);
        shards.stream().skip(1).forEach(shard -> job.run(shard, job.sql, Rows.DROP));
        return outcome;
    }

    private Outcome checked(Span text, String sql, List<Integer> shards) {
        Catalog before = plans.reload(false).catalog();
        Outcome outcome = job.run(0, sql, Rows.SHOW);
        Edition edition = plans.reload(true);
        Catalog after = edition.catalog();
        for (Relation relation : after.relations()) {
            Relation old = before.withId(relation.id());
            boolean isNew = old == null
                    || old.writeFault().isEmpty()
                    || (old.readFault().isEmpty() && !relation.readFault().isEmpty());
            Refusal.ofFault(
                    isNew && !relation.writeFault().equals(Catalog.VIEW_OF_MAPPED_TABLES) ? relation.writeFault() : "");
        }
        after.hiddenFaults().stream()
                .filter(fault -> !before.hiddenFaults().contains(fault))
                .forEach(Refusal::ofFault);
        String timed = text.has(0, "alter", "table") ? Clock.fixedInAlteration(job, text) : sql;
        List<String> defaults = timed.equals(sql) ? List.of() : timedDefaults(before, after);
        for (int shard : shards.subList(1, shards.size())) {
            job.run(shard, timed, Rows.DROP);
            defaults.forEach(each -> job.query(shard, each));
        }
        if (!after.equals(before)) {
            edition.learnObjectIds(shards, job::query);
        }
        for (Relation table : after.relations()) {
            Relation old = before.withId(table.id());
            if (old != null && table.isTable() && table.readFault().isEmpty()) {
                checkRows(text, old, table, after);
            }
        }
        return outcome;
    }

    /** Statements that set the defaults which read the time, of the columns that are new. */
    private static List<String> timedDefaults(Catalog before, Catalog after) {
        List<String> statements = new ArrayList<>();
        for (Relation table : after.relations()) {
            Relation old = before.withId(table.id());
            for (Attribute column : table.columns()) {
                if (old != null
                        && column.defaultReadsClock()
                        && old.columns().stream().noneMatch(known -> known.number() == column.number())) {
                    statements.add("ALTER TABLE ONLY %s ALTER %s SET DEFAULT %s"
                            .formatted(table.sql(), Sql.name(column.name()), column.defaultSql()));
                }
            }
        }
        return statements;
    }

    /** Reads a table's rows only if the statement may have put them out of place. */
    private void checkRows(Span text, Relation old, Relation table, Catalog catalog) {
        boolean rewrites =
                (text.mentions("using") || text.has(0, "do")) && text.text().contains(table.name());
        boolean mayBeMisplaced = old.spread() != table.spread()
                || switch (table.spread()) {
                    case SHARDED ->
                        !old.readFault().isEmpty()
                                || !old.partitioning()
                                        .group()
                                        .equals(table.partitioning().group())
                                || old.key().number() != table.key().number()
                                || !old.key().exactType().equals(table.key().exactType())
                                || (rewrites && text.mentions("type", "do"));
                    case COPIED -> !old.columns().equals(table.columns()) || rewrites;
                    case FIRST, SPANNING -> false;
                };
        for (int shard : mayBeMisplaced ? job.cluster.all() : List.<Integer>of()) {
            String fault = Placements.fault(table, shard, job::query);
            Refusal.unless(fault.isEmpty(), "after this statement, shard \"" + job.cluster.name(shard) + "\" " + fault);
        }
        int last = old.columns().stream().mapToInt(Attribute::number).max().orElse(0);
        if (table.isSharded()
                && table.columns().stream()
                        .anyMatch(column -> column.number() > last && catalog.drawsOnFirst(column))) {
            for (int shard : job.cluster.all().subList(1, job.cluster.all().size())) {
                boolean hasRows = !job.query(shard, "SELECT FROM " + table.sql() + " LIMIT 1")
                        .isEmpty();
                Refusal.when(
                        hasRows,
                        "a new column can't number the rows of " + table
                                + " from a sequence, since each shard has its own");
            }
        }
    }

    /** The table is made empty on every shard, and then filled as by INSERT ... SELECT. */
    private Job.Ending createTableAs(Span text, Span named, boolean isTemporary) {
        Span name = named.skipping("if", "not", "exists").path();
        Span source = named.after(named.find("as") + 1);
        boolean isEmpty = source.has(source.size() - 3, "with", "no", "data");
        Span query =
                source.sub(0, source.size() - (isEmpty ? 3 : source.has(source.size() - 2, "with", "data") ? 2 : 0));
        Refusal.when(query.has(0, "execute"), "on shards, CREATE TABLE AS takes a query, not EXECUTE");
        String definition = text.sub(0, query.to() - text.from()).text() + " WITH NO DATA";
        job.doOnLoop(job.statement::makeAtomic);
        job.enterToWrite(isTemporary ? List.of(0) : job.cluster.all(), Fence.ALL);
        String lookUp = "SELECT pg_catalog.to_regclass(" + Sql.literal(name.text()) + ")::pg_catalog.oid";
        String old = job.query(0, lookUp).get(0)[0];
        if (isTemporary) {
            requireUnmapped(List.of(name));
            job.objects.temporaries.add(name.lastName());
        }
        Outcome created =
                isTemporary ? job.run(0, definition, Rows.SHOW) : checked(text, definition, job.cluster.all());
        if (isEmpty || Objects.equals(old, job.query(0, lookUp).get(0)[0])) {
            return statement -> statement.finish(created);
        }
        long count = new Inserts(
                        job, plans, plans.of(job.tokens("INSERT INTO " + name.text() + " (" + query.text() + ")")))
                .insert();
        return statement -> statement.finish(new Completion("SELECT", count));
    }

    /** A trigger on a reference table is on the first shard alone. What it does to a row is copied with the row. */
    private boolean isForCopiedTrigger(Span text, List<Span> subjects) {
        int at = text.find("trigger");
        return at < text.size()
                && !text.isAny(0, "grant", "revoke")
                && ((at <= 4 && !text.has(1, "table"))
                        || (text.isAny(at - 1, "enable", "disable") && !text.contains(",")))
                && relations(subjects).anyMatch(table -> table.spread() == Spread.COPIED);
    }

    /** The names that may be those of the relations that the statement acts on. */
    private static List<Span> subjects(Span text) {
        List<Span> names = new ArrayList<>();
        boolean isList = text.isAny(0, "drop", "truncate", "lock", "analyze", "analyse", "vacuum");
        for (int at = 1; at < text.size(); at = text.next(at)) {
            boolean follows = text.has(0, "create")
                    ? text.has(at - 1, "on") || text.has(at - 2, "on", "only")
                    : isList
                            || text.isAny(at - 1, "table", "view", "sequence", "index", "on", "only", "cluster")
                            || (at <= 4 && text.has(at - 1, "exists"));
            if (follows && !text.name(at).isEmpty() && !text.has(at - 1, ".")) {
                names.add(text.after(at).path());
            }
        }
        return names;
    }

    private boolean namesTemporary(List<Span> subjects) {
        List<String> names = subjects.stream()
                .filter(path -> path.size() == 1)
                .map(Span::lastName)
                .toList();
        if (names.isEmpty() || job.objects.temporaries.isEmpty()) {
            return false;
        }
        job.consult();
        return !job.query(
                        0,
                        names.stream()
                                .map(Sql::literal)
                                .collect(joining(
                                        ", ",
                                        "SELECT FROM pg_catalog.pg_class WHERE relnamespace = pg_catalog.pg_my_temp_schema() AND relname IN (",
                                        ")")))
                .isEmpty();
    }

    /** A temporary table is on the first shard alone, so it can't stand in for, or be treated with, one that all have. */
    private void requireUnmapped(List<Span> names) {
        Refusal.when(
                relations(names).anyMatch(relation -> relation.spread() != Spread.FIRST),
                "a temporary table can't share a name, or a statement of DDL, with a sharded or reference table");
    }

    /** Those that these names may stand for, or hide. */
    private Stream<Relation> relations(List<Span> names) {
        return names.stream()
                .flatMap(name -> plans.catalog().named(name.lastName()).stream()
                        .filter(relation ->
                                List.of("", "pg_temp", relation.schema()).contains(name.qualifier())));
    }

    /** Roles and databases belong to a server, which several shards may share. */
    private List<Integer> oneOnEachServer() {
        Set<String> servers = new HashSet<>();
        return job.cluster.all().stream()
                .filter(shard -> servers.add(job.query(
                                shard,
                                "SET LOCAL jit = off; SELECT pg_catalog.concat(pg_catalog.pg_postmaster_start_time(), pg_catalog.current_setting('port'))")
                        .get(0)[0]))
                .toList();
    }
}
