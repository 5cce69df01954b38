package sqlrelay.daemons.pool;

import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A database login. Clients with equal credentials share connections.
 *
 * @param scramKeys what stands in for the password, which is then empty, when a client has only proved that it knows it
 * @param probe 0, or a number that sets these credentials apart from all others
 */
public record Credentials(
        String user, String password, @Nullable ScramKeys scramKeys, long probe) {
    private static final AtomicLong PROBES = new AtomicLong();

    /** Enough to log in by SCRAM to a server that holds the same verifier. The keys are in Base64. */
    public record ScramKeys(String client, String server) {
        public byte[] clientKey() {
            return Base64.getDecoder().decode(client);
        }

        public byte[] serverKey() {
            return Base64.getDecoder().decode(server);
        }

        @Override
        public String toString() {
            return "SCRAM keys";
        }
    }

    public Credentials(String user, String password) {
        this(user, password, null, 0);
    }

    public Credentials(String user, ScramKeys keys) {
        this(user, "", keys, 0);
    }

    /** The same login in a form that no open connection matches, so that the database has to check it afresh. */
    public Credentials asProbe() {
        return new Credentials(user, password, scramKeys, PROBES.incrementAndGet());
    }

    @Override
    public String toString() {
        return user;
    }
}
