package sqlrelay.bench;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PgpoolServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Hits of the relay's result cache and of Pgpool-II's in-memory cache, side by side under pgbench. */
public final class CacheBench {
    private static final int WARM_UP_SECONDS = 3;
    private static final Pattern TPS = Pattern.compile("tps = ([\\d.]+)");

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
        try (PostgresServer server = PostgresServer.start()) {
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
                System.out.print(Command.of(RelayProcess.BIN.resolve("relayctl"), "show", "cache")
                        .env(relay.environment())
                        .output());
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
        String options = "-n -j 1 -f - -c %d -M %s -T %d".formatted(each.clients(), each.mode(), seconds);
        Matcher tps = TPS.matcher(client("pgbench", database, port, options.split(" "))
                .input(SCRIPT)
                .output());
        return tps.find() ? Double.parseDouble(tps.group(1)) : Double.NaN;
    }

    private static long pgpoolMisses(PostgresDatabase database, int port) {
        String counts =
                client("psql", database, port, "-XAtc", "show pool_cache").output();
        return Long.parseLong(counts.split("\\|", -1)[1]);
    }

    private static Command client(String program, PostgresDatabase database, int port, String... options) {
        return Command.of(Stream.concat(Stream.of(PostgresServer.binary(program)), Stream.of(options))
                        .toList())
                .env(database.environment())
                .env("PGPORT", Integer.toString(port))
                .env("PGSSLMODE", "disable");
    }
}
