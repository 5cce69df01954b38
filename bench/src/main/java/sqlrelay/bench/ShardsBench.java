package sqlrelay.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/**
 * Two shards beside one database with all the rows. Keyed statements go through the same relay either way; the scan's peer is
 * a direct connection. One server holds all three databases, with parallel workers off.
 */
public final class ShardsBench {
    private static final int ROWS = 1_000_000;
    private static final int WARM_UP_SECONDS = 5;
    private static final int FIRST_WARM_UP_SECONDS = 18;
    private static final String KEYED =
            "\\set aid random(1, " + ROWS + ")\nSELECT abalance FROM accounts WHERE aid = :aid;\n";
    private static final String UPDATE =
            "\\set aid random(1, " + ROWS + ")\nUPDATE accounts SET abalance = abalance + 1 WHERE aid = :aid;\n";
    private static final String SCAN =
            "SELECT bid, count(*), sum(abalance), avg(abalance) FROM accounts WHERE filler <> 'x' GROUP BY bid ORDER BY bid;\n";

    private record Target(int port, String database) {}

    private final PostgresDatabase whole;
    private final Path script;
    private boolean isWarm;

    private ShardsBench(PostgresDatabase whole, Path script) {
        this.whole = whole;
        this.script = script;
    }

    public static void main(String[] arguments) throws Exception {
        Path script = Files.createTempFile("sqlrelay-shards-", ".sql");
        try (PostgresServer server = PostgresServer.start(
                        "shared_buffers=512MB",
                        "max_wal_size=4GB",
                        "max_prepared_transactions=40",
                        "max_parallel_workers_per_gather=0")
                .withUsualLogins()) {
            PostgresDatabase whole = server.createDatabase();
            List<PostgresDatabase> shards = List.of(server.createDatabase(), server.createDatabase());
            fill(whole, "true");
            // The documented hash. The relay checks every row against its own when it starts.
            shards.forEach(shard ->
                    fill(shard, "('x' || left(md5(aid::text), 8))::bit(32)::int8 % 2 = " + shards.indexOf(shard)));
            Target plain = new Target(Ports.free(), "plain");
            Target sharded = new Target(Ports.free(), "sharded");
            try (RelayProcess relay = new RelayProcess(xml(whole, shards, plain, sharded), sharded.port(), "")) {
                ShardsBench bench = new ShardsBench(whole, script);
                System.out.println("| Case | Two shards | Unsharded | Ratio |\n|---|--:|--:|--:|");
                for (String protocol : List.of("simple", "extended", "prepared")) {
                    if (Race.isChosen(arguments, protocol)) {
                        bench.race(protocol, KEYED, sharded, plain, "-c", "64", "-M", protocol);
                    }
                }
                if (Race.isChosen(arguments, "scan")) {
                    bench.race("scan", SCAN, sharded, new Target(whole.port(), whole.name()), "-c", "1");
                }
                // Last, since it leaves dead rows.
                if (Race.isChosen(arguments, "update")) {
                    bench.race("update", UPDATE, sharded, plain, "-c", "64", "-M", "extended");
                }
            }
        } finally {
            Files.delete(script);
        }
    }

    private static void fill(PostgresDatabase database, String condition) {
        database.execute(
                "create unlogged table accounts as select aid, aid %% 10 as bid, aid %% 1000 as abalance, ''::char(84) as filler from generate_series(1, %d) aid where %s"
                        .formatted(ROWS, condition),
                "alter table accounts add primary key (aid)",
                "vacuum freeze analyze accounts");
    }

    private static String xml(PostgresDatabase whole, List<PostgresDatabase> shards, Target plain, Target sharded) {
        String users = "<users><user user='%s' password='%s'/></users>".formatted(whole.user(), whole.password());
        String pool = "<instance id='%s' dbase='postgresql' connections='%d' maxconnections='%2$d'>%s"
                + "<connections><connection string='%s'/></connections></instance>";
        return "<instances>"
                + pool.formatted(
                        "plain",
                        RelayProcess.POOL,
                        "<listeners>" + RelayProcess.listener("postgresql", plain.port()) + "</listeners>" + users,
                        whole.connectString())
                + pool.formatted("s0", RelayProcess.POOL / 2, "", shards.get(0).connectString())
                + pool.formatted("s1", RelayProcess.POOL / 2, "", shards.get(1).connectString())
                + "<instance id='sharded' dbase='router'><listeners>"
                + RelayProcess.listener("postgresql", sharded.port()) + "</listeners>" + users
                + "<shards><shard instance='s0'/><shard instance='s1'/><table name='accounts' key='aid'/></shards></instance></instances>";
    }

    private void race(String name, String sql, Target sharded, Target peer, String... options) throws Exception {
        Files.writeString(script, sql);
        pgbench(sharded, isWarm ? WARM_UP_SECONDS : FIRST_WARM_UP_SECONDS, options);
        isWarm = true;
        pgbench(peer, WARM_UP_SECONDS / 2, options);
        Race<Double> race = new Race<Double>()
                .add("sharded", () -> pgbench(sharded, Race.SECONDS, options))
                .add("peer", () -> pgbench(peer, Race.SECONDS, options))
                .run();
        double rate = race.median("sharded", Double::doubleValue);
        double peerRate = race.median("peer", Double::doubleValue);
        System.out.printf(Locale.ROOT, "| %s | %,.1f | %,.1f | %.2f |%n", name, rate, peerRate, rate / peerRate);
    }

    private double pgbench(Target target, int seconds, String... options) {
        List<Object> words = new ArrayList<>(List.of("-f", script, "-T", seconds));
        words.addAll(List.of(options));
        return Pgbench.rate(Pgbench.run(whole, target.port(), words.toArray())
                .env("PGDATABASE", target.database())
                .output());
    }
}
