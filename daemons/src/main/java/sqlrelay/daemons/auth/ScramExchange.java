package sqlrelay.daemons.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Scram;

/** The server's side of one SCRAM-SHA-256 exchange (RFC 5802). Each char of a message stands for one byte. */
final class ScramExchange {
    private static final String BOUND_HEADER = "p=tls-server-end-point,,";

    private final ScramSecret secret;
    private final byte[] expectedBinding;
    private final String clientFirstBare;
    private final String nonce;
    private final String serverFirst;
    private byte[] transcript = {};

    /** Reads the client's first message. {@code channelBinding} is null unless the client was offered binding. */
    ScramExchange(ScramSecret secret, String clientFirst, byte @Nullable [] channelBinding, String serverNonce) {
        this.secret = secret;
        String header;
        if (channelBinding != null && clientFirst.startsWith(BOUND_HEADER)) {
            header = BOUND_HEADER;
            expectedBinding = Arrays.copyOf(header.getBytes(ISO_8859_1), header.length() + channelBinding.length);
            System.arraycopy(channelBinding, 0, expectedBinding, header.length(), channelBinding.length);
        } else if (clientFirst.startsWith("n,,") || (channelBinding == null && clientFirst.startsWith("y,,"))) {
            // "y" where binding was offered would mean that someone removed the offer on its way.
            header = clientFirst.substring(0, 3);
            expectedBinding = header.getBytes(ISO_8859_1);
        } else {
            throw malformed("its channel binding or authorization identity is not supported here");
        }
        clientFirstBare = clientFirst.substring(header.length());
        String[] attributes = clientFirstBare.split(",", 3);
        value(attributes, 0, "n=");
        String clientNonce = value(attributes, 1, "r=");
        if (clientNonce.isEmpty() || clientNonce.chars().anyMatch(c -> c < '!' || c > '~')) {
            throw malformed("the nonce is not printable");
        }
        nonce = clientNonce + serverNonce;
        serverFirst = "r=" + nonce + ",s=" + secret.verifier.salt() + ",i=" + secret.verifier.iterations();
    }

    String serverFirst() {
        return serverFirst;
    }

    /** Reads the client's final message, and gives the client key that it proved, or null if the proof is wrong. */
    byte @Nullable [] verify(String clientFinal) {
        int proofAt = clientFinal.lastIndexOf(",p=");
        if (proofAt < 0) {
            throw malformed("the proof is missing");
        }
        String withoutProof = clientFinal.substring(0, proofAt);
        String[] attributes = withoutProof.split(",", 3);
        if (!MessageDigest.isEqual(decode(value(attributes, 0, "c=")), expectedBinding)) {
            throw new RelayError(ErrorKind.ACCESS_DENIED, "SCRAM channel binding check failed");
        }
        byte[] proof = decode(clientFinal.substring(proofAt + 3));
        if (!value(attributes, 1, "r=").equals(nonce) || proof.length != secret.storedKey.length) {
            throw malformed("the nonce or the length of the proof is wrong");
        }
        transcript = (clientFirstBare + ',' + serverFirst + ',' + withoutProof).getBytes(ISO_8859_1);
        byte[] clientKey = Scram.xor(proof, Scram.hmac(secret.storedKey, transcript));
        return MessageDigest.isEqual(Scram.storedKey(clientKey), secret.storedKey) ? clientKey : null;
    }

    String serverFinal() {
        return "v=" + encode(Scram.hmac(secret.serverKey, transcript));
    }

    static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static byte[] decode(String base64) {
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException notBase64) {
            throw malformed("a value is not base64");
        }
    }

    private static String value(String[] attributes, int index, String prefix) {
        if (index >= attributes.length || !attributes[index].startsWith(prefix)) {
            throw malformed("attribute \"" + prefix.charAt(0) + "\" is missing");
        }
        return attributes[index].substring(prefix.length());
    }

    private static RelayError malformed(String why) {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, "malformed SCRAM message", why, "");
    }
}
