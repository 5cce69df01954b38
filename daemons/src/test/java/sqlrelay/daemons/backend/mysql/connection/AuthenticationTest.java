package sqlrelay.daemons.backend.mysql.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import javax.crypto.Cipher;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.backend.mysql.connection.Authentication.Privacy;
import sqlrelay.daemons.mywire.MyPasswords;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.pool.Credentials;

/** MariaDB 10 has no caching_sha2_password, so its steps are played here. */
class AuthenticationTest {
    private static final byte[] NONCE = "01234567890123456789".getBytes(ISO_8859_1);
    private static final String FULL_LOGIN = "\1\4";

    @Test
    void passwordItselfGoesOnlyWhereNobodyCanListen() {
        assertThat(login(Privacy.PRIVATE).answer(packet(FULL_LOGIN))).asString().isEqualTo("secret\0");
        assertThatThrownBy(() -> login(Privacy.OPEN).answer(packet(FULL_LOGIN))).hasMessageContaining("without TLS");
        assertThatThrownBy(() -> login(Privacy.PRIVATE).answer(packet("\u00femysql_clear_password\0")))
                .hasMessageContaining("mysql_clear_password");
    }

    @Test
    void onLoopbackItIsEncryptedWithTheServersKey() throws GeneralSecurityException {
        KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        String pem = "-----BEGIN PUBLIC KEY-----\n%s\n-----END PUBLIC KEY-----\n"
                .formatted(
                        Base64.getMimeEncoder().encodeToString(keys.getPublic().getEncoded()));
        Authentication login = login(Privacy.LOOPBACK);
        assertThat(login.answer(packet(FULL_LOGIN))).containsExactly(MyPasswords.REQUEST_PUBLIC_KEY);
        Cipher cipher = Cipher.getInstance(MyPasswords.RSA_CIPHER);
        cipher.init(Cipher.DECRYPT_MODE, keys.getPrivate());
        assertThat(MyPasswords.mask(cipher.doFinal(login.answer(packet("\1" + pem))), NONCE))
                .asString()
                .isEqualTo("secret\0");
    }

    private static Authentication login(Privacy privacy) {
        return new Authentication(new Credentials("app", "secret"), privacy, MyPasswords.CACHING_SHA2, NONCE);
    }

    private static MyReader packet(String raw) {
        return new MyReader(Unpooled.copiedBuffer(raw, ISO_8859_1));
    }
}
