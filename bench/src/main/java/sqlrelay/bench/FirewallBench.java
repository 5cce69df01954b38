package sqlrelay.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** What an allow-list costs the fast path: one relay with it and one without, side by side under {@code pgbench -S}. */
public final class FirewallBench {
    private static final int WARM_UP_SECONDS = Race.setting("BENCH_WARM_UP", 10);
    private static final int OTHER_STATEMENTS = 1000;

    private FirewallBench() {}

    public static void main(String[] arguments) throws Exception {
        Path list = Files.createTempFile("sqlrelay-allowed-", ".sql");
        StringBuilder statements = new StringBuilder("version 1\n");
        for (int count = 0; count < OTHER_STATEMENTS; count++) {
            statements.append("select name from table_%d where id = ?\n".formatted(count));
        }
        Files.writeString(list, statements);
        int plainPort = Ports.free();
        int guardedPort = Ports.free();
        try (PostgresServer server =
                PostgresServer.start("shared_buffers=512MB").withUsualLogins()) {
            PostgresDatabase database = server.createDatabase();
            Pgbench.initialise(database, 10);
            String learning = xml(database, guardedPort)
                    .replace("<instance ", "<instance allowlistfile='" + list + "' ")
                    .replace("<user ", "<user allowlist='learn' ");
            try (RelayProcess plain = new RelayProcess(xml(database, plainPort), plainPort, "");
                    RelayProcess guarded = new RelayProcess(learning, guardedPort, "")) {
                Pgbench.run(database, guardedPort, "-S", "-t", 1).output();
                Files.writeString(guarded.config(), learning.replace("'learn'", "'enforce'"));
                guarded.relayctl("reload", "--config", guarded.config());
                System.out.println("| Case | With the allow-list | Without | Ratio |\n|---|--:|--:|--:|");
                for (String mode : new String[] {"simple", "extended", "prepared"}) {
                    if (Race.isChosen(arguments, mode)) {
                        race(database, mode, guardedPort, plainPort);
                    }
                }
                System.out.printf(
                        "Resident memory: %d MB with it, %d MB without%n",
                        guarded.megabytes("VmRSS"), plain.megabytes("VmRSS"));
            }
        } finally {
            Files.delete(list);
        }
    }

    private static void race(PostgresDatabase database, String mode, int guardedPort, int plainPort) throws Exception {
        pgbench(database, guardedPort, mode, WARM_UP_SECONDS);
        pgbench(database, plainPort, mode, WARM_UP_SECONDS);
        Race<Double> race = new Race<Double>()
                .add("with", () -> pgbench(database, guardedPort, mode, Race.SECONDS))
                .add("without", () -> pgbench(database, plainPort, mode, Race.SECONDS))
                .run();
        double with = race.median("with", rate -> rate);
        double without = race.median("without", rate -> rate);
        System.out.printf("| %s | %,.0f | %,.0f | %.2f |%n", mode, with, without, with / without);
    }

    private static String xml(PostgresDatabase database, int port) {
        return RelayProcess.xml(database, RelayProcess.listener("postgresql", port));
    }

    private static double pgbench(PostgresDatabase database, int port, String mode, int seconds) {
        return Pgbench.selects(database, port, 64, mode, seconds);
    }
}
