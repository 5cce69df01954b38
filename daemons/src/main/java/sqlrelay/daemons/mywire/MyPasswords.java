package sqlrelay.daemons.mywire;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** What a client sends to prove that it knows a password. An empty password's proof is empty. */
public final class MyPasswords {
    public static final String NATIVE = "mysql_native_password";
    public static final String CACHING_SHA2 = "caching_sha2_password";
    public static final int NONCE_LENGTH = 20;

    // What follows AUTH_MORE_DATA, or answers it, in caching_sha2_password.
    public static final int REQUEST_PUBLIC_KEY = 2;
    public static final int FAST_AUTH_SUCCESS = 3;
    public static final int PERFORM_FULL_AUTH = 4;

    /** How caching_sha2_password encrypts a masked password where there is no TLS. */
    public static final String RSA_CIPHER = "RSA/ECB/OAEPWithSHA-1AndMGF1Padding";

    private MyPasswords() {}

    public static byte[] nativeProof(byte[] password, byte[] nonce) {
        byte[] once = hash("SHA-1", password);
        return password.length == 0 ? password : mask(once, hash("SHA-1", nonce, hash("SHA-1", once)));
    }

    public static byte[] cachingSha2Proof(byte[] password, byte[] nonce) {
        byte[] once = hash("SHA-256", password);
        return password.length == 0 ? password : mask(once, hash("SHA-256", hash("SHA-256", once), nonce));
    }

    /** The bytes XORed with the key, repeated as often as needed. */
    public static byte[] mask(byte[] bytes, byte[] key) {
        byte[] masked = new byte[bytes.length];
        for (int index = 0; index < bytes.length; index++) {
            masked[index] = (byte) (bytes[index] ^ key[index % key.length]);
        }
        return masked;
    }

    public static byte[] hash(String algorithm, byte[]... parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            for (byte[] part : parts) {
                digest.update(part);
            }
            return digest.digest();
        } catch (NoSuchAlgorithmException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
