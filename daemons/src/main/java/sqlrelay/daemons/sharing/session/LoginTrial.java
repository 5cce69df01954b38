package sqlrelay.daemons.sharing.session;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.NativeConnection;

/** Tries a login's settings on a connection, to learn whether the server takes them. */
final class LoginTrial<C extends NativeConnection> implements NativeConnection.Owner {
    private final Lease<C> lease;
    private final Consumer<C> onAccepted;
    private final Consumer<RelayError> onRefused;
    private @Nullable RelayError refusal;

    /** The connection may be looked at, but not used, by {@code onAccepted}. */
    LoginTrial(Lease<C> lease, Consumer<C> onAccepted, Consumer<RelayError> onRefused) {
        this.lease = lease;
        this.onAccepted = onAccepted;
        this.onRefused = onRefused;
    }

    void run(Mode mode) {
        lease.connection().own(this);
        lease.connection().switchTo(mode, failure -> refusal = failure);
        lease.connection().flush();
    }

    @Override
    public void onProgress() {
        C connection = lease.connection();
        if (connection.isExpectingAnswers()) {
            return;
        }
        connection.disown();
        try {
            if (refusal == null) {
                onAccepted.accept(connection);
            } else {
                onRefused.accept(refusal);
            }
        } finally {
            lease.release();
        }
    }

    @Override
    public void onLost(RelayError reason) {
        lease.discard();
        onRefused.accept(reason);
    }
}
