package sqlrelay.federation.run;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.federation.value.Floats;
import sqlrelay.federation.write.EngineTarget;

/** An instance's embedded DuckDB, which finishes its queries within one limit on memory. It opens on first use. */
public final class Engine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    /** Sizes are in megabytes; a spill limit of 0 leaves it to the free space. */
    public record Limits(int memory, int spill, Path folder) {}

    private final Limits limits;
    private final SpillFolder spill;
    private final Map<Long, Callouts> runs = new ConcurrentHashMap<>();
    private final Intake intake = new Intake();
    private final AtomicLong lastRun = new AtomicLong();
    private @Nullable DuckDBConnection root;
    private boolean isClosed;

    public Engine(Limits limits) {
        this.limits = limits;
        this.spill = new SpillFolder(limits.folder(), limits.spill());
    }

    public Limits limits() {
        return limits;
    }

    SpillFolder spill() {
        return spill;
    }

    Intake intake() {
        return intake;
    }

    synchronized DuckDBConnection connect() throws SQLException {
        if (isClosed) {
            throw new RelayError(ErrorKind.SHUTTING_DOWN, "the instance is stopping");
        }
        if (root == null) {
            root = open();
        }
        return root.duplicate();
    }

    /** Returns the number by which the run's SQL reaches its callouts, and names its tables. */
    long begin(Callouts callouts) {
        long run = lastRun.incrementAndGet();
        runs.put(run, callouts);
        return run;
    }

    void end(long run) {
        runs.remove(run);
        spill.removeMarks();
    }

    /** The size of the spill files. */
    public long spilledBytes() {
        return spill.bytes();
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        try {
            if (root != null) {
                root.close();
            }
        } catch (SQLException failure) {
            LOG.warn("the query engine did not close cleanly: {}", failure.getMessage());
        }
        spill.remove();
    }

    private DuckDBConnection open() throws SQLException {
        Properties properties = new Properties();
        properties.put(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        properties.put("autoinstall_known_extensions", "false");
        properties.put("autoload_known_extensions", "false");
        properties.put("allow_community_extensions", "false");
        properties.put("memory_limit", limits.memory() + "MiB");
        properties.put("temp_directory", spill.path().toString());
        // Each thread needs some memory of its own that it can't spill.
        properties.put(
                "threads",
                Integer.toString(
                        Math.max(1, Math.min(Runtime.getRuntime().availableProcessors(), limits.memory() / 128))));
        if (limits.spill() > 0) {
            properties.put("max_temp_directory_size", limits.spill() + "MiB");
        }
        DuckDBConnection connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
        intake.register(connection);
        callout(EngineTarget.CALLOUT).register(connection);
        callout(EngineTarget.VOLATILE_CALLOUT).withVolatile().register(connection);
        DuckDBFunctions.scalarFunction()
                .withName(EngineTarget.FLOAT_ARITHMETIC)
                .withParameters(
                        DuckDBColumnType.INTEGER,
                        DuckDBColumnType.DOUBLE,
                        DuckDBColumnType.DOUBLE,
                        DuckDBColumnType.BOOLEAN)
                .withReturnType(DuckDBColumnType.DOUBLE)
                .withVectorizedFunction(Engine::floatArithmetic)
                .register(connection);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET enable_external_access = false; SET lock_configuration = true");
        }
        return connection;
    }

    private DuckDBScalarFunctionBuilder callout(String name) throws SQLException {
        return DuckDBFunctions.scalarFunction()
                .withName(name)
                .withParameters(DuckDBColumnType.BIGINT, DuckDBColumnType.INTEGER)
                .withVarArgs(DuckDBLogicalType.of(DuckDBColumnType.VARCHAR))
                .withReturnType(DuckDBColumnType.VARCHAR)
                .withVectorizedFunction((in, out) -> {
                    if (in.rowCount() > 0) {
                        requireNonNull(runs.get(in.vector(0).getLong(0))).answer(in, out);
                    }
                });
    }

    private static void floatArithmetic(DuckDBDataChunkReader in, DuckDBWritableVector out) {
        DuckDBReadableVector left = in.vector(1);
        DuckDBReadableVector right = in.vector(2);
        for (long row = 0; row < in.rowCount(); row++) {
            if (left.isNull(row) || right.isNull(row)) {
                out.setNull(row);
            } else {
                out.setDouble(
                        row,
                        Floats.compute(
                                in.vector(0).getInt(row),
                                left.getDouble(row),
                                right.getDouble(row),
                                in.vector(3).getBoolean(row)));
            }
        }
    }
}
