package sqlrelay.bench;

import java.util.List;
import java.util.Locale;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PgpoolServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Hits of the relay's result cache and of Pgpool-II's in-memory cache, side by side under pgbench. */
public final class CacheBench {
    private static final int WARM_UP_SECONDS = 3;

    /** So few keys that both caches hold them all after the warm-up. */
    private static final String SCRIPT = """
            \\set id random(1, 1000)
            SELECT name, price FROM products WHERE id = :id;
            """;

    private record Case(String name, String mode, int clients) {}

    private static final List<Case> CASES = List.of(
            new Case("simple", "simple", 64),
            new Case("prepared", "prepared", 64),
            new Case("8-clients", "simple", 8),
            new Case("one-client", "simple", 1));

    private CacheBench() {}

    public static void main(String[] arguments) throws Exception {
        int port = Ports.free();
        try (PostgresServer server = PostgresServer.start().withUsualLogins()) {
            PostgresDatabase database = server.createDatabase();
            database.execute("""
                    create table products (id int primary key, name text, price numeric);
                    insert into products select n, md5(n::text), n / 7.0 from generate_series(1, 1000) n""");
            String xml = RelayProcess.xml(database, RelayProcess.listener("postgresql", port))
                    .replace("</instance>", "<cache><rule tables='products' ttl='3600'/></cache></instance>");
            try (RelayProcess relay = new RelayProcess(xml, port, "");
                    PgpoolServer pgpool = new PgpoolServer(List.of(database), "memory_cache_enabled = on")) {
                System.out.println("| Case | Relay | Pgpool-II | Ratio | Pgpool-II's misses |\n|---|--:|--:|--:|--:|");
                for (Case each : CASES) {
                    if (Race.isChosen(arguments, each.name())) {
                        race(each, database, port, pgpool.port());
                    }
                }
                System.out.print(relay.relayctl("show", "cache"));
            }
        }
    }

    private static void race(Case each, PostgresDatabase database, int relayPort, int pgpoolPort) throws Exception {
        pgbench(each, database, relayPort, WARM_UP_SECONDS);
        // Pgpool-II fills its cache very slowly under many clients, so one alone does that.
        pgbench(new Case("", each.mode(), 1), database, pgpoolPort, WARM_UP_SECONDS);
        long missesBefore = pgpoolMisses(database, pgpoolPort);
        Race<Double> race = new Race<Double>()
                .add("relay", () -> pgbench(each, database, relayPort, Race.SECONDS))
                .add("pgpool", () -> pgbench(each, database, pgpoolPort, Race.SECONDS))
                .run();
        double relay = race.median("relay", perSecond -> perSecond);
        double peer = race.median("pgpool", perSecond -> perSecond);
        long misses = pgpoolMisses(database, pgpoolPort) - missesBefore;
        System.out.printf(
                Locale.ROOT, "| %s | %,.0f | %,.0f | %.2f | %d |%n", each.name(), relay, peer, relay / peer, misses);
    }

    private static double pgbench(Case each, PostgresDatabase database, int port, int seconds) {
        return Pgbench.rate(
                Pgbench.run(database, port, "-f", "-", "-c", each.clients(), "-M", each.mode(), "-T", seconds)
                        .input(SCRIPT)
                        .output());
    }

    private static long pgpoolMisses(PostgresDatabase database, int port) {
        Command show = Command.of(PostgresServer.binary("psql"), "-XAtc", "show pool_cache");
        return Long.parseLong(Pgbench.connecting(show, database, port).output().split("\\|", -1)[1]);
    }
}
