package sqlrelay.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.HaProxy;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.TestDatabase;

/** The relay, HAProxy in TCP mode and a direct connection, side by side under sysbench at 64 threads. */
public final class MysqlBench {
    private static final int WARM_UP_SECONDS = 30;

    private record Case(String name, String script, String preparedStatements) {}

    private static final List<Case> CASES = List.of(
            new Case("point-select", "oltp_point_select", "auto"),
            new Case("point-select-text", "oltp_point_select", "disable"),
            new Case("read-write", "oltp_read_write", "auto"));

    private final TestDatabase database;
    private final String name;

    private MysqlBench(TestDatabase database) {
        this.database = database;
        this.name = Objects.requireNonNull(database.queryText("select database()"));
    }

    public static void main(String[] arguments) throws Exception {
        int relayPort = Ports.free();
        try (MariaDbServer server = MariaDbServer.start("innodb-buffer-pool-size=512M", "innodb-log-file-size=256M")) {
            MysqlBench bench = new MysqlBench(server.createDatabase());
            bench.sysbench(server.port(), "oltp_read_write", "prepare");
            String xml = RelayProcess.xml(bench.database, RelayProcess.listener("mysql", relayPort));
            try (HaProxy proxy = new HaProxy("", server.port());
                    RelayProcess relay = new RelayProcess(xml, relayPort, "")) {
                System.out.printf(
                        "%-18s %9s %9s %9s %9s %10s%n",
                        "per second", "direct", "HAProxy", "relay", "x direct", "x HAProxy");
                for (Case each : CASES) {
                    if (Race.isChosen(arguments, each.name())) {
                        bench.race(each, server.port(), proxy.port(), relayPort);
                    }
                }
                System.out.println("The relay's peak memory: " + relay.megabytes("VmHWM") + " MB");
            }
        }
    }

    private void race(Case chosen, int directPort, int proxyPort, int relayPort) throws Exception {
        run(chosen, relayPort, WARM_UP_SECONDS);
        Race<Double> race = new Race<Double>()
                .add("direct", () -> run(chosen, directPort, Race.SECONDS))
                .add("proxy", () -> run(chosen, proxyPort, Race.SECONDS))
                .add("relay", () -> run(chosen, relayPort, Race.SECONDS))
                .run();
        double direct = race.median("direct", rate -> rate);
        double proxy = race.median("proxy", rate -> rate);
        double relay = race.median("relay", rate -> rate);
        System.out.printf(
                "%-18s %9.0f %9.0f %9.0f %9.2f %10.2f%n",
                chosen.name(), direct, proxy, relay, relay / direct, relay / proxy);
    }

    private double run(Case chosen, int port, int seconds) {
        String report = sysbench(
                port,
                chosen.script(),
                "--threads=64",
                "--time=" + seconds,
                "--db-ps-mode=" + chosen.preparedStatements(),
                "run");
        return Reports.number("transactions: +\\d+ +\\(([\\d.]+) per sec", report);
    }

    private String sysbench(int port, String... arguments) {
        List<Object> words = new ArrayList<>(List.of(
                Command.require("sysbench"),
                "--mysql-host=127.0.0.1",
                "--mysql-port=" + port,
                "--mysql-user=" + database.user(),
                "--mysql-password=" + database.password(),
                "--mysql-db=" + name,
                "--table-size=100000",
                "--rand-type=uniform"));
        words.addAll(List.of(arguments));
        return Command.of(words).output();
    }
}
