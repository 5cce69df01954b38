package sqlrelay.federation.run;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;
import sqlrelay.core.Value;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.EngineTarget;
import sqlrelay.federation.write.Holes;

/** One run of a plan: the fetches fill the engine's tables, and the engine's query then streams the answer. */
public final class Execution {
    private static final int BATCH_BYTES = 64 << 10;
    private static final int MOST_RANKING_RUNS = 12;
    private static final long CANCEL_AGAIN_MILLIS = 20;

    private final Plan plan;
    private final Job job;
    private final Engine engine;
    private final Fetches fetches;
    private final Callouts callouts;
    private final AtomicLong rows = new AtomicLong();
    private long engineNanos = -1;

    /** The function gives the server for an operation's home. */
    public Execution(Plan plan, Job job, Engine engine, List<Value> values, IntFunction<Channel> homes) {
        this.plan = plan;
        this.job = job;
        this.engine = engine;
        this.fetches = new Fetches(plan, job, values);
        this.callouts = new Callouts(plan.callouts(), homes, engine.spill());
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
        long run = engine.begin(callouts);
        List<String> tables = new ArrayList<>();
        try (DuckDBConnection connection = engine.connect();
                Statement statement = connection.createStatement()) {
            try {
                fill(statement, run, tables);
                long start = System.nanoTime();
                finish(connection, run, tables, consumer, needsSessions);
                engineNanos = System.nanoTime() - start;
            } finally {
                for (String table : tables) {
                    statement.execute("DROP TABLE IF EXISTS " + table);
                }
            }
        } catch (SQLException failure) {
            job.check();
            throw callouts.failure().orElseGet(() -> EngineErrors.of(failure));
        } finally {
            engine.end(run);
            callouts.close();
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

    private void fill(Statement statement, long run, List<String> tables) throws SQLException {
        for (Plan.Fetch fetch : plan.fetches()) {
            String table = EngineTarget.tableName(Long.toString(run), tables.size());
            tables.add(table);
            statement.execute(IntStream.range(0, fetch.types().size())
                    .mapToObj(at ->
                            "c" + at + " " + Dialect.engineType(fetch.types().get(at)))
                    .collect(Collectors.joining(", ", "CREATE TABLE " + table + " (", ")")));
        }
        fetches.run(
                (number, keys, batches) -> {
                    Plan.Fetch fetch = plan.fetches().get(number);
                    try (DuckDBConnection own = engine.connect();
                            Statement inserts = own.createStatement()) {
                        Loader loader = new Loader(fetch.types(), fetch.site().dialect(), keys);
                        engine.intake().load(inserts, tables.get(number), loader, batches);
                    } catch (SQLException failure) {
                        throw EngineErrors.of(failure);
                    }
                },
                number -> empty(statement, tables.get(number)));
    }

    private static void empty(Statement statement, String table) {
        try {
            statement.execute("TRUNCATE " + table);
        } catch (SQLException failure) {
            throw EngineErrors.of(failure);
        }
    }

    private void finish(
            DuckDBConnection connection,
            long run,
            List<String> tables,
            Consumer<List<Row>> consumer,
            boolean needsSessions)
            throws SQLException {
        String sql = Holes.fill(plan.engineSql(), Dialect.ENGINE, fetches.filling(run));
        try (Statement statement = connection.createStatement()) {
            Interrupter interrupter = new Interrupter(statement);
            job.stopped().thenRunAsync(interrupter);
            try {
                String answer = "answer_" + run;
                String storing = "CREATE OR REPLACE TABLE " + answer + " AS " + sql;
                boolean isStored =
                        callouts.ranks() || (needsSessions && !plan.callouts().isEmpty());
                if (isStored) {
                    tables.add(answer);
                    store(connection, storing);
                }
                try (ResultSet results = statement.executeQuery(isStored ? "SELECT * FROM " + answer : sql)) {
                    stream(results, consumer);
                } catch (SQLException failure) {
                    // The driver does not say why a streamed result failed, but it does for a stored one.
                    if (!isStored && !job.isStopped() && callouts.failure().isEmpty()) {
                        tables.add(answer);
                        store(connection, storing);
                    }
                    throw failure;
                }
            } finally {
                interrupter.retire();
            }
        }
    }

    /** A run that met values without a rank means nothing, not even in its errors. */
    private void store(Connection connection, String sql) throws SQLException {
        for (int attempt = 0; attempt < MOST_RANKING_RUNS; attempt++) {
            try (Statement trial = connection.createStatement()) {
                trial.execute(sql);
            } catch (SQLException failure) {
                if (job.isStopped() || !callouts.learnRanks()) {
                    throw failure;
                }
                continue;
            }
            if (!callouts.learnRanks()) {
                return;
            }
        }
        throw Errors.unsupported("sorting values that change with each run, in an order that only the server knows,");
    }

    private void stream(ResultSet results, Consumer<List<Row>> consumer) throws SQLException {
        List<Row> batch = new ArrayList<>();
        int bytes = 0;
        while (results.next()) {
            byte[][] values = new byte[plan.types().size()][];
            for (int column = 0; column < values.length; column++) {
                String text = results.getString(column + 1);
                Type type = plan.types().get(column);
                values[column] = text == null ? null : Texts.toSession(Texts.fromEngine(text, type), type);
                bytes += Long.BYTES + (text == null ? 0 : text.length());
            }
            batch.add(new ArrayRow(values));
            if (bytes >= BATCH_BYTES) {
                pass(batch, consumer);
                batch = new ArrayList<>();
                bytes = 0;
            }
        }
        pass(batch, consumer);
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

    /** Cancels whatever runs on a statement's connection, again and again, since a cancel is lost between statements. */
    private static final class Interrupter implements Runnable {
        private final Statement statement;
        private boolean isRetired;

        Interrupter(Statement statement) {
            this.statement = statement;
        }

        synchronized void retire() {
            isRetired = true;
        }

        @Override
        public synchronized void run() {
            try {
                if (!isRetired) {
                    statement.cancel();
                    CompletableFuture.delayedExecutor(CANCEL_AGAIN_MILLIS, TimeUnit.MILLISECONDS)
                            .execute(this);
                }
            } catch (SQLException closed) {
                isRetired = true;
            }
        }
    }
}
