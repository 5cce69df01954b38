package sqlrelay.daemons.cancel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Scram;

/** What one relay sends another, as docs/scaling.md lays it out. The challenge keeps it from being replayed. */
final class PeerMessage {
    static final int CHALLENGE_BYTES = 16;
    static final int BYTES = 46;
    static final byte NOT_FOUND = 0;
    static final byte DONE = 1;
    static final byte REFUSED = 2;

    private static final byte VERSION = 1;
    private static final int SIGNED_BYTES = 14;

    private PeerMessage() {}

    static byte[] write(Interruption request, String secret, byte[] challenge) {
        byte[] signed = ByteBuffer.allocate(SIGNED_BYTES + CHALLENGE_BYTES)
                .put(VERSION)
                .put((byte) (request.disconnects() ? 1 : 0))
                .putInt(request.clientId())
                .putLong(request.proof())
                .put(challenge)
                .array();
        return ByteBuffer.wrap(Arrays.copyOf(signed, BYTES))
                .put(SIGNED_BYTES, Scram.hmac(secret.getBytes(UTF_8), signed))
                .array();
    }

    /** Null unless it was written with this secret, for this challenge. */
    static @Nullable Interruption read(byte[] message, String secret, byte[] challenge) {
        ByteBuffer fields = ByteBuffer.wrap(message);
        Interruption request = new Interruption(fields.getInt(2), fields.getLong(6), fields.get(1) == 1);
        return MessageDigest.isEqual(message, write(request, secret, challenge)) ? request : null;
    }
}
