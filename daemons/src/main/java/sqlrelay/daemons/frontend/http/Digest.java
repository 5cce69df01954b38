package sqlrelay.daemons.frontend.http;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Digests that are kept and used for request after request. */
final class Digest {
    private Digest() {}

    static MessageDigest named(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
