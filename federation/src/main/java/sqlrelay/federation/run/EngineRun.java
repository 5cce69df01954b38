package sqlrelay.federation.run;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.EngineTarget;
import sqlrelay.federation.write.Holes;

/** The engine's part in one run of a plan: its tables, from their filling to their removal, and its query. */
final class EngineRun {
    private static final int BATCH_BYTES = 64 << 10;
    private static final int MOST_RANKING_RUNS = 12;
    private static final long CANCEL_AGAIN_MILLIS = 20;

    private final Plan plan;
    private final Job job;
    private final Engine engine;
    private final Callouts callouts;
    private final long run;
    private final List<String> tables = new ArrayList<>();

    EngineRun(Plan plan, Job job, Engine engine, Callouts callouts) {
        this.plan = plan;
        this.job = job;
        this.engine = engine;
        this.callouts = callouts;
        this.run = engine.begin(callouts);
    }

    /** Returns the nanoseconds that the query took after the fetches. */
    long run(Fetches fetches, Consumer<List<Row>> consumer, boolean needsSessions) {
        try (DuckDBConnection connection = engine.connect();
                Statement statement = connection.createStatement()) {
            try {
                fill(statement, fetches);
                long start = System.nanoTime();
                finish(connection, fetches, consumer, needsSessions);
                return System.nanoTime() - start;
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
        }
    }

    private void fill(Statement statement, Fetches fetches) throws SQLException {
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
            DuckDBConnection connection, Fetches fetches, Consumer<List<Row>> consumer, boolean needsSessions)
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
                consumer.accept(batch);
                batch = new ArrayList<>();
                bytes = 0;
            }
        }
        consumer.accept(batch);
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
