package sqlrelay.daemons.backend.mysql.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.mywire.MyPasswords;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.pool.Credentials;

/** Proves one connection's password to its server, at login and again at each COM_CHANGE_USER. */
final class Authentication {
    /** How far the socket can be trusted with the password itself. */
    enum Privacy {
        /** TLS or a Unix socket. */
        PRIVATE,
        /** Nobody can stand between and offer a key of their own. */
        LOOPBACK,
        OPEN
    }

    private final String user;
    private final byte[] password;
    private final Privacy privacy;
    private String plugin;
    private byte[] nonce;
    private boolean awaitingKey;

    Authentication(Credentials credentials, Privacy privacy, String plugin, byte[] nonce) {
        this.user = Utf8View.of(credentials.user());
        this.password = credentials.password().getBytes(UTF_8);
        this.privacy = privacy;
        this.plugin = plugin.equals(MyPasswords.CACHING_SHA2) ? plugin : MyPasswords.NATIVE;
        this.nonce = nonce;
    }

    /** Writes the user's name and first proof. */
    void writeUser(ByteBuf out) {
        byte[] proof = proof();
        MyWriter.terminated(out, user).writeByte(proof.length).writeBytes(proof);
    }

    void writePlugin(ByteBuf out) {
        MyWriter.terminated(out, plugin);
    }

    /** The payload that answers a packet which is neither OK nor ERR, or null if it needs none. */
    byte @Nullable [] answer(MyReader challenge) {
        int kind = challenge.int1();
        if (kind == MyProtocol.AUTH_SWITCH) {
            String asked = challenge.terminated();
            if (!asked.equals(MyPasswords.NATIVE) && !asked.equals(MyPasswords.CACHING_SHA2)) {
                throw refusal(
                        "the server asks for login method " + Utf8View.toText(asked),
                        "Give the user mysql_native_password or caching_sha2_password.");
            }
            plugin = asked;
            nonce = challenge.bytes(MyPasswords.NONCE_LENGTH);
            return proof();
        }
        if (kind != MyProtocol.AUTH_MORE_DATA || !plugin.equals(MyPasswords.CACHING_SHA2)) {
            throw MyReader.malformed();
        }
        if (awaitingKey) {
            awaitingKey = false;
            return encrypted(challenge.rest());
        }
        return challenge.int1() == MyPasswords.FAST_AUTH_SUCCESS ? null : beginFullLogin();
    }

    private byte[] beginFullLogin() {
        return switch (privacy) {
            case PRIVATE -> terminatedPassword();
            case LOOPBACK -> {
                awaitingKey = true;
                yield new byte[] {MyPasswords.REQUEST_PUBLIC_KEY};
            }
            case OPEN ->
                throw refusal(
                        "the server asks for the password itself, over a connection without TLS",
                        "Set sslmode in the connect string.");
        };
    }

    private byte[] encrypted(String pem) {
        try {
            byte[] key = Base64.getMimeDecoder().decode(pem.replaceAll("-----[A-Z ]+-----", ""));
            Cipher cipher = Cipher.getInstance(MyPasswords.RSA_CIPHER);
            cipher.init(Cipher.ENCRYPT_MODE, KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(key)));
            return cipher.doFinal(MyPasswords.mask(terminatedPassword(), nonce));
        } catch (GeneralSecurityException | IllegalArgumentException failure) {
            throw refusal("the server's public key can't be used", "Set sslmode in the connect string.");
        }
    }

    private byte[] terminatedPassword() {
        return Arrays.copyOf(password, password.length + 1);
    }

    private byte[] proof() {
        return plugin.equals(MyPasswords.NATIVE)
                ? MyPasswords.nativeProof(password, nonce)
                : MyPasswords.cachingSha2Proof(password, nonce);
    }

    private static RelayError refusal(String message, String hint) {
        return new RelayError(ErrorKind.LOGIN_REFUSED, message, "", hint);
    }
}
