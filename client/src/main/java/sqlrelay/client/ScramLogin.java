package sqlrelay.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Scram;

/** The client's side of one SCRAM-SHA-256 exchange. */
final class ScramLogin {
    /** Fewer would let an impostor make the password cheap to guess; more, keep the client busy for minutes. */
    private static final int MIN_ITERATIONS = 4096;

    private static final int MAX_ITERATIONS = 10_000_000;
    private static final int MAX_REMEMBERED = 256;
    private static final int NONCE_BYTES = 18;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** By password, salt and iterations: deriving them takes ten times as long as the rest of a short session. */
    private static final Map<List<String>, Keys> REMEMBERED = new ConcurrentHashMap<>();

    private final String bareFirstMessage;
    private final String nonce;
    private byte[] expectedSignature = {};

    private static final class Keys {
        final byte[] client;
        final byte[] stored;
        final byte[] server;

        Keys(byte[] saltedPassword) {
            client = Scram.clientKey(saltedPassword);
            stored = Scram.storedKey(client);
            server = Scram.serverKey(saltedPassword);
        }
    }

    ScramLogin() {
        this("", randomNonce());
    }

    ScramLogin(String user, String nonce) {
        this.nonce = nonce;
        this.bareFirstMessage = "n=" + user + ",r=" + nonce;
    }

    String firstMessage() {
        return "n,," + bareFirstMessage;
    }

    String finalMessage(String password, String challenge) {
        String[] parts = challenge.split(",", -1);
        if (parts.length < 3
                || !parts[0].startsWith("r=" + nonce)
                || !parts[1].startsWith("s=")
                || !parts[2].startsWith("i=")) {
            throw untrusted("its challenge is malformed");
        }
        Keys keys = keys(password, parts[1].substring(2), parts[2].substring(2));
        String withoutProof = "c=biws," + parts[0];
        byte[] transcript = (bareFirstMessage + "," + challenge + "," + withoutProof).getBytes(UTF_8);
        expectedSignature = ("v=" + encode(Scram.hmac(keys.server, transcript))).getBytes(UTF_8);
        return withoutProof + ",p=" + encode(Scram.xor(keys.client, Scram.hmac(keys.stored, transcript)));
    }

    void checkSignature(String signature) {
        if (!MessageDigest.isEqual(expectedSignature, signature.getBytes(UTF_8))) {
            throw untrusted("its signature is wrong");
        }
    }

    private static Keys keys(String password, String salt, String iterations) {
        List<String> name = List.of(password, salt, iterations);
        Keys keys = REMEMBERED.get(name);
        if (keys == null) {
            keys = derive(password, salt, iterations);
            if (REMEMBERED.size() >= MAX_REMEMBERED) {
                REMEMBERED.clear();
            }
            REMEMBERED.put(name, keys);
        }
        return keys;
    }

    private static Keys derive(String password, String salt, String iterations) {
        try {
            int count = Integer.parseInt(iterations);
            if (count < MIN_ITERATIONS || count > MAX_ITERATIONS) {
                throw untrusted(
                        "it asks for " + count + " iterations, not " + MIN_ITERATIONS + " to " + MAX_ITERATIONS);
            }
            return new Keys(Scram.saltedPassword(password, Base64.getDecoder().decode(salt), count));
        } catch (IllegalArgumentException malformed) {
            throw untrusted("its challenge is malformed");
        }
    }

    private static String randomNonce() {
        byte[] bytes = new byte[NONCE_BYTES];
        RANDOM.nextBytes(bytes);
        return encode(bytes);
    }

    private static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static RelayError untrusted(String why) {
        return new RelayError(
                ErrorKind.ACCESS_DENIED,
                "the server did not prove that it knows this user",
                why,
                "Check that the address is really the relay's.");
    }
}
