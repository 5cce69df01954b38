package sqlrelay.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import sqlrelay.bench.TimedProcesses.Run;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/**
 * {@code query} through a relay: a large export against {@code psql --csv} on a direct connection, its memory at ten
 * times the size, and its start-up against {@code java -version}. The cases are rows, memory and startup.
 */
public final class QueryBench {
    private static final int ROWS = 2_000_000;
    private static final int STARTS = 5;
    private static final String ALL = "select * from orders";

    private final PostgresDatabase database;
    private final int port;
    private final Path folder = Files.createTempDirectory("sqlrelay-bench-");
    private final TimedProcesses processes;

    private QueryBench(PostgresDatabase database, int port) throws IOException {
        this.database = database;
        this.port = port;
        this.processes = new TimedProcesses(folder, database.environment());
    }

    public static void main(String[] arguments) throws Exception {
        PostgresDatabase database = PostgresServer.shared().withUsualLogins().createDatabase();
        int port = Ports.free();
        QueryBench bench = new QueryBench(database, port);
        String xml = RelayProcess.xml(database, RelayProcess.listener("sqlrclient", port));
        try (RelayProcess relay = new RelayProcess(xml, port, "")) {
            if (Race.isChosen(arguments, "startup")) {
                bench.startup();
            }
            if (Race.isChosen(arguments, "rows") || Race.isChosen(arguments, "memory")) {
                database.execute("create unlogged table orders as " + orders(ROWS), "vacuum (freeze, analyze) orders");
            }
            if (Race.isChosen(arguments, "rows")) {
                bench.rows();
            }
            if (Race.isChosen(arguments, "memory")) {
                bench.memory(relay);
            }
        } finally {
            Command.of("rm", "-rf", bench.folder).output();
        }
    }

    /** A query that makes up this many rows. */
    static String orders(int rows) {
        return """
                select n as id, 'customer ' || n %% 9973 as customer, (n %% 100000 / 100.0)::numeric(10,2) as total,
                  timestamp '2024-01-01' + n * interval '1 second' as placed,
                  case when n %% 10 > 0 then md5(n::text) when n %% 20 > 0 then 'a "quoted", note' end as note
                from generate_series(1, %d) n""".formatted(rows);
    }

    private void rows() throws Exception {
        Path direct = folder.resolve("psql.csv");
        Path relayed = folder.resolve("query.csv");
        Path quoted = folder.resolve("quoted.csv");
        Race<Run> race = new Race<Run>()
                .add("psql --csv", () -> processes.run(direct, List.of("psql", "-X", "--csv", "-c", ALL)))
                .add("query", () -> processes.run(quoted, query(ALL)))
                .add("query --format csv", () -> processes.run(relayed, query(ALL, "--format", "csv", "--header")))
                .run();
        try (Stream<String> lines = Files.lines(quoted)) {
            if (Files.mismatch(direct, relayed) >= 0 || lines.count() != ROWS) {
                throw new AssertionError("the outputs differ");
            }
        }
        System.out.printf("%,d rows to a file   seconds  speed  peak MB%n", ROWS);
        for (String name : List.of("psql --csv", "query", "query --format csv")) {
            double seconds = race.median(name, Run::seconds);
            System.out.printf(
                    "%-26s %7.2f %5.2fx %8.0f%n",
                    name,
                    seconds,
                    race.median("psql --csv", Run::seconds) / seconds,
                    race.median(name, Run::megabytes));
        }
    }

    private void memory(RelayProcess relay) throws Exception {
        System.out.println("rows         query's peak MB  relay's peak MB");
        for (int times : List.of(1, 10)) {
            Run run = processes.run(
                    Path.of("/dev/null"), query("select orders.* from orders, generate_series(1, " + times + ")"));
            System.out.printf("%,10d %17.0f %16d%n", ROWS * times, run.megabytes(), relay.megabytes("VmHWM"));
        }
    }

    private void startup() throws Exception {
        Race<Double> race = new Race<Double>()
                .add("java -version", () -> meanStart(List.of("java", "-version")))
                .add("query", () -> meanStart(query("select 1")))
                .add("query with a flag", () -> meanStart(query("select 1", "--header")))
                .run();
        System.out.println("select 1                 ms  ratio");
        for (String name : List.of("java -version", "query", "query with a flag")) {
            double seconds = race.median(name, time -> time);
            System.out.printf(
                    "%-22s %4.0f %5.1fx%n", name, seconds * 1000, seconds / race.median("java -version", time -> time));
        }
    }

    private List<String> query(String... more) {
        return RelayProcess.tool("query", port, database, more);
    }

    private double meanStart(List<String> command) throws Exception {
        double total = 0;
        for (int count = 0; count < STARTS; count++) {
            total += processes.time(Path.of("/dev/null"), command);
        }
        return total / STARTS;
    }
}
