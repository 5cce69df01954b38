package sqlrelay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.bench.Workload.Kind;
import sqlrelay.bench.Workload.Step;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** Every front end on every kind of back end, beside the database's own JDBC driver. The cases are the databases. */
public final class WidthBench {
    private static final String DIRECT = "direct";
    private static final String PASSWORD = "bench-secret";
    private static final List<String> FRONT_ENDS = List.of("postgresql", "mysql", "sqlrclient", "http");
    private static final long TURN_NANOS = Race.SECONDS * 100_000_000L;
    private static final int WARM_UP_TURNS = 3;
    private static final List<Workload> WORKLOADS = List.of(
            new Workload("A row by key, 1 client", Kind.LOOK_UP, 1, 1),
            new Workload("The same, 10 clients", Kind.LOOK_UP, 1, 10),
            new Workload("A scan of 1,000 rows", Kind.SCAN, 1000, 1),
            new Workload("A scan of 10,000 rows", Kind.SCAN, 10_000, 1),
            new Workload("An update by key", Kind.UPDATE, 1, 1),
            new Workload("A batch of 100 inserts", Kind.LOAD, 100, 1),
            new Workload("A batch of 1,000 inserts", Kind.LOAD, 1000, 1));

    private final TestDatabase database;
    private final Map<String, Integer> ports = new LinkedHashMap<>();
    private final List<Connection> connections = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private WidthBench(TestDatabase database) {
        this.database = database;
        FRONT_ENDS.forEach(frontEnd -> ports.put(frontEnd, Ports.free()));
    }

    public static void main(String[] arguments) throws Exception {
        System.setProperty("http.maxConnections", "16");
        System.out.println("| Database | Work | Direct, a second | " + String.join(" | ", FRONT_ENDS) + " |");
        if (Race.isChosen(arguments, "postgresql")) {
            new WidthBench(PostgresServer.shared().createDatabase()).run();
        }
        if (Race.isChosen(arguments, "mysql")) {
            new WidthBench(MariaDbServer.shared().createDatabase()).run();
        }
        if (Race.isChosen(arguments, "sqlite")) {
            new WidthBench(EmbeddedDatabases.sqlite()).run();
        }
    }

    private void run() throws Exception {
        fill();
        Path endpoints = Files.writeString(Files.createTempFile("sqlrelay-endpoints-", ".conf"), Workload.ENDPOINTS);
        String listeners = FRONT_ENDS.stream()
                .map(frontEnd -> RelayProcess.listener(frontEnd, port(frontEnd)))
                .collect(Collectors.joining())
                .replace("protocol='http'", "protocol='http' endpoints='" + endpoints + "'");
        String xml = RelayProcess.xml(database, listeners)
                .replaceFirst("<user .*?/>", "<user user='bench' password='" + PASSWORD + "'/>");
        try (RelayProcess relay = new RelayProcess(xml, port("http"), "")) {
            for (Workload workload : WORKLOADS) {
                race(workload);
            }
            System.out.printf("(the relay peaked at %d MB)%n", relay.megabytes("VmHWM"));
        } finally {
            threads.shutdownNow();
            Files.delete(endpoints);
        }
    }

    private void fill() throws SQLException {
        database.execute(
                "create table item (id integer primary key, name varchar(40), price decimal(10,2), note varchar(100))",
                "create table loaded (id integer, name varchar(40))");
        try (Connection connection = database.connect();
                PreparedStatement insert = connection.prepareStatement("insert into item values (?, ?, ? / 4.0, ?)")) {
            connection.setAutoCommit(false);
            for (int id = 0; id < Workload.TABLE_ROWS; id++) {
                insert.setInt(1, id);
                insert.setString(2, "name " + id);
                insert.setInt(3, id % 9973);
                insert.setString(4, "note ".repeat(1 + id % 17));
                insert.addBatch();
            }
            insert.executeBatch();
            connection.commit();
        }
    }

    private void race(Workload workload) throws Exception {
        Race<Double> race = new Race<>();
        List<String> ways = new ArrayList<>(FRONT_ENDS);
        ways.add(DIRECT);
        for (String way : ways) {
            List<Step> clients = new ArrayList<>();
            for (int client = 0; client < workload.clients(); client++) {
                Step step = open(way, workload);
                clients.addAll(step == null ? List.of() : List.of(step));
            }
            if (!clients.isEmpty()) {
                perSecond(clients, WARM_UP_TURNS * TURN_NANOS);
                race.add(way, () -> perSecond(clients, TURN_NANOS));
            }
        }
        double direct = race.run().median(DIRECT, rate -> rate);
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %,.0f | %s |%n",
                database.dbase(),
                workload.name(),
                direct,
                FRONT_ENDS.stream()
                        .map(way -> String.format(Locale.ROOT, "%.2f", race.median(way, rate -> rate) / direct))
                        .collect(Collectors.joining(" | "))
                        .replace("NaN", ""));
        for (Connection connection : connections) {
            connection.close();
        }
        connections.clear();
    }

    private @Nullable Step open(String way, Workload workload) throws SQLException {
        if (way.equals("http")) {
            String login = Base64.getEncoder().encodeToString(("bench:" + PASSWORD).getBytes(UTF_8));
            return workload.through(URI.create("http://127.0.0.1:" + port(way)), "Basic " + login);
        }
        Connection connection = way.equals(DIRECT)
                ? database.connect()
                : DriverManager.getConnection(url(way).formatted(port(way)), "bench", PASSWORD);
        connections.add(connection);
        return workload.through(connection);
    }

    private static String url(String frontEnd) {
        return switch (frontEnd) {
            case "postgresql" -> "jdbc:postgresql://127.0.0.1:%d/bench";
            case "mysql" -> "jdbc:mariadb://127.0.0.1:%d/bench";
            default -> "jdbc:sqlrelay://127.0.0.1:%d";
        };
    }

    private int port(String frontEnd) {
        return ports.getOrDefault(frontEnd, 0);
    }

    private double perSecond(List<Step> clients, long nanos) throws Exception {
        long began = System.nanoTime();
        List<Callable<Integer>> turns = clients.stream()
                .<Callable<Integer>>map(client -> () -> {
                    int steps = 0;
                    do {
                        client.run();
                        steps++;
                    } while (System.nanoTime() - began < nanos);
                    return steps;
                })
                .toList();
        long steps = 0;
        for (Future<Integer> turn : threads.invokeAll(turns)) {
            steps += turn.get();
        }
        return steps * 1e9 / (double) (System.nanoTime() - began);
    }
}
