package sqlrelay.relayctl.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.NotEmpty;
import org.junit.jupiter.api.Test;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;
import sqlrelay.core.RelayError;

class ForeignInputTest {
    @Test
    void readsTheUrlsThatPeopleWrite() {
        assertThat(DatabaseUrl.parse("postgres://u:p@s+s@my_host:5/d%20b?sslmode=require")
                        .keys()
                        .asMap())
                .isEqualTo(Map.of(
                        "host",
                        "my_host",
                        "port",
                        "5",
                        "db",
                        "d b",
                        "user",
                        "u",
                        "password",
                        "p@s+s",
                        "sslmode",
                        "require"));
        assertThat(DatabaseUrl.parse("jdbc:postgresql://[::1]/d?user=u").keys().render())
                .isEqualTo("host=::1;db=d;user=u");
        assertThat(DatabaseUrl.parse("sqlite:///var/a.db").keys().render()).isEqualTo("db=/var/a.db");
        assertThat(DatabaseUrl.parse("MariaDB://h/d").dbase()).isEqualTo(Dbase.MYSQL);
        assertThat(DatabaseUrl.parse("jdbc:h2:mem:a;MODE=x").keys().get("url")).hasValue("jdbc:h2:mem:a;MODE=x");
        assertThatThrownBy(() -> DatabaseUrl.parse("postgresql://u:se/cret@h/d"))
                .isInstanceOfSatisfying(
                        RelayError.class, error -> assertThat(error.fullText()).doesNotContain("cret"));
    }

    @Property(tries = 200, seed = "5")
    void anyEncodedPasswordArrivesWhole(@ForAll @NotEmpty String password) {
        String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");
        String rendered =
                DatabaseUrl.parse("postgresql://u:" + encoded + "@h/d").keys().render();
        assertThat(ConnectString.parse(rendered).get("password")).hasValue(password);
    }

    @Property(tries = 2000, seed = "6")
    void anyUrlIsReadOrRefused(@ForAll("urls") String url) {
        assertReadOrRefused(catchThrowable(() -> DatabaseUrl.parse(url)));
    }

    @Property(tries = 1000, seed = "7")
    void anyFileIsConvertedOrRefused(@ForAll("files") String text) throws IOException {
        Path file = Files.writeString(Files.createTempFile("pooler", ".conf"), text);
        try {
            assertReadOrRefused(
                    catchThrowable(() -> Conversion.of(file, "db").draft().toXml()));
        } finally {
            Files.delete(file);
        }
    }

    @Provide
    Arbitrary<String> urls() {
        return joined(
                "postgresql://", "sqlite:", "jdbc:", "u", ":", "@", "/", "?", "&", "=", "%", "%2", "[", "]", "\0");
    }

    @Provide
    Arbitrary<String> files() {
        return joined(
                "[databases]\na = ",
                "\n[pgbouncer]\n",
                "\nbackend_hostname0 = ",
                "host=h ",
                "user=",
                "pool_size=",
                "\nport = ",
                "\nclient_idle_limit = ",
                "\nauth_file = ",
                "'",
                "''",
                "\"",
                "\\",
                "9",
                "1min",
                "#",
                "\1",
                "\n",
                "*",
                "%include ");
    }

    private static Arbitrary<String> joined(String... parts) {
        return Arbitraries.of(parts).list().ofMaxSize(7).map(list -> String.join("", list));
    }

    private static void assertReadOrRefused(Throwable failure) {
        if (failure != null) {
            assertThat(failure).isInstanceOf(RelayError.class);
        }
    }
}
