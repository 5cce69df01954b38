package sqlrelay.bench;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import sqlrelay.bench.Workload.Kind;
import sqlrelay.bench.Workload.Step;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.TestDatabase;

/**
 * Every front end on every kind of back end, beside the database's own JDBC driver. Cases narrow it down by database
 * (PostgreSQL, MariaDB, SQLite, H2, Firebird), by work (row, clients, scan, update, batch) and by front end.
 */
public final class WidthBench {
    private static final String DIRECT = "direct";
    private static final String USER = "bench";
    private static final String PASSWORD = "bench-secret";
    private static final List<String> DATABASES = List.of("PostgreSQL", "MariaDB", "SQLite", "H2", "Firebird");
    private static final List<String> FRONT_ENDS = List.of("postgresql", "mysql", "sqlrclient", "http");
    private static final List<Workload> WORKLOADS = List.of(
            new Workload("row", "A row by key, 1 client", Kind.LOOK_UP, 1, 1),
            new Workload("clients", "The same, 10 clients", Kind.LOOK_UP, 1, 10),
            new Workload("scan", "A scan of 1,000 rows", Kind.SCAN, 1000, 1),
            new Workload("scan", "A scan of 10,000 rows", Kind.SCAN, 10_000, 1),
            new Workload("update", "An update by key", Kind.UPDATE, 1, 1),
            new Workload("batch", "A batch of 100 inserts", Kind.LOAD, 100, 1),
            new Workload("batch", "A batch of 1,000 inserts", Kind.LOAD, 1000, 1));
    private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(Race.SECONDS) / 15;
    private static final long WARM_UP_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MOST_WARM_UP_NANOS = TimeUnit.SECONDS.toNanos(3L * Race.SECONDS);
    private static final int HOT_ROWS = 20_000;

    /** The code is warm once the compilers of both processes work for less than this part of a round. */
    private static final double WARM_SHARE = 0.05;

    private record Turn(double steps, double perSecond, double relayMicros) {}

    /** A database, and the port of each front end of its instance. */
    private record Target(String name, TestDatabase database, Map<String, Integer> ports) {
        String instance(Path endpoints) {
            String listeners = ports.entrySet().stream()
                    .map(port -> RelayProcess.listener(port.getKey(), port.getValue()))
                    .collect(Collectors.joining())
                    .replace("protocol='http'", "protocol='http' endpoints='" + endpoints + "'");
            return RelayProcess.xml(database, listeners)
                    .replaceAll("</?instances>", "")
                    .replace("id=\"bench\"", "id='" + name + "'")
                    .replaceFirst("<user .*?/>", "<user user='" + USER + "' password='" + PASSWORD + "'/>");
        }

        int port(String frontEnd) {
            return ports.getOrDefault(frontEnd, 0);
        }

        Connection connect(String way) throws SQLException {
            String url =
                    switch (way) {
                        case "postgresql" -> "jdbc:postgresql://127.0.0.1:%d/" + name;
                        case "mysql" -> "jdbc:mariadb://127.0.0.1:%d/" + name;
                        default -> "jdbc:sqlrelay://127.0.0.1:%d";
                    };
            return way.equals(DIRECT)
                    ? database.connect()
                    : DriverManager.getConnection(url.formatted(port(way)), USER, PASSWORD);
        }
    }

    private final RelayProcess relay;
    private final List<String> frontEnds;
    private final ExecutorService threads;

    private WidthBench(RelayProcess relay, List<String> frontEnds, ExecutorService threads) {
        this.relay = relay;
        this.frontEnds = frontEnds;
        this.threads = threads;
    }

    public static void main(String[] arguments) throws Exception {
        List<String> works = WORKLOADS.stream().map(Workload::id).distinct().toList();
        for (String argument : arguments) {
            if (!DATABASES.contains(argument) && !works.contains(argument) && !FRONT_ENDS.contains(argument)) {
                throw new IllegalArgumentException("the cases are " + List.of(DATABASES, works, FRONT_ENDS));
            }
        }
        List<Workload> workloads = WORKLOADS.stream()
                .filter(workload -> chosen(arguments, works).contains(workload.id()))
                .toList();
        List<Target> targets =
                chosen(arguments, DATABASES).stream().map(WidthBench::target).toList();
        Path endpoints = Files.writeString(Files.createTempFile("sqlrelay-endpoints-", ".conf"), Workload.ENDPOINTS);
        String xml = targets.stream()
                .map(target -> target.instance(endpoints))
                .collect(Collectors.joining("", "<instances>", "</instances>"));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (RelayProcess relay =
                new RelayProcess(xml, targets.get(targets.size() - 1).port("http"), "")) {
            WidthBench bench = new WidthBench(relay, chosen(arguments, FRONT_ENDS), threads);
            System.out.println("| Database | Work | Direct, a second | " + String.join(" | ", bench.frontEnds) + " |");
            for (Target target : targets) {
                fill(target);
                for (Workload workload : workloads) {
                    bench.race(target, workload);
                }
            }
        } finally {
            threads.shutdownNow();
            Files.delete(endpoints);
        }
    }

    /** Those that the arguments name, or else all. */
    private static List<String> chosen(String[] arguments, List<String> names) {
        List<String> named = names.stream().filter(List.of(arguments)::contains).toList();
        return named.isEmpty() ? names : named;
    }

    private static Target target(String name) {
        TestDatabase database = TestDatabase.create(name.toLowerCase(Locale.ROOT));
        Map<String, Integer> ports = new LinkedHashMap<>();
        FRONT_ENDS.forEach(frontEnd -> ports.put(frontEnd, Ports.free()));
        return new Target(name, database, ports);
    }

    /** H2's database is in memory, so the relay has a copy of its own. */
    private static void fill(Target target) throws SQLException {
        for (String way : target.name().equals("H2") ? List.of(DIRECT, "sqlrclient") : List.of(DIRECT)) {
            try (Connection connection = target.connect(way)) {
                Workload.createTables(connection);
            }
        }
    }

    private void race(Target target, Workload workload) throws Exception {
        List<AutoCloseable> opened = new ArrayList<>();
        Map<String, List<Step>> ways = new LinkedHashMap<>();
        for (String frontEnd : frontEnds) {
            ways.put(frontEnd, clients(target, frontEnd, workload, opened));
        }
        ways.put(DIRECT, clients(target, DIRECT, workload, opened));
        for (List<Step> clients : ways.values()) {
            makeHot(clients, workload);
        }
        boolean isWarm = awaitCompilers(ways.values());
        Race<Turn> race = new Race<>();
        ways.forEach((way, clients) -> race.add(way, () -> turn(clients, TURN_NANOS)));
        double direct = race.run().median(DIRECT, Turn::perSecond);
        System.out.printf(Locale.ROOT, "| %s | %s | %,.0f |", target.name(), workload.name(), direct);
        for (String way : frontEnds) {
            System.out.printf(
                    Locale.ROOT,
                    " %.2f (%,.0f) |",
                    race.median(way, Turn::perSecond) / direct,
                    race.median(way, Turn::relayMicros));
        }
        System.out.println(isWarm ? "" : " still compiling");
        for (AutoCloseable connection : opened) {
            connection.close();
        }
    }

    private static List<Step> clients(Target target, String way, Workload workload, List<AutoCloseable> opened)
            throws IOException, SQLException {
        List<Step> clients = new ArrayList<>();
        while (clients.size() < workload.clients()) {
            if (way.equals("http")) {
                HttpSocket socket = new HttpSocket(target.port(way), USER, PASSWORD);
                opened.add(socket);
                clients.add(workload.through(socket));
            } else {
                Connection connection = target.connect(way);
                opened.add(connection);
                clients.add(workload.through(connection));
            }
        }
        return clients;
    }

    /** The optimizing compiler starts on a method only after thousands of calls, so its silence alone proves nothing. */
    private void makeHot(List<Step> clients, Workload workload) throws Exception {
        long deadline = System.nanoTime() + MOST_WARM_UP_NANOS / 2;
        for (double rows = 0; rows < HOT_ROWS && System.nanoTime() - deadline < 0; ) {
            rows += turn(clients, WARM_UP_TURN_NANOS).steps() * workload.rows();
        }
    }

    /** False if the time ran out first. */
    private boolean awaitCompilers(Collection<List<Step>> ways) throws Exception {
        long deadline = System.nanoTime() + MOST_WARM_UP_NANOS;
        for (long began = System.nanoTime(); began - deadline < 0; began = System.nanoTime()) {
            long compiled = compilerNanos();
            for (List<Step> clients : ways) {
                turn(clients, WARM_UP_TURN_NANOS);
            }
            if (Math.abs(compilerNanos() - compiled) < WARM_SHARE * (System.nanoTime() - began)) {
                return true;
            }
        }
        return false;
    }

    private long compilerNanos() throws IOException {
        return relay.cpuNanos("Compiler")
                + TimeUnit.MILLISECONDS.toNanos(
                        ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
    }

    private Turn turn(List<Step> clients, long nanos) throws Exception {
        long cpu = relay.cpuNanos("") - relay.cpuNanos("Compiler");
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
        double steps = 0;
        for (Future<Integer> turn : threads.invokeAll(turns)) {
            steps += turn.get();
        }
        double seconds = (System.nanoTime() - began) / 1e9;
        return new Turn(steps, steps / seconds, (relay.cpuNanos("") - relay.cpuNanos("Compiler") - cpu) / 1e3 / steps);
    }
}
