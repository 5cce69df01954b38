package sqlrelay.core;

import static org.assertj.core.api.Assertions.assertThat;

import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class ScramTest {
    private static final byte[] SALT = {1, 2, 3};

    @Property(tries = 50, seed = "1")
    void derivesWhatTheJdkDerives(
            @ForAll @CharRange(from = ' ', to = '~') @StringLength(min = 1, max = 150) String password,
            @ForAll @Size(min = 1, max = 80) byte[] salt,
            @ForAll @IntRange(min = 1, max = 20) int iterations)
            throws Exception {
        byte[] expected = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, 256))
                .getEncoded();
        assertThat(Scram.saltedPassword(password, salt, iterations)).isEqualTo(expected);
    }

    @Test
    void preparesPasswordsAsRfc4013Shows() {
        assertThat(Scram.saltedPassword("I\u00adX", SALT, 1))
                .isEqualTo(Scram.saltedPassword("\u2168", SALT, 1))
                .isEqualTo(Scram.saltedPassword("IX", SALT, 1));
        assertThat(Scram.saltedPassword("\u2168\u0007", SALT, 1))
                .isNotEqualTo(Scram.saltedPassword("IX\u0007", SALT, 1));
    }
}
