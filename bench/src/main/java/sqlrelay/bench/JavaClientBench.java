package sqlrelay.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** The Java client through a relay, against pgjdbc on a direct connection. Every answer is checked. */
public final class JavaClientBench {
    private static final int ACCOUNTS = 1_000_000;
    private static final int CLIENTS = 64;
    private static final int FETCH_SIZE = 10_000;
    private static final double WARM_UP_SECONDS = 3;
    private static final String POINT_SELECT = "select balance from accounts where id = ?";

    private final TestDatabase database;
    private final int port;
    private final String direct;
    private final String relayed;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Something that runs for about this long and gives its rate. */
    private interface Contender {
        double perSecond(double seconds) throws Exception;
    }

    private interface Step {
        void run() throws Exception;
    }

    private JavaClientBench(TestDatabase database, int port) {
        String login = "?user=" + database.user() + "&password=" + database.password();
        this.database = database;
        this.port = port;
        this.direct = database.jdbcUrl() + login;
        this.relayed = "jdbc:sqlrelay://127.0.0.1:" + port + login;
    }

    public static void main(String[] arguments) throws Exception {
        int port = Ports.free();
        try (PostgresServer server =
                PostgresServer.start("shared_buffers=512MB").withUsualLogins()) {
            TestDatabase database = server.createDatabase();
            database.execute(
                    "create table accounts as select n as id, n % 1000 as balance, md5(n::text) as name,"
                            + " n::int8 * 7919 as code from generate_series(1, " + ACCOUNTS + ") n",
                    "alter table accounts add primary key (id)",
                    "vacuum analyze accounts");
            JavaClientBench bench = new JavaClientBench(database, port);
            String xml = RelayProcess.xml(database, RelayProcess.listener("sqlrclient", port));
            try (RelayProcess relay = new RelayProcess(xml, port, "")) {
                System.out.println("| Case, per second | Relay | Direct | Ratio |\n|---|--:|--:|--:|");
                if (Race.isChosen(arguments, "select")) {
                    bench.select();
                }
                if (Race.isChosen(arguments, "connect")) {
                    bench.connect();
                }
                if (Race.isChosen(arguments, "fetch")) {
                    bench.fetch();
                    System.out.println("The relay's peak memory: " + relay.megabytes("VmHWM") + " MB");
                }
            } finally {
                bench.threads.shutdownNow();
            }
        }
    }

    private void connect() throws Exception {
        Race<Double> race = new Race<>();
        enter(race, "api", seconds -> repeat(seconds, this::queryOnceByApi));
        enter(race, "driver", seconds -> repeat(seconds, () -> queryOnce(relayed)));
        enter(race, "direct", seconds -> repeat(seconds, () -> queryOnce(direct)));
        race.run();
        report("Connect, query and end, by the API", race, "api", "direct");
        report("Connect, query and close, by the driver", race, "driver", "direct");
    }

    private void fetch() throws Exception {
        try (Connection ours = DriverManager.getConnection(relayed);
                Connection theirs = DriverManager.getConnection(direct)) {
            theirs.setAutoCommit(false); // Otherwise pgjdbc ignores the fetch size.
            Race<Double> race = new Race<>();
            enter(race, "driver", fetching(ours, 0));
            enter(race, "blocks", fetching(theirs, FETCH_SIZE));
            enter(race, "whole", fetching(theirs, 0));
            race.run();
            report("Rows of a million; pgjdbc in blocks of " + FETCH_SIZE, race, "driver", "blocks");
            report("Rows of a million; pgjdbc holding them all", race, "driver", "whole");
            fetchAll(
                    ours,
                    0,
                    () -> System.out.println("The client's live heap while fetching: " + liveHeap() / 1024 + " KiB"));
        }
    }

    private void select() throws Exception {
        List<PreparedStatement> ours = prepareClients(relayed);
        List<PreparedStatement> theirs = prepareClients(direct);
        // All the clients together would leave the compilers of both JVMs too little time to finish.
        selectTogether(ours.subList(0, CLIENTS / 8), 4 * WARM_UP_SECONDS);
        selectTogether(theirs.subList(0, CLIENTS / 8), WARM_UP_SECONDS);
        Race<Double> race = new Race<>();
        enter(race, "driver", seconds -> selectTogether(ours, seconds));
        enter(race, "direct", seconds -> selectTogether(theirs, seconds));
        report("Point selects at " + CLIENTS + " clients", race.run(), "driver", "direct");
        for (int client = 0; client < CLIENTS; client++) {
            ours.get(client).getConnection().close();
            theirs.get(client).getConnection().close();
        }
    }

    private static void enter(Race<Double> race, String name, Contender contender) throws Exception {
        contender.perSecond(WARM_UP_SECONDS);
        race.add(name, () -> contender.perSecond(Race.SECONDS));
    }

    private static void report(String title, Race<Double> race, String ours, String theirs) {
        double relay = race.median(ours, rate -> rate);
        double peer = race.median(theirs, rate -> rate);
        System.out.printf("| %s | %,.0f | %,.0f | %.2f |%n", title, relay, peer, relay / peer);
    }

    private static Contender fetching(Connection connection, int fetchSize) {
        return seconds -> ACCOUNTS * repeat(seconds, () -> fetchAll(connection, fetchSize, () -> {}));
    }

    private static double repeat(double seconds, Step step) throws Exception {
        long start = System.nanoTime();
        long count = 0;
        double elapsed;
        do {
            step.run();
            count++;
            elapsed = (System.nanoTime() - start) / 1e9;
        } while (elapsed < seconds);
        return count / elapsed;
    }

    private static void queryOnce(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url)) {
            selectOne(prepare(connection));
        }
    }

    private static PreparedStatement prepare(Connection connection) throws SQLException {
        return connection.prepareStatement(POINT_SELECT);
    }

    private static List<PreparedStatement> prepareClients(String url) throws SQLException {
        List<PreparedStatement> statements = new ArrayList<>();
        while (statements.size() < CLIENTS) {
            statements.add(prepare(DriverManager.getConnection(url)));
        }
        return statements;
    }

    private static void selectOne(PreparedStatement statement) throws SQLException {
        int id = 1 + ThreadLocalRandom.current().nextInt(ACCOUNTS);
        statement.setInt(1, id);
        try (ResultSet rows = statement.executeQuery()) {
            checkBalance(id, rows.next() ? rows.getInt(1) : -1);
        }
    }

    private void queryOnceByApi() {
        int id = 1 + ThreadLocalRandom.current().nextInt(ACCOUNTS);
        try (RelayConnection connection =
                        new RelayConnection("127.0.0.1", port, "", database.user(), database.password());
                RelayCursor cursor = connection.cursor()) {
            cursor.prepareQuery(POINT_SELECT).binds().inputBind("1", id);
            RelayResult result = cursor.executeFinalQuery();
            checkBalance(id, result.next() ? result.row().getLong(0) : -1);
        }
    }

    private static void checkBalance(int id, long balance) {
        if (balance != id % 1000) {
            throw new IllegalStateException("wrong balance for account " + id);
        }
    }

    private double selectTogether(List<PreparedStatement> statements, double seconds) throws Exception {
        List<Callable<Double>> clients = new ArrayList<>();
        for (PreparedStatement statement : statements) {
            clients.add(() -> repeat(seconds, () -> selectOne(statement)));
        }
        double total = 0;
        for (Future<Double> rate : threads.invokeAll(clients)) {
            total += rate.get();
        }
        return total;
    }

    /** Runs the probe after a tenth of the rows, and again after nine tenths. */
    private static void fetchAll(Connection connection, int fetchSize, Step probe) throws Exception {
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(fetchSize);
            ResultSet rows = statement.executeQuery("select id, balance, name, code from accounts");
            int count = 0;
            while (rows.next()) {
                int id = rows.getInt(1);
                if (rows.getInt(2) != id % 1000 || rows.getString(3).length() != 32 || rows.getLong(4) != id * 7919L) {
                    throw new IllegalStateException("wrong values for account " + id);
                }
                count++;
                if (count == ACCOUNTS / 10 || count == ACCOUNTS / 10 * 9) {
                    probe.run();
                }
            }
            if (count != ACCOUNTS) {
                throw new IllegalStateException(count + " rows");
            }
        }
    }

    private static long liveHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
