package sqlrelay.daemons.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Base64;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import sqlrelay.config.ScramVerifier;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Built on the example of RFC 7677, section 3. */
class ScramExchangeTest {
    private static final ScramSecret SECRET =
            new ScramSecret(ScramVerifier.of("pencil", Base64.getDecoder().decode("W22ZaJ0SNY7soEsUEjb6gQ=="), 4096));
    private static final String SERVER_NONCE = "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    private static final String FIRST = "n,,n=user,r=rOprNGfwEbeRWgbNEkqO";
    private static final String FINAL =
            "c=biws,r=rOprNGfwEbeRWgbNEkqO" + SERVER_NONCE + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";

    @Test
    void theStandardsExampleSucceeds() {
        ScramExchange exchange = new ScramExchange(SECRET, FIRST, null, SERVER_NONCE);
        assertThat(exchange.verify(FINAL)).isNotNull();
        assertThat(exchange.serverFinal()).isEqualTo("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
    }

    @Test
    void aRemovedOrDifferentBindingIsNoticed() {
        byte[] binding = {1, 2, 3};
        assertThatThrownBy(() -> new ScramExchange(SECRET, "y,,n=,r=abc", binding, SERVER_NONCE))
                .isInstanceOf(RelayError.class);
        ScramExchange bound =
                new ScramExchange(SECRET, FIRST.replaceFirst("n", "p=tls-server-end-point"), binding, SERVER_NONCE);
        assertThatThrownBy(() -> bound.verify(FINAL)).hasMessageContaining("channel binding");
    }

    @Property(seed = "1", tries = 2000)
    void noDamagedExchangeSucceeds(@ForAll int place, @ForAll byte replacement, @ForAll boolean cut) {
        StringBuilder both = new StringBuilder(FIRST + FINAL);
        // The last two characters hold Base64's spare bits.
        int at = Math.floorMod(place, both.length() - 2);
        both.setCharAt(at, (char) ((both.charAt(at) ^ (replacement | 1)) & 0xff));
        try {
            ScramExchange exchange = new ScramExchange(
                    SECRET, both.substring(0, cut ? Math.min(at, FIRST.length()) : FIRST.length()), null, SERVER_NONCE);
            assertThat(exchange.verify(
                            both.substring(FIRST.length(), cut ? Math.max(at, FIRST.length()) : both.length())))
                    .isNull();
        } catch (RelayError refused) {
            assertThat(refused.kind()).isIn(ErrorKind.PROTOCOL_VIOLATION, ErrorKind.ACCESS_DENIED);
        }
    }
}
