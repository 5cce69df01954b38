package sqlrelay.daemons.classify.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.classify.ConnectionQueries;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Facts.Verb;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.classify.mysql.MyCommand.Kind;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

/** On a server of its own, since names count across databases and other tests' DDL would count as change. */
class MyClassifierTest {
    private static final MyTextRules RULES = MyTextRules.DEFAULT;
    private static final String SESSION_STATE = """
            select concat('@', lower(variable_name)) from information_schema.user_variables where variable_value is not null
            union select lower(variable_name) from information_schema.system_variables
            where variable_scope = 'SESSION' and session_value <> global_value""";

    private static MariaDbServer server;
    private static TestDatabase database;
    private static MyCatalog catalog;
    private static MyClassifier classifier;
    private static List<String[]> cases;

    @BeforeAll
    static void load() throws Exception {
        server = MariaDbServer.start();
        database = server.createDatabase();
        database.execute(lines("schema.sql").toArray(String[]::new));
        catalog = catalogOf(database.connect());
        classifier = new MyClassifier(catalog);
        cases = lines("effects.txt").stream()
                .skip(1)
                .map(line -> line.split(" =>", -1))
                .toList();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void findsTheEffectsOfEachStatement() {
        SoftAssertions.assertSoftly(softly ->
                cases.forEach(each -> softly.assertThat(describe(classifier.classify(each[0], RULES)))
                        .as(each[0])
                        .isEqualTo(each[1].strip())));
    }

    @Test
    void theServerChangesNoVariableThatTheFactsLeaveOut() throws SQLException {
        int changed = 0;
        for (String[] each : cases) {
            Facts facts = classifier.classify(each[0], RULES);
            if (facts.has(Effect.LOCAL_FILE)) {
                continue; // The driver hangs up when the file is missing.
            }
            try (ConnectionQueries session = new ConnectionQueries(connect(database.user(), database.password()))) {
                List<String> before = state(session);
                boolean ran = !session.run(each[0]).isCompletedExceptionally();
                assertThat(ran || !facts.provenRead()).as("%s runs", each[0]).isTrue();
                List<String> left = state(session).stream()
                        .filter(name -> !before.contains(name))
                        .toList();
                changed += left.size();
                if (!facts.has(Effect.OPAQUE) && !facts.has(Effect.CHANGES_DATABASE)) {
                    assertThat(left).as(each[0]).allMatch(facts.settings()::contains);
                }
            }
        }
        assertThat(changed).isGreaterThan(25);
    }

    @Test
    void tellsVerbsAndRelations() {
        assertThat(Stream.of(
                                "; -- a",
                                "BEGIN",
                                "start transaction;",
                                "start transaction read only",
                                "commit work",
                                "rollback to p",
                                "(select 1)",
                                "select 1; select 2",
                                "begin; commit")
                        .map(sql -> classifier.classify(sql, RULES).verb()))
                .containsExactly(
                        Verb.EMPTY,
                        Verb.BEGIN,
                        Verb.BEGIN,
                        Verb.OTHER,
                        Verb.END,
                        Verb.OTHER,
                        Verb.DATA,
                        Verb.SEVERAL,
                        Verb.SEVERAL);
        assertThat(classifier.classify("select * from doubled", RULES).relations())
                .containsExactlyInAnyOrder("doubled", "plain");
    }

    @Test
    void readsByTheSessionsModeAndCharacterSet() {
        String slashed = "select 'a\\', @a := 1 -- '";
        assertThat(describe(classifier.classify(slashed, new MyTextRules("NO_BACKSLASH_ESCAPES", "utf8mb4"))))
                .isEqualTo("USER_VARIABLES @a");
        assertThat(describe(
                        classifier.classify("select * from \"locking\"", new MyTextRules("ANSI_QUOTES", "utf8mb4"))))
                .isEqualTo("SESSION_LOCKS");
        String wide = "select '\u00bf\\', @a := 1 -- '";
        assertThat(describe(classifier.classify(wide, new MyTextRules("", "gbk"))))
                .isEqualTo("USER_VARIABLES @a");
        assertThat(describe(classifier.classify(wide, new MyTextRules("", "sjis"))))
                .isEqualTo("read");
        assertThat(describe(classifier.classify("set\u00a0@a = 1", new MyTextRules("", "latin1"))))
                .isEqualTo("USER_VARIABLES @a");
        assertThat(describe(classifier.classify("select 1--/*!2*/, @a := 1", RULES)))
                .isEqualTo("USER_VARIABLES @a");
    }

    @Test
    void whatALoginMayNotReadIsOpaque() throws SQLException {
        database.execute(
                "create user modest identified by 'secret'",
                "grant select, insert, update, execute on `test_`.* to modest");
        MyClassifier modest = new MyClassifier(catalogOf(connect("modest", "secret")));
        assertThat(describe(modest.classify("select lower(s) from plain", RULES)))
                .isEqualTo("read");
        assertThat(describe(modest.classify("insert into plain () values ()", RULES)))
                .isEqualTo("SETS_INSERT_ID");
        assertThat(List.of(
                        "insert into marked values (1)", "call zoner()", "select * from locking", "select loadable()"))
                .allMatch(sql -> modest.classify(sql, RULES).has(Effect.OPAQUE));
        MyClassifier vouched = new MyClassifier(catalogOf(connect("modest", "secret"), "test1.Twice", "loadable"));
        assertThat(List.of("select twice(1)", "select loadable()"))
                .noneMatch(sql -> vouched.classify(sql, RULES).has(Effect.OPAQUE));
    }

    @Test
    void aRefreshNoticesChangesAndOtherwiseAsksOneQuestion() throws SQLException {
        MyCatalogLoader loader = new MyCatalogLoader(Set.of());
        try (ConnectionQueries queries = new ConnectionQueries(database.connect())) {
            MyCatalog first = loader.refresh(queries).join();
            Await.until("a refresh is one query", () -> {
                queries.count = 0;
                assertThat(loader.refresh(queries).join()).isSameAs(first);
                return queries.count == 1;
            });
            database.execute("create user unrelated");
            assertThat(loader.refresh(queries).join()).isSameAs(first);
            server.createDatabase()
                    .execute(
                            "create table afar (n int)",
                            "create trigger added before insert on afar for each row set @added = 1");
            assertThat(new MyClassifier(loader.refresh(queries).join())
                            .classify("insert into afar values (1)", RULES)
                            .settings())
                    .containsExactly("@added");
        }
    }

    @Test
    void aRefreshWaitsForNoLockAndSeesDdlThatEndsLater() throws Exception {
        database.execute("create table held (n int)");
        MyCatalogLoader loader = new MyCatalogLoader(Set.of());
        String insert = "insert into held values (1)";
        try (ConnectionQueries queries = new ConnectionQueries(database.connect());
                ConnectionQueries holder = new ConnectionQueries(database.connect())) {
            holder.run("lock tables held write").join();
            Thread ddl = new Thread(
                    () -> database.execute("create trigger late before insert on held for each row set @late = 1"));
            ddl.start();
            Await.until(
                    "the DDL waits",
                    () -> database.queryLong(
                                    "select count(*) from information_schema.processlist where state like '%metadata lock'")
                            > 0);
            assertThat(new MyClassifier(loader.refresh(queries).join())
                            .classify(insert, RULES)
                            .settings())
                    .isEmpty();
            holder.run("unlock tables").join();
            ddl.join();
            assertThat(new MyClassifier(loader.refresh(queries).join())
                            .classify(insert, RULES)
                            .settings())
                    .containsExactly("@late");
        }
    }

    @Test
    void aTableThatDdlHoldsIsInDoubtUntilItIsFree() throws Exception {
        database.execute("create table replaced (n int)");
        MyCatalogLoader loader = new MyCatalogLoader(Set.of());
        String insert = "insert into replaced values (1)";
        try (ConnectionQueries queries = new ConnectionQueries(database.connect());
                ConnectionQueries holder = new ConnectionQueries(database.connect())) {
            holder.run("do get_lock('gate', 0)").join();
            Thread ddl = new Thread(
                    () -> database.execute("create or replace table replaced select get_lock('gate', 60) as n"));
            ddl.start();
            Await.until(
                    "the DDL waits",
                    () -> database.queryLong(
                                    "select count(*) from information_schema.processlist where state = 'User lock'")
                            > 0);
            assertThat(describe(new MyClassifier(loader.refresh(queries).join()).classify(insert, RULES)))
                    .contains("HELD_TABLES")
                    .doesNotContain("OPAQUE");
            holder.run("do release_lock('gate')").join();
            ddl.join();
            assertThat(describe(new MyClassifier(loader.refresh(queries).join()).classify(insert, RULES)))
                    .isEqualTo("SETS_INSERT_ID");
        }
    }

    @Test
    void aTableKeepsTheTriggersThatDdlHidThoughOthersShareTheConnection() throws Exception {
        database.execute(
                "create table hidden (n int)",
                "create table later (n int)",
                "create trigger kept before insert on hidden for each row set @kept = 1");
        MyCatalogLoader loader = new MyCatalogLoader(Set.of());
        try (ConnectionQueries queries = new ConnectionQueries(database.connect());
                ConnectionQueries holder = new ConnectionQueries(database.connect())) {
            loader.refresh(queries).join();
            holder.run("lock tables later read").join();
            CompletableFuture<Void> ddl = CompletableFuture.runAsync(
                    () -> database.execute("rename table hidden to x, x to hidden, later to x, x to later"));
            Await.until(
                    "the DDL holds one table and waits for the other",
                    () -> database.queryLong(
                                    "select count(*) from information_schema.processlist where state like '%metadata lock'")
                            > 0);
            Queries shared = new Queries() {
                private boolean reserved;

                @Override
                public CompletableFuture<List<String[]>> run(String sql) {
                    if (!reserved) {
                        queries.run("select count(*) from information_schema.processlist")
                                .join();
                    }
                    if (sql.equals("show warnings")) {
                        holder.run("unlock tables").join();
                        ddl.join();
                    }
                    return queries.run(sql);
                }

                @Override
                public <T> CompletableFuture<T> together(Supplier<CompletableFuture<T>> work) {
                    reserved = true;
                    CompletableFuture<T> done = work.get();
                    reserved = false;
                    return done;
                }
            };
            assertThat(new MyClassifier(loader.refresh(shared).join())
                            .classify("insert into hidden values (1)", RULES)
                            .settings())
                    .containsExactly("@kept");
        }
    }

    @Test
    void namesTheStatementsThatTheRelayFollows() {
        assertThat(MyCommand.parse("""
                        kill query 12; /*!KILL 7*/; kill user x; kill 1 + 1; show warnings; show errors limit 1;
                        create temporary table if not exists d . `T 1` (n int); prepare S from 'x'; drop prepare s;
                        load data local infile 'a\\'b' into table t""", RULES))
                .extracting(MyCommand::kind, MyCommand::name, MyCommand::id)
                .containsExactly(
                        tuple(Kind.KILL_QUERY, "", 12L),
                        tuple(Kind.KILL_CONNECTION, "", 7L),
                        tuple(Kind.KILL_OTHER, "", 0L),
                        tuple(Kind.KILL_OTHER, "", 0L),
                        tuple(Kind.OTHER, "", 0L),
                        tuple(Kind.OTHER, "", 0L),
                        tuple(Kind.CREATE_TEMPORARY_TABLE, "d.`T 1`", 0L),
                        tuple(Kind.PREPARE, "s", 0L),
                        tuple(Kind.DEALLOCATE, "s", 0L),
                        tuple(Kind.LOAD_LOCAL, "a'b", 0L));
    }

    @Test
    void mangledTextsAreReadTheSameWithAndWithoutTheCache() throws IOException {
        List<String> texts = Stream.concat(cases.stream().map(each -> each[0]), lines("schema.sql").stream())
                .toList();
        List<MyTextRules> rules = List.of(
                RULES, new MyTextRules("ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "gbk"), new MyTextRules("ORACLE", "latin1"));
        String noise = "'\"`\\();.,@:*/!#-012 \u00bf";
        Random random = new Random(8);
        for (int round = 0; round < 20_000; round++) {
            StringBuilder text = new StringBuilder(texts.get(random.nextInt(texts.size())));
            for (int edits = random.nextInt(4); edits >= 0; edits--) {
                String other = texts.get(random.nextInt(texts.size()));
                int at = random.nextInt(text.length() + 1);
                switch (random.nextInt(3)) {
                    case 0 -> text.insert(at, noise.charAt(random.nextInt(noise.length())));
                    case 1 -> text.delete(at, at + random.nextInt(12));
                    default -> text.insert(at, other.substring(random.nextInt(other.length())));
                }
            }
            String sql = text.toString();
            MyTextRules chosen = rules.get(random.nextInt(rules.size()));
            assertThat(describe(classifier.classify(sql, chosen)))
                    .as(sql)
                    .isEqualTo(describe(new MyClassifier(catalog).classify(sql, chosen)));
            assertThat(MyCommand.parse(sql, chosen)).allMatch(command -> command.end() <= sql.length());
        }
    }

    @Test
    void deepNestingNeedsNoStack() {
        for (String opener : List.of("select (", "if 1 then ", "a: ", "set statement a = 1 for ", "/*!1 */")) {
            assertThat(classifier
                            .classify(opener.repeat(50_000) + " do @a := 1", RULES)
                            .provenRead())
                    .isFalse();
        }
    }

    private static String describe(Facts facts) {
        return facts.provenRead()
                ? "read"
                : Stream.concat(
                                facts.effects().stream().map(Effect::name),
                                facts.settings().stream().sorted())
                        .collect(Collectors.joining(" "));
    }

    private static List<String> state(ConnectionQueries session) {
        return session.run(SESSION_STATE).join().stream().map(row -> row[0]).toList();
    }

    private static Connection connect(String user, String password) throws SQLException {
        return DriverManager.getConnection(database.jdbcUrl() + "?allowMultiQueries=true", user, password);
    }

    private static MyCatalog catalogOf(Connection connection, String... harmless) throws SQLException {
        try (ConnectionQueries queries = new ConnectionQueries(connection)) {
            return new MyCatalogLoader(Set.of(harmless)).refresh(queries).join();
        }
    }

    private static List<String> lines(String resource) throws IOException {
        try (InputStream in = MyClassifierTest.class.getResourceAsStream(resource)) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        }
    }
}
