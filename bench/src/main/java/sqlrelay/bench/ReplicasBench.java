package sqlrelay.bench;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PgpoolServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Reads over a primary and two standbys, beside Pgpool-II and a relay on the primary alone; and a failover's length. */
public final class ReplicasBench {
    private static final int WARM_UP_SECONDS = 5;

    /** pgbench leaves the logins out of its rate but not out of its turn, and with Pgpool-II they are slow. */
    private static final int PGPOOL_LOGIN_SECONDS = 3;

    private static final String BUFFERS = "shared_buffers=128MB";

    private record Case(String name, String mode, int clients) {}

    private static final List<Case> CASES = List.of(
            new Case("simple", "simple", 64),
            new Case("extended", "extended", 64),
            new Case("prepared", "prepared", 64),
            new Case("one-client", "simple", 1));

    private ReplicasBench() {}

    public static void main(String[] arguments) throws Exception {
        List<Case> chosen = CASES.stream()
                .filter(each -> Race.isChosen(arguments, each.name()))
                .toList();
        if (!chosen.isEmpty()) {
            reads(chosen);
        }
        if (Race.isChosen(arguments, "failover")) {
            Race<Double> race = new Race<Double>()
                    .add("killed", () -> failover(false))
                    .add("frozen", () -> failover(true))
                    .run();
            System.out.printf(
                    Locale.ROOT,
                    "From pg_promote to a committed write: %.0f ms with the primary killed, %.0f ms with it frozen%n",
                    race.median("killed", millis -> millis),
                    race.median("frozen", millis -> millis));
        }
    }

    private static void reads(List<Case> cases) throws Exception {
        try (PostgresServer primary = PostgresServer.start(BUFFERS).withUsualLogins()) {
            PostgresDatabase database = primary.database("postgres");
            Pgbench.initialise(database, 2);
            int splitPort = Ports.free();
            int alonePort = Ports.free();
            try (PostgresServer first = primary.startStandby(BUFFERS);
                    PostgresServer second = primary.startStandby(BUFFERS);
                    RelayProcess split = relay(splitPort, primary, first, second);
                    RelayProcess alone = relay(alonePort, primary);
                    PgpoolServer pgpool = new PgpoolServer(
                            List.of(database, first.database("postgres"), second.database("postgres")))) {
                System.out.println(
                        "| Case | Relay, split | Relay, primary alone | Pgpool-II | Ratio to Pgpool-II | to alone |");
                System.out.println("|---|--:|--:|--:|--:|--:|");
                for (Case each : cases) {
                    int warmUp = each.equals(cases.get(0)) ? WARM_UP_SECONDS : 2;
                    pgbench(each, database, splitPort, warmUp);
                    pgbench(each, database, alonePort, warmUp);
                    pgbench(each, database, pgpool.port(), PGPOOL_LOGIN_SECONDS + 1);
                    print(
                            each,
                            new Race<Double>()
                                    .add("split", () -> pgbench(each, database, splitPort, Race.SECONDS))
                                    .add("alone", () -> pgbench(each, database, alonePort, Race.SECONDS))
                                    .add(
                                            "pgpool",
                                            () -> pgbench(
                                                    each, database, pgpool.port(), PGPOOL_LOGIN_SECONDS + Race.SECONDS))
                                    .run());
                }
                System.out.print(split.relayctl("show", "servers")
                        + split.relayctl("show", "stats")
                        + alone.relayctl("show", "stats"));
            }
        }
    }

    private static double failover(boolean frozen) throws Exception {
        int port = Ports.free();
        try (PostgresServer primary = PostgresServer.start().withUsualLogins();
                PostgresServer standby = primary.startStandby();
                RelayProcess relay = relay(port, primary, standby);
                Connection operator = standby.database("postgres").connect();
                Statement promote = operator.createStatement()) {
            primary.database("postgres").execute("create table written (n int)");
            writes(port);
            Await.until("the standby has the table", () -> promote.execute("table written"));
            if (frozen) {
                primary.freeze();
            } else {
                primary.killHard();
            }
            long began = System.nanoTime();
            promote.execute("select pg_promote()");
            while (!writes(port)) {
                if (System.nanoTime() - began > 30e9) {
                    throw new AssertionError(relay.relayctl("show", "servers"));
                }
            }
            return (System.nanoTime() - began) / 1e6;
        }
    }

    private static boolean writes(int port) {
        try (Connection client = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:%d/postgres".formatted(port),
                        PostgresServer.USER,
                        PostgresServer.PASSWORD);
                Statement write = client.createStatement()) {
            return write.executeUpdate("insert into written values (1)") == 1;
        } catch (SQLException sentToTheOldPrimary) {
            return false;
        }
    }

    private static RelayProcess relay(int port, PostgresServer... servers) throws IOException {
        String connections = List.of(servers).stream()
                .map(server -> "<connection string='%s'/>"
                        .formatted(server.database("postgres").connectString()))
                .collect(Collectors.joining("", "<connections>", "</connections>"));
        String xml = RelayProcess.xml(servers[0].database("postgres"), RelayProcess.listener("postgresql", port));
        return new RelayProcess(xml.replaceFirst("<connections>.*</connections>", connections), port, "");
    }

    private static double pgbench(Case each, PostgresDatabase database, int port, int seconds) {
        return Pgbench.selects(database, port, each.clients(), each.mode(), seconds);
    }

    private static void print(Case each, Race<Double> race) {
        double split = race.median("split", perSecond -> perSecond);
        double alone = race.median("alone", perSecond -> perSecond);
        double peer = race.median("pgpool", perSecond -> perSecond);
        System.out.printf(
                Locale.ROOT,
                "| %s | %,.0f | %,.0f | %,.0f | %.2f | %.2f |%n",
                each.name(),
                split,
                alone,
                peer,
                split / peer,
                split / alone);
    }
}
