package sqlrelay.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/**
 * {@code backupschema} and {@code restoreschema} through a relay, against {@code pg_dump -Fc} and {@code pg_restore} on
 * a direct connection, and their memory at ten times the size. The cases are speed and memory.
 */
public final class BackupBench {
    private static final int ROWS = Race.setting("BENCH_ROWS", 2_000_000);

    private final PostgresDatabase database =
            PostgresServer.shared().withUsualLogins().createDatabase();
    private final int port = Ports.free();
    private final Path folder = Files.createTempDirectory("sqlrelay-bench-");
    private final TimedProcesses processes = new TimedProcesses(folder, database.environment());

    private BackupBench() throws IOException {}

    public static void main(String[] arguments) throws Exception {
        BackupBench bench = new BackupBench();
        String xml = RelayProcess.xml(bench.database, RelayProcess.listener("sqlrclient", bench.port));
        try (RelayProcess relay = new RelayProcess(xml, bench.port, "")) {
            if (Race.isChosen(arguments, "speed")) {
                bench.speed();
            }
            if (Race.isChosen(arguments, "memory")) {
                bench.memory(relay);
            }
        } finally {
            Command.of("rm", "-rf", bench.folder).output();
        }
    }

    private void speed() throws Exception {
        database.execute(
                "create table orders as " + QueryBench.orders(ROWS),
                "alter table orders add primary key (id)",
                "vacuum (freeze, analyze) orders");
        String dump = folder.resolve("dump").toString();
        String name = database.name();
        report(
                List.of("pg_dump -Fc", "backupschema", "backupschema --gzip"),
                new Race<TimedProcesses.Run>()
                        .add(
                                "pg_dump -Fc",
                                () -> run(
                                        List.of(PostgresServer.binary("pg_dump").toString(), "-Fc", "-f", dump)))
                        .add("backupschema", () -> run(tool("backupschema", "--output", "plain")))
                        .add("backupschema --gzip", () -> run(tool("backupschema", "--output", "gzip", "--gzip")))
                        .run());
        report(
                List.of("pg_restore", "restoreschema", "restoreschema of gzip"),
                new Race<TimedProcesses.Run>()
                        .add(
                                "pg_restore",
                                () -> restore(
                                        ROWS,
                                        List.of(
                                                PostgresServer.binary("pg_restore")
                                                        .toString(),
                                                "-d",
                                                name,
                                                dump)))
                        .add("restoreschema", () -> restore(ROWS, tool("restoreschema", "--input", "plain")))
                        .add("restoreschema of gzip", () -> restore(ROWS, tool("restoreschema", "--input", "gzip")))
                        .run());
    }

    private static void report(List<String> names, Race<TimedProcesses.Run> race) {
        System.out.printf("%,10d rows          seconds  speed  peak MB%n", ROWS);
        for (String name : names) {
            double seconds = race.median(name, TimedProcesses.Run::seconds);
            System.out.printf(
                    "%-24s %7.2f %5.2fx %8.0f%n",
                    name,
                    seconds,
                    race.median(names.get(0), TimedProcesses.Run::seconds) / seconds,
                    race.median(name, TimedProcesses.Run::megabytes));
        }
    }

    private void memory(RelayProcess relay) throws Exception {
        System.out.println("peak MB at rows  backupschema  restoreschema  relay");
        for (int times : List.of(1, 10)) {
            database.execute(
                    "drop table if exists orders",
                    "create unlogged table orders as select o.* from (%s) o, generate_series(1, %d)"
                            .formatted(QueryBench.orders(ROWS), times));
            double backup = run(tool("backupschema", "--output", "plain")).megabytes();
            double restore = restore((long) ROWS * times, tool("restoreschema", "--input", "plain"))
                    .megabytes();
            System.out.printf("%,15d %13.0f %14.0f %6d%n", ROWS * times, backup, restore, relay.megabytes("VmHWM"));
        }
    }

    private TimedProcesses.Run restore(long rows, List<String> command) throws Exception {
        database.execute("drop table orders", "checkpoint");
        TimedProcesses.Run run = run(command);
        if (database.queryLong("select count(*) from orders") != rows) {
            throw new AssertionError("rows are missing");
        }
        return run;
    }

    private TimedProcesses.Run run(List<String> command) throws Exception {
        return processes.run(Path.of("/dev/null"), command);
    }

    private List<String> tool(String name, String option, String backup, String... more) {
        List<String> words = RelayProcess.tool(
                name, port, database, option, folder.resolve(backup).toString());
        words.addAll(List.of(more));
        return words;
    }
}
