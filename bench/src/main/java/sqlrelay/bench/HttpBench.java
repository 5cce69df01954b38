package sqlrelay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PgBouncerServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Primary-key GETs under wrk against pgbench through PgBouncer, and the memory that a long scan takes. */
public final class HttpBench {
    private static final int WARM_UP_SECONDS = 12;
    private static final int ACCOUNTS = 1_000_000;
    private static final String ENDPOINTS = """
            <Location />
              SetHandler ndb-cluster
            </Location>
            <Location /account>
              SELECT abalance FROM pgbench_accounts WHERE PRIMARY KEY = $aid;
              PathInfo aid
            </Location>
            <Location /all>
              Table many scan
              Columns *
            </Location>
            """;

    /** Any account, as in pgbench's own script. */
    private static final String SCRIPT = """
            init = function()
              local whole = wrk.format("GET", "/account/@")
              local at = whole:find("@", 1, true)
              before, after = whole:sub(1, at - 1), whole:sub(at + 1)
            end
            request = function() return before .. math.random(%d) .. after end
            """.formatted(ACCOUNTS);

    private final PostgresDatabase database;
    private final Path folder;
    private final int port = Ports.free();
    private final String authorization;

    private HttpBench(PostgresDatabase database, Path folder) {
        this.database = database;
        this.folder = folder;
        this.authorization = "Basic "
                + Base64.getEncoder().encodeToString((database.user() + ":" + database.password()).getBytes(UTF_8));
    }

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory("sqlrelay-http-");
        Files.writeString(folder.resolve("endpoints"), ENDPOINTS);
        Files.writeString(folder.resolve("lookups.lua"), SCRIPT);
        try (PostgresServer server =
                PostgresServer.start("shared_buffers=512MB", "max_wal_size=4GB").withUsualLogins()) {
            HttpBench bench = new HttpBench(server.createDatabase(), folder);
            Pgbench.initialise(bench.database, ACCOUNTS / 100_000);
            if (Race.isChosen(arguments, "lookups")) {
                bench.lookups();
            }
            if (Race.isChosen(arguments, "scan")) {
                bench.scan();
            }
        } finally {
            Command.of("rm", "-rf", folder).output();
        }
    }

    private RelayProcess relay(String javaOptions) throws IOException {
        String listener =
                "<listener protocol='http' port='%d' endpoints='%s'/>".formatted(port, folder.resolve("endpoints"));
        return new RelayProcess(RelayProcess.xml(database, listener), port, javaOptions);
    }

    private void lookups() throws Exception {
        RelayProcess relay = relay("");
        try (relay;
                PgBouncerServer bouncer = new PgBouncerServer(
                        database, RelayProcess.POOL, new CertificateAuthority().issueForLocalhost())) {
            wrk(WARM_UP_SECONDS);
            pgbench(bouncer, 3);
            Race<Double> race = new Race<Double>()
                    .add("relay", () -> wrk(Race.SECONDS))
                    .add("pgbouncer", () -> pgbench(bouncer, Race.SECONDS))
                    .run();
            double ours = race.median("relay", rate -> rate);
            double peer = race.median("pgbouncer", rate -> rate);
            System.out.printf(
                    Locale.ROOT,
                    "GET by primary key: %,.0f a second; pgbench through PgBouncer: %,.0f; ratio %.2f%n",
                    ours,
                    peer,
                    ours / peer);
        }
    }

    private double wrk(int seconds) {
        String output = Command.of(
                        "wrk",
                        "-t1",
                        "-c64",
                        "-d" + seconds,
                        "--timeout",
                        "10s",
                        "-s",
                        folder.resolve("lookups.lua"),
                        "-H",
                        "Authorization: " + authorization,
                        "http://127.0.0.1:" + port)
                .output();
        if (output.contains("Non-2xx") || output.contains("Socket errors")) {
            throw new AssertionError(output);
        }
        return Reports.number("Requests/sec:\\s+([\\d.]+)", output);
    }

    private double pgbench(PgBouncerServer bouncer, int seconds) {
        return Pgbench.selects(database, bouncer.port(), 64, "extended", seconds);
    }

    /** The heap and the direct memory are each far smaller than the answer. */
    private void scan() throws IOException {
        try (RelayProcess relay = relay("-Xmx64m -XX:MaxDirectMemorySize=64m")) {
            for (int copies : new int[] {1, 10}) {
                database.execute("create or replace view many as select aid, bid, abalance, filler, copy"
                        + " from generate_series(1, " + copies + ") copy, pgbench_accounts");
                long began = System.nanoTime();
                HttpURLConnection request = (HttpURLConnection)
                        URI.create("http://127.0.0.1:" + port + "/all").toURL().openConnection();
                request.setRequestProperty("Authorization", authorization);
                long rows = 0;
                long bytes = 0;
                byte[] buffer = new byte[1 << 16];
                try (InputStream body = request.getInputStream()) {
                    for (int length = body.read(buffer); length >= 0; length = body.read(buffer)) {
                        bytes += length;
                        for (int at = 0; at < length; at++) {
                            rows += buffer[at] == '{' ? 1 : 0;
                        }
                    }
                }
                System.out.printf(
                        Locale.ROOT,
                        "A scan of %,d rows, %,d MB of JSON: %.1f s; the relay's peak is %d MB resident%n",
                        rows,
                        bytes >> 20,
                        (System.nanoTime() - began) / 1e9,
                        relay.megabytes("VmHWM"));
            }
        }
    }
}
