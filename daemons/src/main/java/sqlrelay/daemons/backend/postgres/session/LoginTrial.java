package sqlrelay.daemons.backend.postgres.session;

import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Mode;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.pool.Lease;

/** Tries a login's settings on a connection, to learn whether the server takes them and what it then reports. */
final class LoginTrial implements PgConnection.Owner {
    private final Lease<PgConnection> lease;
    private final Consumer<Map<String, String>> onAccepted;
    private final Consumer<RelayError> onRefused;
    private @Nullable RelayError refusal;

    LoginTrial(Lease<PgConnection> lease, Consumer<Map<String, String>> onAccepted, Consumer<RelayError> onRefused) {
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
        PgConnection connection = lease.connection();
        if (connection.replies().isEmpty()) {
            Map<String, String> reported = connection.reported();
            connection.disown();
            lease.release();
            if (refusal == null) {
                onAccepted.accept(reported);
            } else {
                onRefused.accept(refusal);
            }
        }
    }

    @Override
    public void onLost(RelayError reason) {
        lease.discard();
        onRefused.accept(reason);
    }
}
