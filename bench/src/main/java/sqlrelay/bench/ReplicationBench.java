package sqlrelay.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import sqlrelay.testkit.PgpoolServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Writes to two PostgreSQL servers, through the relay and through Pgpool-II's native replication mode, under pgbench. */
public final class ReplicationBench {
    private static final int WARM_UP_SECONDS = 15 * Race.SECONDS;
    private static final String TABLES = """
            create table accounts (id int primary key, balance int);
            insert into accounts select n, 0 from generate_series(1, 100000) n;
            create table history (id bigserial primary key, account int, delta int, at timestamptz default now());
            analyze""";
    private static final String PICK = "\\set id random(1, 100000)\n\\set delta random(1, 1000)\n";
    private static final String UPDATE = "UPDATE accounts SET balance = balance + :delta WHERE id = :id;\n";
    private static final String INSERT = "INSERT INTO history (account, delta) VALUES (:id, :delta);\n";
    private static final String SELECT = "SELECT balance FROM accounts WHERE id = :id;\n";

    private record Case(String name, int clients, String script) {}

    private static final List<Case> CASES = List.of(
            new Case("update", 8, UPDATE),
            new Case("crowd", 64, UPDATE),
            new Case("insert", 8, INSERT),
            new Case("transaction", 8, "BEGIN;\n" + UPDATE + SELECT + INSERT + "COMMIT;\n"),
            new Case("read", 8, SELECT));

    private ReplicationBench() {}

    public static void main(String[] arguments) throws Exception {
        int port = Ports.free();
        String[] settings = {
            "max_prepared_transactions=64", "fsync=" + System.getenv().getOrDefault("BENCH_FSYNC", "off")
        };
        try (PostgresServer one = PostgresServer.start(settings).withUsualLogins();
                PostgresServer two = PostgresServer.start(settings).withUsualLogins()) {
            List<PostgresDatabase> ours = List.of(one.createDatabase("ours"), two.createDatabase("ours"));
            List<PostgresDatabase> theirs = List.of(one.createDatabase("theirs"), two.createDatabase("theirs"));
            Stream.concat(ours.stream(), theirs.stream()).forEach(database -> database.execute(TABLES));
            String xml = RelayProcess.xml(ours.get(0), RelayProcess.listener("postgresql", port))
                    .replace("<instance ", "<instance replication='statement' ")
                    .replace(
                            "</connections>",
                            "<connection string='" + ours.get(1).connectString() + "'/></connections>");
            try (RelayProcess relay = new RelayProcess(xml, port, "");
                    PgpoolServer pgpool = new PgpoolServer(
                            theirs, "backend_clustering_mode = 'native_replication'", "sr_check_period = 0")) {
                List<Case> chosen = CASES.stream()
                        .filter(each -> Race.isChosen(arguments, each.name()))
                        .toList();
                chosen.forEach(each -> pgbench(each, ours.get(0), port, Math.max(1, WARM_UP_SECONDS / chosen.size())));
                System.out.println("| Case | Relay | Pgpool-II | Ratio |\n|---|--:|--:|--:|");
                for (Case each : chosen) {
                    Race<Double> race = new Race<Double>()
                            .add("relay", () -> pgbench(each, ours.get(0), port, Race.SECONDS))
                            .add("pgpool", () -> pgbench(each, theirs.get(0), pgpool.port(), Race.SECONDS))
                            .run();
                    double own = race.median("relay", perSecond -> perSecond);
                    double peer = race.median("pgpool", perSecond -> perSecond);
                    System.out.printf(
                            Locale.ROOT, "| %s | %,.0f | %,.0f | %.2f |%n", each.name(), own, peer, own / peer);
                }
                for (String action : List.of("verify", "list")) {
                    System.out.print(relay.relayctl("copies", action));
                }
            }
        }
    }

    private static double pgbench(Case each, PostgresDatabase database, int port, int seconds) {
        return Pgbench.rate(Pgbench.run(database, port, "-f", "-", "-c", each.clients(), "-T", seconds)
                .input(PICK + each.script())
                .output());
    }
}
