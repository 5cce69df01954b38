package sqlrelay.daemons.replication.engine;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import sqlrelay.config.ConnectString;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgEndpoint;
import sqlrelay.daemons.commit.CommitDialect;
import sqlrelay.daemons.commit.Likeness;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.replication.plan.Relation;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.replication.plan.WritePlan.Lock;
import sqlrelay.daemons.replication.plan.WritePlan.Question;

/** Locks are advisory ones. Time and chance come from stand-in functions, which read settings of the transaction. */
public final class PostgresEngine implements Engine {
    /** Waits until the transactions that are prepared on a copy now have ended. */
    public static final String SETTLE = "SELECT sqlrelay.settle()";

    /** One row, which changes when the transaction writes, empties or alters one of the user's lasting tables. */
    public static final String LASTING_WRITES = """
            WITH lasting AS (SELECT oid FROM pg_catalog.pg_class WHERE oid >= 16384 AND relpersistence <> 't' AND relkind IN ('r', 'm'))
            SELECT (SELECT sum(pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid)
                               + pg_stat_get_xact_tuples_deleted(oid)) FROM lasting), count(*)
              FROM pg_catalog.pg_locks JOIN lasting ON lasting.oid = relation
             WHERE pid = pg_backend_pid()
               AND (mode = 'AccessExclusiveLock' OR (mode = 'RowExclusiveLock' AND NOT current_setting('track_counts')::bool))""";

    /** The names of the built-in settings that the session or its transaction may have changed. */
    public static final String CHANGED_SETTINGS =
            "SELECT lower(name) FROM pg_catalog.pg_settings WHERE source = 'session' UNION ALL SELECT 'role'";

    private static final String PATH = "search_path";
    private static final int LOCK_CLASS = 0x53514C52;
    private static final int GATE = -1;
    private static final int CONTEXT_COLUMNS = 3;
    private static final String LIMIT_WAITS =
            "CASE current_setting('lock_timeout') WHEN '0'" + " THEN set_config('lock_timeout', '50s', true) END";
    private static final String CONTEXT = "pg_sequence_last_value('sqlrelay.version'),"
            + " current_setting('transaction_isolation'), array_to_string(current_schemas(false), chr(1))";
    private static final String MICROSECONDS = "(extract(epoch FROM pg_catalog.%s()) * 1000000)::int8::text";
    private static final String EMPTY_DATABASE = """
            DO $$DECLARE doomed text; BEGIN
              FOR doomed IN SELECT format('DROP EVENT TRIGGER IF EXISTS %I', evtname) FROM pg_event_trigger e
                  WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = e.oid AND deptype = 'e')
                UNION ALL SELECT format('DROP SCHEMA IF EXISTS %I CASCADE', nspname) FROM pg_namespace
                  WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
              LOOP EXECUTE doomed; END LOOP;
              CREATE SCHEMA public;
              GRANT USAGE ON SCHEMA public TO PUBLIC;
              IF current_setting('server_version_num')::int < 150000 THEN GRANT CREATE ON SCHEMA public TO PUBLIC;
              ELSE ALTER SCHEMA public OWNER TO pg_database_owner; END IF;
            END$$""";

    @Override
    public CommitDialect commits() {
        return CommitDialect.POSTGRESQL;
    }

    @Override
    public List<String> setUp() {
        return List.of(Scripts.read("postgresql-setup.sql"));
    }

    @Override
    public String poll() {
        return "SELECT (SELECT roster FROM sqlrelay.copies), 0, pg_backend_pid() || ' ' || pg_postmaster_start_time()";
    }

    @Override
    public List<String> catalog() {
        // One text, since outside a transaction that is all that the settings hold for. Compiling it would take
        // seconds.
        return List.of(String.join(
                ";\n",
                override(PATH, "'pg_catalog'"),
                override("jit", "'off'"),
                Scripts.read("postgresql-catalog.sql"),
                restore("jit"),
                restore(PATH)));
    }

    @Override
    public String settings() {
        return Likeness.POSTGRESQL;
    }

    @Override
    public List<String> beginCurrent(String begin) {
        return List.of("BEGIN ISOLATION LEVEL READ COMMITTED");
    }

    @Override
    public List<String> leadPrelude(WritePlan plan, String seed) {
        return List.of("SELECT " + leadList(plan, seed, Planner::literal));
    }

    /**
     * The select list of {@link #leadPrelude}. It is evaluated from left to right, so all after the locks is read under them.
     *
     * @param value spells a value that differs from one write to the next
     */
    public String leadList(WritePlan plan, String seed, UnaryOperator<String> value) {
        StringJoiner select = new StringJoiner(", ");
        select.add("concat(" + CommitDialect.DURABLY + ", " + locks(plan) + ")").add(CONTEXT);
        if (plan.usesClock()) {
            select.add(set("now", MICROSECONDS.formatted("now")));
            select.add(set("clock", MICROSECONDS.formatted("clock_timestamp")));
        }
        for (Question question : plan.questions()) {
            select.add(
                    question.times() == 1
                            ? question.sql()
                            : "(SELECT string_agg(%s::text, ',') FROM generate_series(1, %d))"
                                    .formatted(question.sql(), question.times()));
        }
        if (aligns(plan)) {
            select.add(positions(plan.sequences()));
        }
        if (plan.usesChance()) {
            select.add(set("seed", value.apply(seed)));
        }
        return select.toString();
    }

    @Override
    public Context context(String[] row) {
        return new Context(
                Long.parseLong(Objects.toString(row[1], "0")),
                false,
                !row[2].startsWith("read "),
                List.of(row[3].split("\1")),
                "");
    }

    @Override
    public Choices choices(WritePlan plan, String seed, String[] row) {
        int at = CONTEXT_COLUMNS + 1;
        String now = plan.usesClock() ? row[at++] : "";
        String clock = plan.usesClock() ? row[at++] : "";
        List<List<String>> answers = new ArrayList<>();
        for (int question = 0; question < plan.questions().size(); question++) {
            answers.add(List.of(row[at++].split(",")));
        }
        return new Choices(now, clock, seed, answers, aligns(plan) ? List.of(row[at].split(";")) : List.of(), "");
    }

    @Override
    public boolean chooses(WritePlan plan) {
        return plan.usesClock() || plan.usesChance() || !plan.questions().isEmpty() || aligns(plan);
    }

    @Override
    public List<String> followerPrelude(WritePlan plan, Choices choices, boolean settles) {
        String list = followerList(plan, choices, settles, Planner::literal);
        return list.isEmpty() ? List.of() : List.of("SELECT " + list);
    }

    /** The select list of {@link #followerPrelude}, which may be empty. */
    public String followerList(WritePlan plan, Choices choices, boolean settles, UnaryOperator<String> value) {
        StringJoiner select = new StringJoiner(", ");
        if (settles) {
            select.add("sqlrelay.settle()");
        }
        if (plan.usesClock()) {
            select.add(set("now", value.apply(choices.now()))).add(set("clock", value.apply(choices.clock())));
        }
        if (plan.usesChance()) {
            select.add(set("seed", value.apply(choices.seed())));
        }
        if (plan.notifies()) {
            select.add(set("silent", "'on'"));
        }
        Sequences.follow((sequence, position, exactly) -> alignment(sequence, position, exactly, value), plan, choices)
                .forEach(select::add);
        return select.toString();
    }

    @Override
    public List<String> before(WritePlan plan) {
        List<String> steps = new ArrayList<>(plan.before());
        for (Relation sequence : aligns(plan) ? plan.sequences() : List.<Relation>of()) {
            if (sequence.kind() == Relation.Kind.ODD_SEQUENCE) {
                // This makes the session forget the values that it has cached.
                steps.add("SELECT setval(%s, last_value, is_called) FROM %s"
                        .formatted(Planner.literal(sequence.sql()), sequence.sql()));
            }
        }
        if (plan.shadowsBuiltIns()) {
            steps.add(override(PATH, "'sqlrelay_same, pg_catalog, ' || current_setting('search_path')"));
        }
        return steps;
    }

    @Override
    public String statement(WritePlan plan, Choices choices) {
        return plan.template().fill(choices.answers());
    }

    @Override
    public List<String> after(WritePlan plan) {
        List<String> steps = new ArrayList<>(plan.shadowsBuiltIns() ? List.of(restore(PATH)) : List.of());
        steps.addAll(plan.after());
        return steps;
    }

    @Override
    public List<String> impatient(String statement) {
        return List.of("SET LOCAL lock_timeout = 1", statement);
    }

    @Override
    public String identity() {
        return "SELECT extract(epoch FROM pg_postmaster_start_time()), current_database()";
    }

    @Override
    public String raiseVersion() {
        return "SELECT sqlrelay.raise_version()";
    }

    @Override
    public String positions(Collection<Relation> sequences) {
        StringJoiner each = new StringJoiner(" UNION ALL ");
        int index = 0;
        for (Relation sequence : sequences) {
            each.add("SELECT %d n, last_value || ',' || is_called p FROM %s".formatted(index++, sequence.sql()));
        }
        return "(SELECT string_agg(p, ';' ORDER BY n) FROM (" + each + ") positions)";
    }

    @Override
    public String align(Relation sequence, String position, boolean exactly) {
        return "SELECT " + alignment(sequence, position, exactly, Planner::literal);
    }

    @Override
    public String digest(Relation table) {
        return digest(table.sql());
    }

    /** A digest of the definitions that hold a date or a time. */
    public static String digestOfTimes() {
        return Scripts.read("postgresql-times.sql");
    }

    public static String digest(String table) {
        return "SELECT count(*), sum(hashtextextended(ROW(sqlrelay_row.*)::text, 0)) FROM " + table + " sqlrelay_row";
    }

    @Override
    public boolean isPassing(RelayError error) {
        String state = error.sqlState();
        return state.startsWith("40") || state.startsWith("55") || state.startsWith("57") || state.equals("53300");
    }

    @Override
    public List<ProcessBuilder> reseed(ConnectString lead, ConnectString copy) {
        return List.of(
                program(lead, "pg_dump", "--no-password", "--no-subscriptions", "--no-publications"),
                program(copy, "psql", "-Xqw1", "--set=ON_ERROR_STOP=1", "--command=" + EMPTY_DATABASE, "--file=-"));
    }

    private static ProcessBuilder program(ConnectString keys, String... command) {
        PgEndpoint server = new PgEndpoint(keys, "");
        ProcessBuilder program = new ProcessBuilder(command);
        Map<String, String> environment = program.environment();
        environment.keySet().removeIf(name -> name.startsWith("PG"));
        environment.put("PGHOST", server.host());
        environment.put("PGPORT", Integer.toString(server.port()));
        environment.put("PGSSLMODE", server.sslMode());
        environment.put("PGOPTIONS", "-c client_min_messages=error");
        for (String key : List.of("user", "password", "sslrootcert", "sslcert", "sslkey")) {
            keys.get(key).ifPresent(value -> environment.put("PG" + key.toUpperCase(Locale.ROOT), value));
        }
        environment.put("PGDATABASE", server.value("db", ""));
        return program;
    }

    private static String alignment(Relation sequence, String position, boolean exactly, UnaryOperator<String> value) {
        String[] parts = position.split(",", -1);
        String arguments = Planner.literal(sequence.sql()) + ", " + value.apply(parts[0]);
        return exactly
                ? "setval(" + arguments + ", " + value.apply(parts[1]) + ")"
                : "sqlrelay.advance(" + arguments + ")";
    }

    private static boolean aligns(WritePlan plan) {
        return plan.kind() != WritePlan.Kind.DRAW && !plan.sequences().isEmpty();
    }

    private static String locks(WritePlan plan) {
        String gate = LIMIT_WAITS + ", " + lock(GATE, plan.lock() == Lock.DATABASE);
        SortedSet<Integer> keys = plan.lockKeys();
        if (plan.lock() == Lock.TABLES && keys.size() > 1) {
            return gate + ", sqlrelay.lock_all(" + LOCK_CLASS + ", '"
                    + keys.toString().replace('[', '{').replace(']', '}') + "')";
        }
        return gate
                + keys.stream()
                        .map(key -> ", " + lock(key, plan.lock() == Lock.TABLES))
                        .collect(joining());
    }

    private static String lock(int key, boolean exclusive) {
        return "pg_advisory_xact_lock" + (exclusive ? "(" : "_shared(") + LOCK_CLASS + ", " + key + ")";
    }

    private static String set(String name, String value) {
        return "set_config('sqlrelay." + name + "', " + value + ", true)";
    }

    /** The bare names of those among these relations that are temporary. */
    public static String temporaryAmong(List<String> spellings) {
        return "SELECT relname FROM pg_catalog.pg_class WHERE relpersistence = 't' AND oid IN (%s)"
                .formatted(String.join(
                        ", ",
                        spellings.stream()
                                .map(each -> "pg_catalog.to_regclass(" + Planner.literal(each) + ")")
                                .toList()));
    }

    /** These two give no rows. */
    private static String override(String setting, String value) {
        return "SELECT WHERE concat(%s, set_config('%s', %s, true)) IS NULL"
                .formatted(set(setting, "current_setting('" + setting + "')"), setting, value);
    }

    private static String restore(String setting) {
        return "SELECT WHERE set_config('%1$s', current_setting('sqlrelay.%1$s'), true) IS NULL".formatted(setting);
    }
}
