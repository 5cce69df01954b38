package sqlrelay.federation.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import sqlrelay.core.Value;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Holes;

/** One run of a plan: the fetches fill the engine's tables, and the engine's query then streams the answer. */
public final class Execution {
    private final Plan plan;
    private final Job job;
    private final Engine engine;
    private final Fetches fetches;
    private final IntFunction<Channel> homes;
    private final AtomicLong rows = new AtomicLong();
    private long engineNanos = -1;

    /** The function gives the server for an operation's home. */
    public Execution(Plan plan, Job job, Engine engine, List<Value> values, IntFunction<Channel> homes) {
        this.plan = plan;
        this.job = job;
        this.engine = engine;
        this.fetches = new Fetches(plan, job, values);
        this.homes = homes;
    }

    /**
     * Gives the answer's rows to the consumer, and returns their number.
     *
     * @param needsSessions whether the consumer uses the client's sessions, which must then be free before the first row
     */
    public long run(Consumer<List<Row>> consumer, boolean needsSessions) {
        if (plan.engineSql().isEmpty()) {
            Dialect from = plan.fetches().get(0).site().dialect();
            fetches.run(
                    (fetch, keys, batches) -> batches.accept(batch -> pass(converted(batch, from), consumer)),
                    fetch -> {});
            return rows.get();
        }
        try (Callouts callouts = new Callouts(plan.callouts(), homes, engine.spill())) {
            engineNanos = new EngineRun(plan, job, engine, callouts)
                    .run(fetches, batch -> pass(batch, consumer), needsSessions);
        }
        return rows.get();
    }

    public long fetchedRows() {
        return fetches.rows();
    }

    /** The plan as lines of text; after a run, with its rows and times. */
    public List<String> explain() {
        List<String> lines = fetches.explain();
        if (!plan.engineSql().isEmpty()) {
            String sql = Holes.fill(plan.engineSql(), Dialect.ENGINE, fetches.filling(0));
            lines.add("Finish in the relay" + (engineNanos < 0 ? "" : " " + actual(rows.get(), engineNanos)) + ": "
                    + sql);
        }
        return lines;
    }

    static String actual(long rows, long nanos) {
        return String.format(Locale.ROOT, "(actual rows=%d time=%.3f ms)", rows, nanos / 1e6);
    }

    private List<Row> converted(Batch batch, Dialect from) {
        List<Row> converted = new ArrayList<>(batch.rows());
        while (converted.size() < batch.rows()) {
            byte[][] values = new byte[plan.types().size()][];
            for (int column = 0; column < values.length; column++) {
                Type type = plan.types().get(column);
                if (batch.next()) {
                    values[column] =
                            from == Dialect.POSTGRES ? batch.bytes() : Texts.toSession(batch.text(type, from), type);
                }
            }
            converted.add(new ArrayRow(values));
        }
        return converted;
    }

    private void pass(List<Row> batch, Consumer<List<Row>> consumer) {
        job.check();
        rows.addAndGet(batch.size());
        if (!batch.isEmpty()) {
            consumer.accept(batch);
        }
    }
}
