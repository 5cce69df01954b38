package sqlrelay.federation.run;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.value.Type;

/**
 * The table function through which fetched rows enter the engine's tables. The driver's appender would plan and commit a
 * statement for every 2,048 rows, which costs more than all the rest of a fetch.
 */
final class Intake implements DuckDBTableFunction<Loader, Loader, Loader> {
    private static final String NAME = "relay_rows";
    private static final int BYTES_AT_ONCE = 1 << 20;

    private final Map<Long, Loader> loaders = new ConcurrentHashMap<>();
    private final AtomicLong lastLoader = new AtomicLong();

    void register(Connection connection) throws SQLException {
        DuckDBFunctions.tableFunction()
                .withName(NAME)
                .withParameter(DuckDBColumnType.BIGINT)
                .withFunction(this)
                .register(connection);
    }

    /** Stores all the batches that the source gives. */
    void load(Statement statement, String table, Loader loader, Consumer<Consumer<Batch>> source) {
        long number = lastLoader.incrementAndGet();
        String sql = "INSERT INTO " + table + " SELECT * FROM " + NAME + "(" + number + ")";
        loaders.put(number, loader);
        try {
            source.accept(batch -> {
                loader.add(batch);
                if (loader.waitingBytes() >= BYTES_AT_ONCE) {
                    store(statement, sql, loader);
                }
            });
            if (loader.waitingBytes() > 0) {
                store(statement, sql, loader);
            }
        } finally {
            loaders.remove(number);
        }
    }

    @Override
    public Loader bind(DuckDBTableFunctionBindInfo info) throws SQLException {
        Loader loader = requireNonNull(loaders.get(info.getParameter(0).getLong()));
        List<Type> types = loader.types();
        for (int at = 0; at < types.size(); at++) {
            try (DuckDBLogicalType type = logical(types.get(at))) {
                info.addResultColumn("c" + at, type);
            }
        }
        return loader;
    }

    @Override
    public Loader init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(1);
        return info.getBindData();
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) {
        return info.<Loader>getBindData().fill(chunk);
    }

    private static void store(Statement statement, String sql, Loader loader) {
        try {
            statement.execute(sql);
        } catch (SQLException failure) {
            throw loader.failure().orElseGet(() -> EngineErrors.of(failure));
        }
    }

    private static DuckDBLogicalType logical(Type type) throws SQLException {
        if (type.isFixed()) {
            return DuckDBLogicalType.decimal(Dialect.engineDigits(type), type.scale());
        }
        return DuckDBLogicalType.of(
                switch (type.kind()) {
                    case BOOL -> DuckDBColumnType.BOOLEAN;
                    case INT2 -> DuckDBColumnType.SMALLINT;
                    case INT4 -> DuckDBColumnType.INTEGER;
                    case INT8 -> DuckDBColumnType.BIGINT;
                    case TIMESTAMP -> DuckDBColumnType.TIMESTAMP;
                    case FLOAT4 -> DuckDBColumnType.FLOAT;
                    case FLOAT8 -> DuckDBColumnType.DOUBLE;
                    case DATE -> DuckDBColumnType.DATE;
                    default -> DuckDBColumnType.VARCHAR;
                });
    }
}
