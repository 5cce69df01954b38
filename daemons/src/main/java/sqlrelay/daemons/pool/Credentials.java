package sqlrelay.daemons.pool;

import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A database login. Clients with equal credentials share connections.
 *
 * @param scramKeys what stands in for the password, which is then empty, when a client has only proved that it knows it
 * @param probe 0, or a number that sets these credentials apart from all others
 * @param variant 0, or a back end's number for options that can only be chosen at login
 */
public record Credentials(
        String user, String password, @Nullable ScramKeys scramKeys, long probe, int variant) {
    private static final AtomicLong PROBES = new AtomicLong();
    private static final long CONNECT_STRINGS = -1;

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
        this(user, password, null, 0, 0);
    }

    public Credentials(String user, ScramKeys keys) {
        this(user, "", keys, 0, 0);
    }

    /** The same login in a form that no open connection matches, so that the database has to check it afresh. */
    public Credentials asProbe() {
        return new Credentials(user, password, scramKeys, PROBES.incrementAndGet(), variant);
    }

    /** This login, or the connect string's if it is null, for connections of another kind. */
    public static Credentials variantOf(@Nullable Credentials login, int variant) {
        return login == null
                ? new Credentials("", "", null, CONNECT_STRINGS, variant)
                : new Credentials(login.user, login.password, login.scramKeys, login.probe, variant);
    }

    public boolean isConnectStrings() {
        return probe == CONNECT_STRINGS;
    }

    @Override
    public String toString() {
        return user;
    }
}
