package sqlrelay.daemons.auth;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import javax.crypto.Cipher;
import sqlrelay.daemons.mywire.MyPasswords;

/**
 * The RSA key under which a MySQL client without TLS sends its password. It is made on first use and lasts as long as
 * the process. The work runs off the event loops.
 */
public final class PasswordKey {
    public static final int ENCRYPTED_BYTES = 256;

    private static final int PEM_LINE = 64;
    private static final CompletableFuture<KeyPair> PAIR =
            CompletableFuture.supplyAsync(PasswordKey::generate, Account.HASHERS);

    private PasswordKey() {}

    public static CompletableFuture<String> publicPem() {
        return PAIR.thenApply(pair -> "-----BEGIN PUBLIC KEY-----\n"
                + Base64.getMimeEncoder(PEM_LINE, new byte[] {'\n'})
                        .encodeToString(pair.getPublic().getEncoded())
                + "\n-----END PUBLIC KEY-----\n");
    }

    /** What can't be decrypted gives noise, so that it fails as any wrong password does. */
    public static CompletableFuture<byte[]> decrypt(byte[] encrypted) {
        return PAIR.thenApplyAsync(
                pair -> {
                    try {
                        Cipher cipher = Cipher.getInstance(MyPasswords.RSA_CIPHER);
                        cipher.init(Cipher.DECRYPT_MODE, pair.getPrivate());
                        return cipher.doFinal(encrypted);
                    } catch (GeneralSecurityException damaged) {
                        return MyPasswords.hash("SHA-256", encrypted);
                    }
                },
                Account.HASHERS);
    }

    private static KeyPair generate() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(ENCRYPTED_BYTES * Byte.SIZE);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
