package sqlrelay.daemons.replication.engine;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sqlrelay.config.ConnectString;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MyEndpoint;
import sqlrelay.daemons.commit.CommitDialect;
import sqlrelay.daemons.replication.plan.Relation;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.replication.plan.WritePlan.Lock;
import sqlrelay.daemons.replication.plan.WritePlan.Question;

/**
 * Locks are rows of {@code sqlrelay_locks}: slot 0 is the gate and holds the version, slot 1 marks a schema change under
 * way, and tables share the rest. Time, chance and ids are given as in a binary log, by session variables.
 */
public final class MariaDbEngine implements Engine {
    /** Gives the mark of a schema change, and fails while the change's own relay still holds the gate. */
    public static final String ABANDONED_CHANGE = "SET STATEMENT innodb_lock_wait_timeout = 0 FOR"
            + " SELECT SUM(IF(slot = 1, n, 0)) FROM sqlrelay_locks FORCE INDEX (PRIMARY) WHERE slot IN (0, 1) LOCK IN SHARE MODE";

    private static final int TABLE_SLOTS = 1021;
    private static final int CONTEXT_COLUMNS = 4;
    private static final long LARGEST_SEED = 0x3FFFFFFF;
    private static final String LOCKS = " FROM sqlrelay_locks FORCE INDEX (PRIMARY) WHERE slot IN ";
    private static final Set<Long> PASSING = Set.of(1040L, 1053L, 1205L, 1213L, 1317L, 1613L, 1614L, 1927L, 1969L);

    /** Sets the mark of a schema change from one number to another; 0 is none. */
    public static String markChange(long from, long to) {
        return "UPDATE sqlrelay_locks SET n = %d WHERE slot = 1 AND n = %d".formatted(to, from);
    }

    /** An expression for a table's AUTO_INCREMENT. */
    public static String nextId(Relation table) {
        return "(SELECT MAX(auto_increment) FROM information_schema.tables WHERE table_schema = DATABASE()"
                + " AND LOWER(table_name) = '" + table.name().replace("'", "''") + "')";
    }

    @Override
    public CommitDialect commits() {
        return CommitDialect.MARIADB;
    }

    @Override
    public List<String> setUp() {
        return List.of(
                "CREATE TABLE IF NOT EXISTS sqlrelay_locks (slot int PRIMARY KEY, n bigint NOT NULL) ENGINE=InnoDB",
                "INSERT IGNORE INTO sqlrelay_locks SELECT seq, 0 FROM seq_0_to_" + (TABLE_SLOTS + 1),
                "CREATE TABLE IF NOT EXISTS sqlrelay_copies (id int PRIMARY KEY, roster blob NOT NULL) ENGINE=InnoDB");
    }

    @Override
    public String poll() {
        return "SELECT (SELECT roster FROM sqlrelay_copies), (SELECT n FROM sqlrelay_locks WHERE slot = 1),"
                + " @sqlrelay_connection := IFNULL(@sqlrelay_connection, CONCAT(UUID()))";
    }

    @Override
    public List<String> catalog() {
        return Scripts.statements("mariadb-catalog.sql").stream()
                .map(query -> "SET STATEMENT sql_mode = '', sql_select_limit = 18446744073709551615 FOR " + query)
                .toList();
    }

    @Override
    public String settings() {
        return Stream.of(
                        "time_zone",
                        "system_time_zone",
                        "sql_mode",
                        "collation_database",
                        "auto_increment_increment",
                        "auto_increment_offset",
                        "innodb_autoinc_lock_mode")
                .map("SELECT '%1$s', CONCAT(@@%1$s), CONCAT(@@%1$s)"::formatted)
                .collect(Collectors.joining(" UNION ALL ", "", " ORDER BY 1"));
    }

    /** All its reads are then locking ones, which wait for a transaction that is still prepared. */
    @Override
    public List<String> beginCurrent(String begin) {
        return List.of("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", begin);
    }

    @Override
    public List<String> leadPrelude(WritePlan plan, String seed) {
        String slots = plan.lockKeys().stream()
                .map(key -> "," + (2 + key % TABLE_SLOTS))
                .collect(joining());
        StringJoiner select = new StringJoiner(", ", "SELECT ", "");
        select.add("SUM(IF(slot = 0, n, 0)), SUM(IF(slot = 1, n, 0)), DATABASE(), CURRENT_USER(), @@timestamp");
        for (Question question : plan.questions()) {
            select.add(
                    question.times() == 1
                            ? question.sql()
                            : "(SELECT GROUP_CONCAT(%s) FROM seq_1_to_%d)".formatted(question.sql(), question.times()));
        }
        if (forcesIdOnAll(plan)) {
            select.add(nextId(plan.counted().iterator().next()));
        }
        String shared = " LIMIT 1 LOCK IN SHARE MODE";
        if (plan.lock() == Lock.DATABASE) {
            return List.of(select + LOCKS + "(0) LIMIT 1 FOR UPDATE");
        }
        if (plan.lock() == Lock.ROWS || slots.isEmpty()) {
            return List.of(select + LOCKS + "(0,1" + slots + ")" + shared);
        }
        return List.of(
                "SELECT COUNT(*)" + LOCKS + "(0,1)" + shared,
                "SELECT COUNT(*)" + LOCKS + "(" + slots.substring(1) + ") FOR UPDATE",
                select + LOCKS + "(0,1)" + shared);
    }

    @Override
    public Context context(String[] row) {
        return new Context(Long.parseLong(row[0]), !row[1].equals("0"), false, List.of(row[2]), row[3]);
    }

    @Override
    public Choices choices(WritePlan plan, String seed, String[] row) {
        int at = CONTEXT_COLUMNS + 1;
        List<List<String>> answers = new ArrayList<>();
        for (int question = 0; question < plan.questions().size(); question++) {
            answers.add(List.of(Objects.toString(row[at++], "NULL").split(",")));
        }
        String insertId = forcesIdOnAll(plan) ? Objects.toString(row[at], "") : "";
        return new Choices(row[CONTEXT_COLUMNS], "", seed, answers, List.of(), insertId);
    }

    @Override
    public boolean chooses(WritePlan plan) {
        return plan.usesClock() || plan.usesChance() || !plan.questions().isEmpty() || forcesIdOnAll(plan);
    }

    /** A follower's own reads wait for whatever is prepared there. */
    @Override
    public List<String> followerPrelude(WritePlan plan, Choices choices, boolean settles) {
        return Sequences.follow(this::align, plan, choices);
    }

    @Override
    public List<String> before(WritePlan plan) {
        return List.of();
    }

    @Override
    public String statement(WritePlan plan, Choices choices) {
        String sql = plan.template().fill(choices.answers());
        StringJoiner settings = new StringJoiner(", ");
        if (plan.usesClock()) {
            settings.add("timestamp = " + choices.now());
        }
        if (plan.usesChance()) {
            settings.add("rand_seed1 = " + seed(choices, 0)).add("rand_seed2 = " + seed(choices, 8));
        }
        if (!choices.insertId().isEmpty()) {
            settings.add("insert_id = " + choices.insertId());
        }
        if (settings.length() == 0) {
            return sql;
        }
        int at = plan.settingsAt();
        return at < 0
                ? "SET STATEMENT " + settings + " FOR " + sql
                : sql.substring(0, at) + " " + settings + "," + sql.substring(at);
    }

    @Override
    public List<String> after(WritePlan plan) {
        return List.of();
    }

    @Override
    public List<String> impatient(String statement) {
        String own = "(?i)^SET STATEMENT ";
        String setting = "SET STATEMENT innodb_lock_wait_timeout = 0";
        String merged = statement.replaceFirst(own, setting + ", ");
        return List.of(merged.equals(statement) ? setting + " FOR " + statement : merged);
    }

    @Override
    public String identity() {
        return "SELECT @@hostname, @@datadir, DATABASE()";
    }

    @Override
    public String raiseVersion() {
        return "UPDATE sqlrelay_locks SET n = n + 1 WHERE slot = 0";
    }

    @Override
    public String positions(Collection<Relation> sequences) {
        return sequences.stream()
                .map(sequence -> "(SELECT next_not_cached_value FROM " + sequence.sql() + ")")
                .collect(joining(", ", "CONCAT_WS(';', ", ")"));
    }

    /** SETVAL never goes back. */
    @Override
    public String align(Relation sequence, String position, boolean exactly) {
        return "DO SETVAL(" + sequence.sql() + ", " + position + ")";
    }

    @Override
    public String digest(Relation table) {
        // The text of a FLOAT has only six digits.
        String values = table.columns().stream()
                .filter(column -> !column.isVirtual())
                .map(column ->
                        column.type().startsWith("float") ? "CAST(" + column.sql() + " AS DOUBLE)" : column.sql())
                .map(value -> "IFNULL(MD5(" + value + "), '-')")
                .map(", "::concat)
                .collect(joining());
        return "SELECT COUNT(*), SUM(CAST(CONV(LEFT(MD5(CONCAT_WS('', ''%s)), 15), 16, 10) AS UNSIGNED)) FROM %s LOCK IN SHARE MODE"
                .formatted(values, table.sql());
    }

    @Override
    public boolean isPassing(RelayError error) {
        return PASSING.contains(error.number());
    }

    @Override
    public List<ProcessBuilder> reseed(ConnectString lead, ConnectString copy) {
        String database = "`" + copy.get("db").orElseThrow().replace("`", "``") + "`";
        String empty = ("SET @collation = @@collation_database; DROP DATABASE %1$s; CREATE DATABASE %1$s; USE %1$s;"
                        + " EXECUTE IMMEDIATE CONCAT('ALTER DATABASE COLLATE ', @collation)")
                .formatted(database);
        List<String> options =
                new ArrayList<>(List.of("--single-transaction", "--routines", "--hex-blob", "--skip-add-locks"));
        // Every relay makes these again as soon as they are gone.
        for (String own : List.of("locks", "copies", "copy_commits")) {
            options.add("--ignore-table=" + lead.get("db").orElseThrow() + "."
                    + commits().table(own));
        }
        return List.of(
                program(lead, "mariadb-dump", options.toArray(String[]::new)),
                program(copy, "mariadb", "--binary-mode", "--comments", "--init-command=" + empty));
    }

    private static ProcessBuilder program(ConnectString keys, String name, String... options) {
        MyEndpoint server = new MyEndpoint(keys);
        List<String> command = new ArrayList<>(List.of(name, "--no-defaults", "--default-character-set=utf8mb4"));
        command.add("--user=" + server.value("user", ""));
        command.addAll(
                server.socket() != null
                        ? List.of("--socket=" + server.socket())
                        : List.of("--protocol=tcp", "--host=" + server.host(), "--port=" + server.port()));
        if (!server.sslMode().equals("disable")) {
            command.add(server.sslMode().startsWith("verify") ? "--ssl-verify-server-cert" : "--ssl");
        }
        Map.of("sslca", "--ssl-ca=", "sslcert", "--ssl-cert=", "sslkey", "--ssl-key=")
                .forEach((key, option) -> keys.get(key).ifPresent(file -> command.add(option + file)));
        command.addAll(List.of(options));
        command.addAll(List.of("--", server.value("db", "")));
        ProcessBuilder program = new ProcessBuilder(command);
        program.environment().put("MYSQL_PWD", server.value("password", ""));
        return program;
    }

    /** Otherwise the lead chooses as it goes, and tells. */
    private static boolean forcesIdOnAll(WritePlan plan) {
        return plan.counted().size() == 1
                && (plan.takesData() || !plan.counted().contains(plan.target()));
    }

    private static long seed(Choices choices, int from) {
        return Long.parseLong(choices.seed().substring(from, from + 8), 16) % LARGEST_SEED;
    }
}
