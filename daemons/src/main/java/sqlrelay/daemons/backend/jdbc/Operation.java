package sqlrelay.daemons.backend.jdbc;

import java.sql.SQLException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.jdbc.engine.Engine;
import sqlrelay.daemons.backend.jdbc.engine.Results;

/** One piece of blocking work for a session, from its worker thread's side, and the means to interrupt it. */
final class Operation<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Operation.class);

    interface Work<T> {
        @Nullable
        T run(Results results) throws SQLException;
    }

    private final Work<T> work;
    private final Delivery delivery;
    private final BiConsumer<@Nullable T, @Nullable RelayError> onEnd;
    private @Nullable T value;
    private @Nullable RelayError failure;

    /** Guarded by this, and set only while the connection is this operation's. */
    private @Nullable Engine engine;

    Operation(Work<T> work, Delivery delivery, BiConsumer<@Nullable T, @Nullable RelayError> onEnd) {
        this.work = work;
        this.delivery = delivery;
        this.onEnd = onEnd;
    }

    Delivery delivery() {
        return delivery;
    }

    @Nullable
    RelayError failure() {
        return failure;
    }

    void fail(RelayError reason) {
        failure = reason;
    }

    void report() {
        onEnd.accept(value, failure);
    }

    /** Runs the work, once and never again, and settles the connection. */
    void perform(Tenancy tenancy) {
        Engine used = tenancy.engine();
        try {
            attempt(used);
            if (failure == null || tenancy.survived()) {
                tenancy.settle();
            } else {
                failure = lost(failure.getMessage());
            }
        } catch (SQLException e) {
            tenancy.abandon();
            failure = lost(used.translate(e).getMessage());
        } catch (RuntimeException | Error e) {
            // Nothing is known of the connection now, and the client must still get an answer.
            LOG.error("a JDBC driver or the relay failed", e);
            tenancy.abandon();
            failure = lost(e.toString());
        }
    }

    private void attempt(Engine used) {
        setEngine(used);
        try {
            value = work.run(delivery);
        } catch (SQLException e) {
            failure = used.translate(e);
        } catch (RelayError e) {
            failure = e;
        } finally {
            setEngine(null);
        }
        if (failure != null && delivery.cancellation() != null && used.wasEverCancelled()) {
            failure = delivery.cancellation();
        }
    }

    private synchronized void setEngine(@Nullable Engine engine) {
        this.engine = engine;
    }

    /** Blocks. The lock keeps the connection from going to another client meanwhile. */
    synchronized void interrupt() {
        try {
            if (engine != null) {
                engine.cancel();
            }
        } catch (SQLException e) {
            LOG.debug("a cancel failed: {}", e.toString());
        }
    }

    private static RelayError lost(String cause) {
        return new RelayError(
                ErrorKind.CONNECTION_LOST,
                "the connection to the database was lost",
                cause,
                "Connect again. An open transaction is rolled back; a statement outside one may have taken effect.");
    }
}
