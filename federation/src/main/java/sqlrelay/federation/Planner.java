package sqlrelay.federation;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Section;
import sqlrelay.config.SourceSettings;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.catalog.ServerCatalog;
import sqlrelay.federation.run.Engine;
import sqlrelay.federation.run.Execution;
import sqlrelay.federation.run.Insertion;
import sqlrelay.federation.run.Job;
import sqlrelay.federation.run.Servers;
import sqlrelay.federation.sql.ParsedStatement;

/** Answers one instance's queries that span servers. Any thread may call it; the work is done on threads of its own. */
public final class Planner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Planner.class);
    private static final int MOST_QUERIES = 512;
    private static final long STACK_BYTES = 16 << 20;
    private static final long PLAN_BYTES = 16 << 20;
    /** Tables are checked before each run, but their sizes and the servers' functions only so often. */
    private static final Duration PLAN_LIFE = Duration.ofMinutes(1);

    /** By its generation, a plan that was being made during {@link #invalidate} is never found. */
    private record Key(String sql, List<ValueType> types, long generation) {}

    private final Path usualFolder;
    private final Engine engine;
    private final ExecutorService workers;
    private final Set<Job> jobs = ConcurrentHashMap.newKeySet();
    private final Cache<Key, Prepared> plans = Caffeine.newBuilder()
            .expireAfterWrite(PLAN_LIFE)
            .maximumWeight(PLAN_BYTES)
            .<Key, Prepared>weigher((key, prepared) -> key.sql().length() + prepared.weight())
            .build();
    private final Cache<Table, Double> sizes =
            Caffeine.newBuilder().expireAfterWrite(PLAN_LIFE).maximumSize(1000).build();
    private final AtomicLong generation = new AtomicLong();
    private final LongAdder queries = new LongAdder();
    private final LongAdder planned = new LongAdder();
    private final LongAdder fetchedRows = new LongAdder();

    public Planner(BackendContext context) {
        InstanceConfig config = context.config().get();
        StateDirectory state = context.state();
        usualFolder = state == null ? Path.of(System.getProperty("java.io.tmpdir")) : state.path();
        engine = new Engine(limitsOf(config));
        workers = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(null, task, "planner-" + config.id(), STACK_BYTES);
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Starts one SELECT, WITH, VALUES or TABLE, or the EXPLAIN of one, with {@code $1} for placeholders. */
    public Running execute(Request request, Shards shards, ResultSink sink) {
        return execute(request, Servers.of(shards), sink);
    }

    /** Over sources it also takes INSERT of a query's rows. */
    public Running execute(Request request, Servers servers, ResultSink sink) {
        List<Value> values =
                request.parameters().stream().map(Request.Parameter::value).toList();
        return start(servers, sink, job -> run(request.sql(), values, job));
    }

    /** Checks a statement, and tells the client's event loop its description or what is wrong with it. */
    public Running describe(
            String sql,
            List<ValueType> types,
            Servers servers,
            BiConsumer<@Nullable Description, @Nullable RelayError> end) {
        AtomicReference<Description> description = new AtomicReference<>();
        ResultSink sink =
                ResultSink.dropping(failure -> end.accept(failure == null ? description.get() : null, failure));
        return start(servers, sink, job -> {
            description.set(new Preparation(sql, types, null, job, new ServerCatalog(job, sizes)).description());
            return new Completion("", -1);
        });
    }

    /** Runs other work that needs the client's sessions on one of the planner's threads. */
    public Running start(Servers servers, ResultSink sink, Function<Job, Completion> work) {
        if (jobs.size() >= MOST_QUERIES) {
            throw new RelayError(
                    ErrorKind.QUEUE_FULL,
                    MOST_QUERIES + " queries that span servers are running already",
                    "",
                    "Try again when some have ended.");
        }
        Job job = new Job(servers, sink, workers);
        jobs.add(job);
        workers.execute(() -> job.run(() -> {
            try {
                return work.apply(job);
            } catch (RuntimeException | AssertionError failure) {
                if (RelayError.from(failure).kind() != ErrorKind.INTERNAL) {
                    throw failure;
                }
                // The client's sessions are idle and sound, so it need not lose them.
                LOG.error("a query that spans servers failed", failure);
                throw new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "the planner failed on this query",
                        "the relay's log has the cause",
                        "Rewrite the query, and report this.");
            } finally {
                jobs.remove(job);
            }
        }));
        return job;
    }

    /** Forgets the plans that it has made, as after DDL. */
    public void invalidate() {
        generation.incrementAndGet();
        plans.invalidateAll();
    }

    /** Refuses a reload that would change the engine, whose settings are locked. */
    public void requireSameLimits(InstanceConfig next) {
        if (!limitsOf(next).equals(engine.limits())) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "enginememory, spilllimit and spilldirectory can't change while \"" + next.id() + "\" runs",
                    "",
                    "Use \"relayctl restart\".");
        }
    }

    public PlannerStatus status() {
        return new PlannerStatus(
                true, jobs.size(), queries.sum(), planned.sum(), fetchedRows.sum(), engine.spilledBytes());
    }

    @Override
    public void close() {
        jobs.forEach(Job::abandon);
        workers.shutdown();
        engine.close();
    }

    private Engine.Limits limitsOf(InstanceConfig config) {
        Section section = config.section();
        String folder = section.get(SourceSettings.SPILL_DIRECTORY);
        return new Engine.Limits(
                section.get(SourceSettings.ENGINE_MEMORY),
                section.get(SourceSettings.SPILL_LIMIT),
                folder.isEmpty() ? usualFolder : Path.of(folder));
    }

    private Completion run(String sql, List<Value> values, Job job) {
        long start = System.nanoTime();
        queries.increment();
        ServerCatalog catalog = new ServerCatalog(job, sizes);
        Prepared prepared = prepare(
                new Key(sql, values.stream().map(Value::type).toList(), generation.get()), values, job, catalog);
        long ready = System.nanoTime();
        Execution execution = new Execution(prepared.plan(), job, engine, values, catalog::home);
        Table target = prepared.target();
        boolean isExplained = prepared.mode() != ParsedStatement.Mode.RUN;
        job.announce(isExplained ? Preparation.EXPLANATION : target == null ? prepared.columns() : null);
        long rows = 0;
        if (prepared.mode() != ParsedStatement.Mode.EXPLAIN) {
            rows = target != null
                    ? new Insertion(job, target).run(execution)
                    : execution.run(isExplained ? dropped -> {} : job::send, false);
            fetchedRows.add(execution.fetchedRows());
        }
        if (!isExplained) {
            return new Completion(target == null ? "SELECT" : "INSERT", rows);
        }
        List<String> lines = execution.explain();
        if (target != null) {
            lines.add("Insert on "
                    + job.servers().sources().get(target.site().source()).name() + ": " + target.sql());
        }
        if (prepared.mode() == ParsedStatement.Mode.ANALYZE) {
            lines.add(String.format(Locale.ROOT, "Planning Time: %.3f ms", (ready - start) / 1e6));
            lines.add(String.format(Locale.ROOT, "Execution Time: %.3f ms", (System.nanoTime() - ready) / 1e6));
        }
        job.send(lines.stream().<Row>map(ArrayRow::ofTexts).toList());
        return new Completion("EXPLAIN", -1);
    }

    private Prepared prepare(Key key, List<Value> values, Job job, ServerCatalog catalog) {
        Prepared kept = plans.getIfPresent(key);
        if (kept != null && kept.holdsFor(values, catalog)) {
            return kept;
        }
        planned.increment();
        Preparation preparation = new Preparation(key.sql(), key.types(), values, job, catalog);
        Prepared prepared = preparation.prepared();
        if (preparation.isReusable()) {
            plans.put(key, prepared);
        }
        return prepared;
    }
}
