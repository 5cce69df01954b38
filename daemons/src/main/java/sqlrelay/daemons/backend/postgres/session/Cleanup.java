package sqlrelay.daemons.backend.postgres.session;

import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Answer;
import sqlrelay.daemons.backend.postgres.connection.Mode;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pool.Lease;

/** Cleans a connection that its client no longer holds, and gives it back only if that worked. */
final class Cleanup implements PgConnection.Owner {
    private final Lease<PgConnection> lease;
    private final PgConnection connection;
    private boolean failed;

    private Cleanup(Lease<PgConnection> lease) {
        this.lease = lease;
        this.connection = lease.connection();
    }

    /** Rolls back, and with {@code discardAll} also returns the connection to how it began. */
    static void run(Lease<PgConnection> lease, boolean discardAll) {
        Cleanup cleanup = new Cleanup(lease);
        if (cleanup.connection.replies().status() != PgProtocol.IDLE) {
            cleanup.send("ROLLBACK");
        }
        if (discardAll) {
            cleanup.send("DISCARD ALL");
            cleanup.connection.setMode(Mode.DEFAULT);
            cleanup.connection.statements().forgetAll();
            cleanup.connection.sequences().values().clear();
        }
        cleanup.start();
    }

    static void unlisten(Lease<PgConnection> lease) {
        Cleanup cleanup = new Cleanup(lease);
        cleanup.send("UNLISTEN *");
        cleanup.start();
    }

    private void send(String sql) {
        connection.query(sql, new Answer(answer -> failed |= answer.error() != null));
    }

    private void start() {
        connection.own(this);
        connection.flush();
        onProgress();
    }

    @Override
    public void onProgress() {
        if (connection.replies().isEmpty()) {
            connection.disown();
            if (failed) {
                lease.discard();
            } else {
                lease.release();
            }
        }
    }

    @Override
    public void onLost(RelayError reason) {
        lease.discard();
    }
}
