package sqlrelay.relayctl.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import sqlrelay.relayctl.soak.Site.Shape;
import sqlrelay.testkit.DatabaseServer;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** The database servers, and the sites that share them. */
final class Estate implements AutoCloseable {
    record Machine(String name, DatabaseServer server) {}

    static final String PAIRED_SITE = "standby";

    private static final String PREPARED = "max_prepared_transactions=50";
    /** The log reaches the kernel at each commit, so that a killed server keeps what it acknowledged. */
    private static final String DURABLE = "innodb-flush-log-at-trx-commit=2";

    private final List<PostgresServer> postgres;
    private final List<MariaDbServer> mariaDb;
    private final Pair pair;
    private final List<Site> sites;

    Estate() {
        CompletableFuture<List<MariaDbServer>> starting = CompletableFuture.supplyAsync(
                () -> List.of(MariaDbServer.start(DURABLE), MariaDbServer.start(DURABLE)));
        CompletableFuture<Pair> pairing = CompletableFuture.supplyAsync(Pair::new);
        PostgresServer first = PostgresServer.start(PREPARED);
        PostgresServer second = PostgresServer.start(PREPARED);
        pair = pairing.join();
        postgres = List.of(first, second, pair.servers().get(0), pair.servers().get(1));
        mariaDb = starting.join();
        TestDatabase sqlite = EmbeddedDatabases.sqlite();
        sqlite.execute("pragma journal_mode = wal");
        // First, since MariaDB's copies must have one name.
        TestDatabase[] copies =
                mariaDb.stream().map(MariaDbServer::createDatabase).toArray(TestDatabase[]::new);
        sites = List.of(
                new Site("postgres", Dialect.POSTGRESQL, Shape.PLAIN, second.createDatabase()),
                new Site("mariadb", Dialect.MARIADB, Shape.PLAIN, mariaDb.get(0).createDatabase()),
                new Site("sqlite", Dialect.SQLITE, Shape.PLAIN, sqlite),
                new Site(PAIRED_SITE, Dialect.POSTGRESQL, Shape.STANDBY, pair.databases()),
                new Site("pgcopies", Dialect.POSTGRESQL, Shape.COPIES, first.createDatabase(), second.createDatabase()),
                new Site("mycopies", Dialect.MARIADB, Shape.COPIES, copies),
                new Site("shards", Dialect.POSTGRESQL, Shape.SHARDS, first.createDatabase(), second.createDatabase()));
    }

    List<Site> sites() {
        return sites;
    }

    Pair pair() {
        return pair;
    }

    List<Machine> machines() {
        return List.of(
                new Machine("the first PostgreSQL", postgres.get(0)),
                new Machine("the second PostgreSQL", postgres.get(1)),
                new Machine("the first of the pair", postgres.get(2)),
                new Machine("the second of the pair", postgres.get(3)),
                new Machine("the first MariaDB", mariaDb.get(0)),
                new Machine("the second MariaDB", mariaDb.get(1)));
    }

    /** The transactions that the servers have open or prepared. */
    List<String> unfinished() {
        List<String> found = new ArrayList<>();
        for (PostgresServer server : postgres) {
            list(found, server.database("postgres"), "select 'prepared ' || gid from pg_prepared_xacts");
            list(
                    found,
                    server.database("postgres"),
                    "select datname || ' is in a transaction after ' || query"
                            + " from pg_stat_activity where state like 'idle in transaction%'");
        }
        for (MariaDbServer server : mariaDb) {
            list(found, server.database("mysql"), "xa recover");
            list(
                    found,
                    server.database("mysql"),
                    "select concat('a transaction since ', trx_started) from information_schema.innodb_trx");
        }
        return found;
    }

    @Override
    public void close() {
        Stream.of(3, 2, 1, 0).map(postgres::get).forEach(PostgresServer::close);
        mariaDb.forEach(MariaDbServer::close);
    }

    private static void list(List<String> found, TestDatabase database, String sql) {
        database.queryColumn(sql).forEach(row -> found.add(database.dbase() + ": " + row));
    }
}
