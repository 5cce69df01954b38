package sqlrelay.daemons.pgwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The arithmetic of PostgreSQL's MD5 login. */
public final class PgMd5 {
    private PgMd5() {}

    /** What a server stores, without its "md5" prefix. */
    public static String stored(String user, String password) {
        return hex(password, user.getBytes(UTF_8));
    }

    /** The answer to a challenge. */
    public static String response(String stored, byte[] salt) {
        return "md5" + hex(stored, salt);
    }

    private static String hex(String first, byte[] second) {
        try {
            MessageDigest digest = MessageDigest.getInstance("MD5");
            digest.update(first.getBytes(UTF_8));
            return HexFormat.of().formatHex(digest.digest(second));
        } catch (NoSuchAlgorithmException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
