package sqlrelay.daemons.backend.mysql.monitor;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.topology.Dialect;
import sqlrelay.daemons.topology.Position;
import sqlrelay.daemons.topology.Report;
import sqlrelay.daemons.topology.Report.Descent;
import sqlrelay.daemons.topology.Report.Upstream;

/** Asks a MariaDB or MySQL server whether it takes writes, whom it follows and which GTIDs it has. */
final class MyProbe implements Dialect.Probe {
    private static final long NO_PRIVILEGE = 1227;
    private static final long SYNTAX_ERROR = 1064;
    private static final String NEEDS_PRIVILEGE =
            "the connect string's user needs REPLICA MONITOR and BINLOG MONITOR (on MySQL, REPLICATION CLIENT)";

    private static final List<String> DEFAULTS =
            List.of("sql_mode", "collation_server", "div_precision_increment", "group_concat_max_len", "lc_time_names");
    private static final String SETTINGS = DEFAULTS.stream()
            .map(name -> "@@GLOBAL." + name)
            .collect(Collectors.joining(
                    ", ",
                    ", IFNULL(DATABASE(), ''), SUBSTRING_INDEX(CURRENT_USER(), '@', 1),"
                            + " IF(@@GLOBAL.time_zone = 'SYSTEM', @@system_time_zone, @@GLOBAL.time_zone), ",
                    ""));
    private static final String OF_MARIADB = "SELECT @@GLOBAL.read_only, @@GLOBAL.server_id, @@log_bin,"
            + " @@GLOBAL.gtid_slave_pos, @@GLOBAL.gtid_binlog_pos" + SETTINGS;
    private static final String OF_MYSQL = "SELECT @@GLOBAL.read_only, @@server_uuid, @@GLOBAL.gtid_mode = 'ON',"
            + " @@GLOBAL.gtid_executed, ''" + SETTINGS;

    // Columns of the replica's status, after the two that MariaDB puts first for named connections.
    private static final int RECEIVING = 10;
    private static final int APPLYING = 11;
    private static final List<Integer> ONLY_THESE = List.of(12, 14, 16);
    private static final List<Integer> NOT_THESE = List.of(13, 15, 17);
    private static final int SKIPPED_SERVERS = 38;
    private static final List<Integer> MARIADB_DOMAINS = List.of(44, 45);
    private static final int SOURCE_ID = 39;
    private static final int SOURCE_UUID = 40;

    private record Source(Upstream upstream, String node, boolean complete, String problem) {}

    private final Queries server;
    private @Nullable Make make;

    /** Why what it logs may not be all that it writes, or empty. Only a restart changes its filters. */
    private String logProblem = "";

    MyProbe(Queries server) {
        this.server = server;
    }

    @Override
    public CompletableFuture<Report> report() {
        Make known = make;
        if (known == null) {
            return server.run(Make.VERSION)
                    .thenCombine(examineLog(), (rows, problem) -> {
                        logProblem = problem;
                        make = Make.of(rows.get(0)[0]);
                        return rows;
                    })
                    .thenCompose(found -> report());
        }
        // A promotion drops the source and then allows writes, so a writable server's source must be read second.
        CompletableFuture<List<String[]>> variables = server.run(known == Make.MARIADB ? OF_MARIADB : OF_MYSQL);
        CompletableFuture<Source> source = server.run(known.showStatus)
                .thenApply(rows -> sourceIn(rows, known))
                .exceptionallyCompose(this::sourceWithoutPrivilege);
        return variables.thenCombine(source, (rows, from) -> report(rows.get(0), from, known));
    }

    /** MySQL 8.4 has only the second spelling. */
    private CompletableFuture<String> examineLog() {
        return server.run("SHOW MASTER STATUS")
                .exceptionallyCompose(failure -> RelayError.from(failure).number() == SYNTAX_ERROR
                        ? server.run("SHOW BINARY LOG STATUS")
                        : CompletableFuture.failedFuture(failure))
                .thenApply(rows -> rows.isEmpty() || (rows.get(0)[2].isEmpty() && hidesNoRows(rows.get(0)[3]))
                        ? ""
                        : "the binary log has filters")
                .exceptionallyCompose(failure -> RelayError.from(failure).number() == NO_PRIVILEGE
                        ? CompletableFuture.completedFuture(NEEDS_PRIVILEGE)
                        : CompletableFuture.failedFuture(failure));
    }

    private Report report(String[] row, Source source, Make make) {
        Position position;
        Map<String, Long> absorbed;
        if (make == Make.MARIADB) {
            MariaDbGtids gtids = MariaDbGtids.parse(row[1], row[3], row[4]);
            position = gtids;
            absorbed = gtids.absorbed();
        } else {
            MySqlGtids gtids = MySqlGtids.parse(row[3]);
            position = gtids;
            absorbed = gtids.absorbed();
        }
        Map<String, String> defaults =
                new LinkedHashMap<>(Map.of("database", row[5], "user", row[6], "time_zone", row[7]));
        for (int index = 0; index < DEFAULTS.size(); index++) {
            defaults.put(DEFAULTS.get(index), row[8 + index]);
        }
        boolean numbered = isOn(row[2]) || (make == Make.MARIADB && source.upstream == Upstream.RUNNING);
        String unnumbered = make == Make.MARIADB ? "log_bin is off" : "gtid_mode is not ON";
        String ofLog = !numbered ? unnumbered : source.upstream == Upstream.RUNNING ? "" : logProblem;
        return new Report(
                isOn(row[0]),
                source.upstream,
                new Descent("", 0, row[1], source.node, absorbed),
                ofLog.isEmpty() && source.complete ? position : null,
                defaults,
                source.problem.isEmpty() ? ofLog : source.problem);
    }

    private static Source sourceIn(List<String[]> rows, Make make) {
        if (rows.isEmpty()) {
            return new Source(Upstream.NONE, "", true, "");
        }
        String[] row = Arrays.copyOfRange(rows.get(0), make == Make.MARIADB ? 2 : 0, rows.get(0).length);
        String node = row[make == Make.MARIADB ? SOURCE_ID : SOURCE_UUID];
        boolean stopped = row[RECEIVING].equals("No") && row[APPLYING].equals("No");
        boolean complete = rows.size() == 1 && !isFiltered(row, make);
        String problem = "";
        if (rows.size() > 1) {
            problem = "it has several sources";
        } else if (!complete) {
            problem = "it has replication filters";
        } else if (!row[RECEIVING].equals("Yes")) {
            problem = "it is not connected to its source"; // It may hold transactions that the source never had.
        }
        return new Source(
                stopped ? Upstream.STOPPED : Upstream.RUNNING, node.equals("0") ? "" : node, complete, problem);
    }

    /** A replica's position moves past what it skips. */
    private static boolean isFiltered(String[] row, Make make) {
        return ONLY_THESE.stream().anyMatch(column -> !row[column].isEmpty())
                || !NOT_THESE.stream().allMatch(column -> hidesNoRows(row[column]))
                || !row[SKIPPED_SERVERS].isEmpty()
                || (make == Make.MARIADB && MARIADB_DOMAINS.stream().anyMatch(column -> !row[column].isEmpty()));
    }

    /** Leaving out the server's own tables hides no rows of an application. */
    private static boolean hidesNoRows(String leftOut) {
        return Arrays.stream(leftOut.split(",", -1))
                .allMatch(name -> name.matches("|(mysql|sys|(information|performance)_schema)(\\..*)?"));
    }

    private CompletableFuture<Source> sourceWithoutPrivilege(Throwable failure) {
        RelayError error = RelayError.from(failure);
        if (error.number() != NO_PRIVILEGE) {
            return CompletableFuture.failedFuture(error);
        }
        // The first goes off while the source is down, which must not pass for a promotion.
        return server.run("SHOW GLOBAL STATUS WHERE Variable_name IN ('Slave_running', 'Slaves_running')")
                .thenApply(rows -> new Source(
                        rows.stream().anyMatch(row -> isOn(row[1])) ? Upstream.RUNNING : Upstream.NONE,
                        "",
                        true,
                        NEEDS_PRIVILEGE));
    }

    private static boolean isOn(String value) {
        return !value.equals("0") && !value.equals("OFF");
    }
}
