package sqlrelay.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;

/** The JDK's digests, without their checked exceptions: every JDK has these algorithms. */
final class Digests {
    private Digests() {}

    static byte[] digest(String algorithm, byte[] data) {
        try {
            return MessageDigest.getInstance(algorithm).digest(data);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static String hex(String algorithm, String text) {
        return HexFormat.of().formatHex(digest(algorithm, text.getBytes(UTF_8)));
    }

    /** Compares digests of the two, so that the time taken tells neither their length nor where they differ. */
    static boolean sameSecret(String one, String other) {
        return MessageDigest.isEqual(digest("SHA-256", one.getBytes(UTF_8)), digest("SHA-256", other.getBytes(UTF_8)));
    }
}
