package sqlrelay.daemons.cancel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import sqlrelay.core.Scram;

/**
 * A request, made on another connection, to stop a client's statement or the client itself.
 *
 * @param proof a digest of what entitles the asker
 */
public record Interruption(int clientId, long proof, boolean disconnects) {
    /** PostgreSQL's way: whoever knows the secret that the client was told. */
    public static long proofOfSecret(int secret) {
        return Integer.toUnsignedLong(secret);
    }

    /** MySQL's way: whoever has logged in as the same user. It never equals a secret's. */
    public static long proofOfLogin(String instance, String user) {
        byte[] digest = Scram.hmac(("instance " + instance).getBytes(UTF_8), user.getBytes(UTF_8));
        return ByteBuffer.wrap(digest).getLong() | Long.MIN_VALUE;
    }
}
