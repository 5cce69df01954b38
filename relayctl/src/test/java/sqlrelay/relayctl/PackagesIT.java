package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresServer;

/** The tarball and the .deb, unpacked outside the checkout. */
class PackagesIT {
    @TempDir
    Path folder;

    @Test
    void theTarballRunsTheDemo() throws IOException {
        Command.of("tar", "-xf", built(".tar.gz"), "-C", folder, "--strip-components=1")
                .output();
        Installation installed = new Installation(folder.resolve("bin"), folder);

        Command.Result demo = installed
                .command("relayctl demo")
                .input("select name || '!' from planets where id = 4;")
                .run();
        assertThat(demo.stderr()).isEmpty();
        assertThat(demo.stdout()).contains("Jupiter", "psql postgresql://demo:", "sqlrsh 127.0.0.1", "Mars!");
        assertThat(demo.exitCode()).isZero();

        // The shell makes the accented letter, since this JVM's own locale may not be able to pass it on.
        String script = "$0 demo --command \"$(printf 'select * from com\\303\\250tes')\"";
        Command.Result failed = Command.of("sh", "-c", script, installed.bin().resolve("relayctl"))
                .env("LC_ALL", "C")
                .run();
        assertThat(failed.stderr()).contains("comètes");
        assertThat(failed.exitCode()).isNotZero();
    }

    @Test
    void theDebRunsARealInstance() throws IOException {
        Command.of(Command.require("dpkg-deb"), "-x", built(".deb"), folder).output();
        assertThat(folder.resolve("usr/lib/systemd/system/sqlrelay@.service")).exists();
        assertThat(folder.resolve("usr/share/man/man5/sqlrelay.conf.5")).exists();
        assertThat(folder.resolve("usr/share/bash-completion/completions/sqlr-start"))
                .exists();
        int port = Ports.free();
        try (Installation installed = new Installation(folder.resolve("usr/bin"), folder)) {
            installed
                    .command("relayctl init sqlite:a.db -c a.conf --sqlrclient-port 0 --port", port)
                    .output();
            installed.command("sqlr-start -config a.conf").output();
            String password =
                    Files.readString(folder.resolve("a.conf.password")).strip();
            assertThat(Command.of(PostgresServer.binary("psql"), "-XAtc", "select 6 * 7")
                            .env("PGPASSWORD", password)
                            .env("PGHOST", "127.0.0.1")
                            .env("PGPORT", Integer.toString(port))
                            .env("PGUSER", "app")
                            .env("PGDATABASE", "main")
                            .output())
                    .isEqualTo("42\n");
        }
        assertThat(Ports.isListening(port)).isFalse();
    }

    private static Path built(String suffix) throws IOException {
        try (Stream<Path> files = Files.list(Installation.CHECKOUT.resolve("relayctl/target"))) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow();
        }
    }
}
