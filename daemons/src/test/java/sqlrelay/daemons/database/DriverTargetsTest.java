package sqlrelay.daemons.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;

class DriverTargetsTest {
    private static DriverTarget target(Database database, Dbase dbase, String connectString) {
        return DriverTargets.of(database, dbase, ConnectString.parse(connectString));
    }

    @Test
    void theOriginalsKeysBecomeUrls() {
        assertThat(target(Database.ORACLE, Dbase.ORACLE, "oracle_sid=ORCL;host=db")
                        .url())
                .isEqualTo("jdbc:oracle:thin:@db:1521:ORCL");
        assertThat(target(Database.DB2, Dbase.DB2, "db=sales;host=::1").url())
                .isEqualTo("jdbc:db2://[::1]:50000/sales");
        assertThat(target(Database.INFORMIX, Dbase.INFORMIX, "db=sales;servername=ol;port=1526")
                        .url())
                .isEqualTo("jdbc:informix-sqli://localhost:1526/sales:INFORMIXSERVER=ol");
        assertThat(target(Database.FIREBIRD, Dbase.FIREBIRD, "db=db:/data/a.fdb")
                        .url())
                .isEqualTo("jdbc:firebird:db:/data/a.fdb");
    }

    @Test
    void aServersNameIsLookedUpInEitherKindOfFile(@TempDir Path folder) throws IOException {
        Files.writeString(
                folder.resolve("freetds.conf"),
                "\uFEFF[global]\r\n port = 1500\r\n[Sales] ; main\r\n host = ms\r\n encryption = require\r\n");
        Files.writeString(
                folder.resolve("interfaces"),
                "OTHER\n\tquery tcp ether no 1\n\nASE\n\tmaster tcp ether no 2\n\tquery tcp ether syb 5001 ssl\n");

        assertThat(target(Database.SQL_SERVER, Dbase.FREETDS, "server=sales;sybase=" + folder)
                        .url())
                .isEqualTo("jdbc:sqlserver://ms:1500");
        DriverTarget sybase = target(Database.SYBASE, Dbase.SAP, "server=ASE;sybase=" + folder);
        assertThat(sybase.url()).isEqualTo("jdbc:jtds:sybase://syb:5001");
        assertThat(sybase.properties()).containsEntry("ssl", "require");
        assertThatThrownBy(() -> target(Database.SYBASE, Dbase.SAP, "server=gone;sybase=" + folder))
                .hasMessageContaining("has the server gone");
    }

    @Test
    void securityIsHonouredOrRefused() {
        assertThat(target(Database.FIREBIRD, Dbase.FIREBIRD, "db=a;sslmode=require")
                        .properties())
                .containsEntry("wireCrypt", "required");
        for (String keys : List.of(
                "sslmode=prefer",
                "sslmode=require;sslcrl=/crl",
                "sslcert=/me.pem",
                "tlsversion=TLSv1.3",
                "useSSL=true")) {
            assertThatThrownBy(() -> target(Database.FIREBIRD, Dbase.FIREBIRD, "db=a;" + keys))
                    .as(keys)
                    .hasMessageContaining("cannot be honoured");
        }
        assertThatThrownBy(() -> target(Database.ORACLE, Dbase.ORACLE, "oracle_sid=a;sslmode=require"))
                .hasMessageContaining("cannot be honoured");
        assertThatThrownBy(() -> target(Database.OTHER, Dbase.JDBC, "url=jdbc:x:y;sslmode=require"))
                .hasMessageContaining("cannot be honoured");
    }

    @Property(tries = 300, seed = "1")
    void anyServerFileIsReadWithoutFailing(@ForAll("lines") List<String> lines) {
        assertThat(TdsServer.fromFreeTdsConf(lines, "absent", "1").or(() -> TdsServer.fromInterfaces(lines, "absent")))
                .isEmpty();
        TdsServer.fromInterfaces(lines, "s")
                .ifPresent(server -> assertThat(server.host()).isNotBlank());
    }

    @Provide
    Arbitrary<List<String>> lines() {
        return Arbitraries.of("s", " ", "\t", "[", "]", "=", "#", ";", "query ", "tcp ", "host", "ssl")
                .list()
                .ofMaxSize(8)
                .map(pieces -> String.join("", pieces))
                .list();
    }
}
