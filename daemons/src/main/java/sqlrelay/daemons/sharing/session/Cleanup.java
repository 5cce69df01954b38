package sqlrelay.daemons.sharing.session;

import java.util.concurrent.Future;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.NativeConnection;

/** Cleans a connection that its client no longer holds, and gives it back only if that worked. */
public final class Cleanup implements NativeConnection.Owner {
    private final Lease<? extends NativeConnection> lease;
    private final NativeConnection connection;
    private final Future<?> limit;
    private Runnable onEnd = () -> {};
    private boolean failed;

    private Cleanup(Lease<? extends NativeConnection> lease) {
        this.lease = lease;
        this.connection = lease.connection();
        this.limit = connection.abortIfStuck();
    }

    /** Rolls back, and with {@code dirty} also returns the connection to how it began. */
    public static void reset(Lease<? extends NativeConnection> lease, boolean dirty, Runnable onEnd) {
        Cleanup cleanup = new Cleanup(lease);
        cleanup.onEnd = onEnd;
        if (cleanup.connection.isInTransaction()) {
            cleanup.connection.rollBack(failure -> cleanup.failed |= failure != null);
        }
        if (dirty) {
            cleanup.connection.reset(failure -> cleanup.failed |= failure != null);
        }
        cleanup.start();
    }

    public static void run(Lease<? extends NativeConnection> lease, String sql) {
        Cleanup cleanup = new Cleanup(lease);
        cleanup.send(sql);
        cleanup.start();
    }

    private void send(String sql) {
        connection.ask(sql, answer -> failed |= answer.error() != null);
    }

    private void start() {
        connection.own(this);
        connection.flush();
        onProgress();
    }

    @Override
    public void onProgress() {
        if (!connection.isExpectingAnswers()) {
            connection.disown();
            limit.cancel(false);
            onEnd.run();
            if (failed) {
                lease.discard();
            } else {
                lease.release();
            }
        }
    }

    @Override
    public void onLost(RelayError reason) {
        limit.cancel(false);
        onEnd.run();
        lease.discard();
    }
}
