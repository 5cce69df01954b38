package sqlrelay.federation.shard.run;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.federation.shard.catalog.Routines;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.sql.Operand;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Use;
import sqlrelay.federation.shard.sql.Write;

/** Gives a job's statement to what runs its kind. */
final class Dispatcher {
    /** Without the lengths that a cast would cut values to, and in one word where a key's type has several. */
    private static final String PARAMETER_TYPES = """
            SELECT CASE WHEN typname IN ('varchar', 'timestamp', 'timestamptz') THEN typname::pg_catalog.text
              ELSE pg_catalog.format_type(t.oid, -1) END
            FROM pg_catalog.pg_prepared_statements, pg_catalog.unnest(parameter_types) WITH ORDINALITY AS p (type, place)
            JOIN pg_catalog.pg_type t ON t.oid = p.type WHERE name = %s ORDER BY place""";

    private final Job job;
    private final Plans plans;

    Dispatcher(Job job) {
        this.job = job;
        plans = new Plans(job);
    }

    Job.Ending run(Span text) {
        if (Outline.isQueryOrWrite(text)) {
            return isSelectInto(text) ? run(asCreateTable(text)) : queryOrWrite(plans.of(text));
        }
        return switch (text.word(0)) {
            case "create",
                    "alter",
                    "drop",
                    "comment",
                    "grant",
                    "revoke",
                    "truncate",
                    "security",
                    "reassign",
                    "import",
                    "refresh",
                    "lock",
                    "vacuum",
                    "analyze",
                    "analyse",
                    "reindex",
                    "cluster",
                    "checkpoint",
                    "load" -> new Definitions(job, plans).run(text);
            case "copy" -> new Copies(job, plans, text).run();
            case "explain" -> explain(text);
            case "declare" -> new Cursors(job, plans).declare(text);
            case "fetch", "move" -> new Cursors(job, plans).fetch(text);
            case "close" -> new Cursors(job, plans).close(text);
            case "prepare" -> prepare(text);
            case "execute" -> run(executed(text.after(1)));
            case "deallocate" -> deallocate(text);
            case "discard" -> discard(text);
            case "do", "call" -> code(text);
            default -> job.leaveTo(0, job.sql, true, Set.of());
        };
    }

    private Job.Ending queryOrWrite(Plan plan) {
        Outline outline = plan.outline();
        Optional<Write> write = outline.write();
        Optional<Integer> sole = write.filter(each -> each.where().has(0, "current", "of"))
                .filter(each -> plan.isWriteInPlace())
                .map(each -> new Cursors(job, plans).shardOf(each.where().name(2)))
                .or(() -> plans.soleShard(plan));
        if (sole.isPresent()) {
            return job.leaveTo(
                    sole.get(), Clock.fixed(job, plan, List.of(sole.get())), plan.mayWrite(), plan.written());
        }
        // Whatever takes it apart reads the time on the first shard.
        return onSeveral(plan.readsClock() ? plans.of(job.tokens(Clock.fixed(job, plan, List.of(0)))) : plan);
    }

    private Job.Ending onSeveral(Plan plan) {
        Outline outline = plan.outline();
        Optional<Write> write = outline.write();
        long targets = outline.uses().stream().filter(Use::isWritten).count();
        if (targets == 0) {
            return new Reads(job, plans).show(plan);
        }
        if (write.isEmpty() || targets > 1) {
            throw Refusal.because(
                    "MERGE, or a write within WITH, must stay on one shard and can't write a reference table");
        }
        job.doOnLoop(job.statement::makeAtomic);
        return write.orElseThrow().verb() == Write.Verb.INSERT
                ? new Inserts(job, plans, plan).run()
                : new Changes(job, plans).run(plan);
    }

    private static boolean isSelectInto(Span text) {
        return text.contains("into") && !text.isAny(text.find("into") - 1, "insert", "merge");
    }

    private Span asCreateTable(Span select) {
        int into = select.find("into");
        Span target = select.after(into + 1).skipping("local").skipping("global");
        boolean hasKind = target.isAny(0, "temp", "temporary", "unlogged");
        Span name = target.after(hasKind ? 1 : 0).skipping("table").path();
        return job.tokens("CREATE %s TABLE %s AS %s %s"
                .formatted(
                        hasKind ? target.word(0) : "",
                        name.text(),
                        select.sub(0, into).text(),
                        select.after(name.to() - select.from()).text()));
    }

    private Job.Ending explain(Span text) {
        Span rest = text.after(1);
        boolean hasOptions = rest.has(0, "(") && !Outline.isQuery(rest.inside(0));
        Span subject = hasOptions
                ? rest.after(rest.next(0))
                : rest.skipping("analyze").skipping("analyse").skipping("verbose");
        String head = text.sub(0, subject.from()).text() + " ";
        if (subject.has(0, "execute")) {
            return explain(job.tokens(head + executed(subject.after(1)).text()));
        }
        Refusal.unless(
                Outline.isQueryOrWrite(subject) && !isSelectInto(subject),
                "on shards, EXPLAIN takes only a query or a write");
        Plan plan = plans.of(subject);
        String sql = plan.outline().text().equals(subject)
                ? text.tokens().sql()
                : head + plan.outline().text().text();
        Optional<Integer> sole = plans.soleShard(plan);
        if (sole.isPresent()) {
            return job.leaveTo(sole.get(), sql, plan.mayWrite(), plan.written());
        }
        Refusal.when(
                plan.outline().uses().stream().anyMatch(Use::isWritten),
                "a write on several shards can't be explained; explain its query, or give it a key");
        return new Reads(job, plans).explain(sql, plan);
    }

    /** The first shard keeps the statement, and checks it. */
    private Job.Ending prepare(Span text) {
        Outcome outcome = job.runOnFirst();
        List<String> types = job.query(0, PARAMETER_TYPES.formatted(Sql.literal(text.name(1)))).stream()
                .map(row -> row[0])
                .toList();
        job.objects.prepared.put(
                text.name(1),
                new SessionObjects.Prepared(text.after(text.find("as") + 1).text(), types));
        return statement -> statement.finish(outcome);
    }

    /** The prepared statement with its arguments written in. */
    private Span executed(Span call) {
        SessionObjects.Prepared prepared = job.objects.prepared.get(call.name(0));
        if (prepared == null) {
            throw new RelayError(
                            ErrorKind.DATABASE,
                            "prepared statement \"" + Utf8View.toText(call.name(0)) + "\" does not exist")
                    .withCodes("26000", 0);
        }
        List<Span> arguments = call.inside(1).items();
        if (arguments.size() != prepared.types().size()) {
            throw new RelayError(
                            ErrorKind.DATABASE,
                            "wrong number of parameters for prepared statement \"" + Utf8View.toText(call.name(0))
                                    + "\"")
                    .withCodes("42601", 0);
        }
        Span body = job.tokens(prepared.sql());
        Map<Span, String> values = new HashMap<>();
        for (int at = 0; at < body.size(); at++) {
            if (body.kind(at) == TokenKind.PARAMETER) {
                int index = Operand.parameterIndex(body.sub(at, at + 1).text());
                Span argument = arguments.get(index);
                boolean isConstant = Operand.of(argument) != null
                        || Outline.read(argument).calls().stream().allMatch(name -> name.matches("\\p{Punct}+"));
                Refusal.unless(isConstant, "on shards, the arguments of EXECUTE can't call functions");
                String value = Sql.cast(argument.text(), prepared.types().get(index));
                // A cast would give the column its type's name.
                values.put(
                        body.sub(at, at + 1),
                        isOutputColumn(body, at) ? "(SELECT " + value + " AS \"?column?\")" : value);
            }
        }
        return job.tokens(Plans.replaced(body, values));
    }

    private static boolean isOutputColumn(Span text, int place) {
        return text.isAny(place - 1, "select", "returning", ",")
                && (place + 1 == text.size() || text.isAny(place + 1, ",", "from"))
                && text.find(at -> at >= place) == place;
    }

    private Job.Ending deallocate(Span text) {
        Outcome outcome = job.runOnFirst();
        job.objects
                .prepared
                .keySet()
                .removeIf(name -> text.has(text.size() - 1, "all") || name.equals(text.lastName()));
        return statement -> statement.finish(outcome);
    }

    private Job.Ending discard(Span text) {
        Outcome outcome = job.runOnFirst();
        if (text.has(1, "all")) {
            job.objects.prepared.clear();
            new Cursors(job, plans).closeElsewhere();
        }
        return statement -> statement.finish(outcome);
    }

    /** A block that only defines things is DDL. Other code runs on the first shard, if all that it needs is there. */
    private Job.Ending code(Span text) {
        Routines routines = plans.reload(false).catalog().routines();
        Set<String> words = Routines.words(text.text());
        if (text.has(0, "do") && Routines.defines(words) && !Routines.touchesRows(text.text())) {
            return new Definitions(job, plans).run(text);
        }
        String fault = (text.has(0, "do") ? routines.ofCode(text.text()) : routines.of(Outline.read(text))).fault();
        Refusal.unless(fault.isEmpty(), "this code " + fault);
        return job.leaveTo(0, job.sql, true, Set.of());
    }
}
