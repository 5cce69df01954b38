package sqlrelay.core;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.text.Normalizer;
import java.util.Arrays;

/**
 * The arithmetic of SCRAM-SHA-256 (RFC 5802, RFC 7677), for both sides. It needs {@link MessageDigest} alone, because
 * starting {@code javax.crypto} would take a short-lived command longer than the rest of its work.
 */
public final class Scram {
    private static final int BLOCK_BYTES = 64;

    private Scram() {}

    /** The slow step, PBKDF2. The password goes through SASLprep as it does in PostgreSQL. */
    public static byte[] saltedPassword(String password, byte[] salt, int iterations) {
        Hmac hmac = new Hmac(prepare(password).getBytes(UTF_8));
        byte[] block = Arrays.copyOf(salt, salt.length + 4);
        block[block.length - 1] = 1;
        block = hmac.of(block);
        byte[] result = block;
        for (int round = 1; round < iterations; round++) {
            block = hmac.of(block);
            result = xor(result, block);
        }
        return result;
    }

    public static byte[] clientKey(byte[] saltedPassword) {
        return hmac(saltedPassword, "Client Key".getBytes(US_ASCII));
    }

    public static byte[] serverKey(byte[] saltedPassword) {
        return hmac(saltedPassword, "Server Key".getBytes(US_ASCII));
    }

    public static byte[] storedKey(byte[] clientKey) {
        return sha256().digest(clientKey);
    }

    public static byte[] hmac(byte[] key, byte[] message) {
        return new Hmac(key).of(message);
    }

    /** Of two arrays of one length. */
    public static byte[] xor(byte[] left, byte[] right) {
        byte[] result = new byte[left.length];
        for (int index = 0; index < result.length; index++) {
            result[index] = (byte) (left[index] ^ right[index]);
        }
        return result;
    }

    /** The mapping and normalisation of RFC 4013. A password with a prohibited character is used as it is. */
    private static String prepare(String password) {
        if (password.getBytes(UTF_8).length == password.length()) {
            return password;
        }
        String mapped = password.replaceAll("[\\u00a0\\u1680\\u2000-\\u200b\\u202f\\u205f\\u3000]", " ")
                .replaceAll("[\\u00ad\\u034f\\u1806\\u180b-\\u180d\\u200c\\u200d\\u2060\\ufe00-\\ufe0f\\ufeff]", "");
        boolean prohibited = mapped.isEmpty() || mapped.matches("(?s).*[\\p{C}\\p{Zl}\\p{Zp}\\x{1f000}-\\x{1ffff}].*");
        return prohibited ? password : Normalizer.normalize(mapped, Normalizer.Form.NFKC);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Hashes the key's two pads once, which halves the work of every later use. */
    private static final class Hmac {
        private final MessageDigest inner = sha256();
        private final MessageDigest outer = sha256();

        Hmac(byte[] key) {
            byte[] block = Arrays.copyOf(key.length > BLOCK_BYTES ? inner.digest(key) : key, BLOCK_BYTES);
            inner.update(padded(block, 0x36));
            outer.update(padded(block, 0x5c));
        }

        byte[] of(byte[] message) {
            try {
                return ((MessageDigest) outer.clone()).digest(((MessageDigest) inner.clone()).digest(message));
            } catch (CloneNotSupportedException impossible) {
                throw new IllegalStateException(impossible);
            }
        }

        private static byte[] padded(byte[] block, int pad) {
            byte[] pads = new byte[BLOCK_BYTES];
            Arrays.fill(pads, (byte) pad);
            return xor(block, pads);
        }
    }
}
