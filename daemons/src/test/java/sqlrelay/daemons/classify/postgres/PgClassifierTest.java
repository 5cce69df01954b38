package sqlrelay.daemons.classify.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Facts.Verb;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class PgClassifierTest {
    private static final String READ_ONLY = "25006";
    private static final String STATE_LEFT = """
            select 'SETS' from pg_settings where source = 'session' and name !~ '^transaction_'
            union select 'SETS' from unnest('{tenant,view,default}'::text[]) n where current_setting('app.' || n, true) <> ''
            union select 'SESSION_LOCKS' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()
            union select 'TEMPORARY_OBJECTS' from pg_class where relnamespace = pg_my_temp_schema()
            union select 'HELD_CURSORS' from pg_cursors
            union select 'LISTENS' from pg_listening_channels()
            union select 'NAMES_STATEMENTS' from pg_prepared_statements""";

    private static PostgresDatabase database;
    private static PgCatalog catalog;
    private static PgClassifier classifier;

    private record Case(String sql, Set<String> expected) {}

    @BeforeAll
    static void loadSchema() throws Exception {
        database = PostgresServer.shared().createDatabase();
        database.execute(resource("schema.sql"));
        catalog = JdbcQueries.catalogOf(database, "public.vouched");
        classifier = new PgClassifier(catalog);
    }

    @Test
    void statementsHaveExactlyTheirEffects() throws IOException {
        SoftAssertions softly = new SoftAssertions();
        for (Case each : cases()) {
            Facts facts = facts(each.sql());
            // Settings that end with the transaction are named too, but have no effect.
            Set<String> found = new TreeSet<>(facts.effects().isEmpty() ? Set.of() : facts.settings());
            found.remove("app.local");
            facts.effects().forEach(effect -> found.add(effect.name()));
            if (found.isEmpty()) {
                found.add(facts.provenRead() ? "proven" : "nothing");
            }
            softly.assertThat(found.toString())
                    .as("%s %s", each.sql(), facts.opaqueReason())
                    .isEqualTo(each.expected().toString());
        }
        softly.assertAll();
    }

    /** The server is the judge: whatever it shows after a statement must have been foreseen. */
    @Test
    void theServerLeavesNoStateThatWasNotForeseen() throws Exception {
        int seen = 0;
        try (Connection connection = JdbcQueries.connect(database, "public");
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (Case each : cases()) {
                Facts facts = facts(each.sql());
                if (facts.has(Effect.OPAQUE) || facts.has(Effect.CHANGES_CATALOG) || facts.verb() == Verb.COPY) {
                    continue;
                }
                statement.execute("discard all");
                statement.execute(facts.provenRead() ? "begin read only" : "");
                try {
                    statement.execute(each.sql());
                } catch (SQLException e) {
                    assertThat(e.getSQLState()).as(each.sql()).isNotEqualTo(READ_ONLY);
                }
                statement.execute("commit");
                try (ResultSet left = statement.executeQuery(STATE_LEFT)) {
                    for (; left.next(); seen++) {
                        assertThat(facts.effects()).as(each.sql()).contains(Effect.valueOf(left.getString(1)));
                    }
                }
            }
        }
        assertThat(seen).isGreaterThan(40);
    }

    @Test
    void verbsAreThoseOfWholeStatements() {
        Map.of(
                        Verb.EMPTY, List.of("", " ; /* x */ ;"),
                        Verb.BEGIN, List.of("BEGIN;", "start transaction", "begin work"),
                        Verb.END, List.of("END", "commit and no chain", "abort", "rollback transaction"),
                        Verb.DATA, List.of("with a as (select 1) insert into t table a", "(values (1))"),
                        Verb.COPY, List.of("copy t from stdin"),
                        Verb.OTHER,
                                List.of("begin read only", "rollback to a", "commit prepared 'x'", "explain select 1"),
                        Verb.SEVERAL, List.of("select 1; select 2"))
                .forEach((verb, texts) -> texts.forEach(
                        sql -> assertThat(facts(sql).verb()).as(sql).isEqualTo(verb)));
        assertThat(facts("select 1; select 2").provenRead()).isFalse();
    }

    @Test
    void namesSequencesRelationsAndParameters() {
        assertThat(facts("insert into order_view default values").sequences())
                .containsExactly(database.queryLong("select 'orders_id_seq'::regclass::oid"));
        assertThat(facts("update audited set note = 'x'").sequences())
                .containsExactly(database.queryLong("select 'tickets_id_seq'::regclass::oid"));
        assertThat(facts("select 1 as orders from plain_view, events").relations())
                .containsExactlyInAnyOrder("plain_view", "accounts", "events", "events_1");
        assertThat(facts("select set_config($3, $1, false), set_config($2::text, '', false)")
                        .settingParameters())
                .containsExactly(2, 3);
        assertThat(facts("select runs_anything('secret')").opaqueReason())
                .isEqualTo("the function runs_anything: EXECUTE of a computed text");
    }

    @Test
    void textsOfOneShapeShareFactsUnlessLiteralsDecideThem() {
        assertThat(facts("select name from accounts where balance > 1 /* a */"))
                .isSameAs(facts("select name from accounts where balance > 22 /* b */"));
        assertThat(facts("select set_config('a.a', '', false)").settings()).containsExactly("a.a");
        assertThat(facts("select set_config('b.b', '', false)").settings()).containsExactly("b.b");
        assertThat(facts("do 'begin end'").effects()).isEmpty();
        assertThat(facts("do 'begin notify c; end'").effects()).containsExactly(Effect.NOTIFIES);
        assertThat(facts("select U&\"l!0079ing\" uescape '?' ()").has(Effect.SESSION_LOCKS))
                .isFalse();
        assertThat(facts("select U&\"l!0079ing\" uescape '!' ()").has(Effect.SESSION_LOCKS))
                .isTrue();
    }

    @Test
    void readsTextAsTheSessionsSettingsDo() {
        String hiding = "select '\\'', setseed(1) --'";
        assertThat(facts(hiding).provenRead()).isTrue();
        assertThat(isOpaque(hiding, new TextRules(false, "UTF8"))).isTrue();
        assertThat(isOpaque("select 'é'", new TextRules(true, "LATIN1"))).isFalse();
        assertThat(isOpaque("select 'é'", new TextRules(true, "SJIS"))).isTrue();
        assertThat(isOpaque("select 'e'", new TextRules(true, "SJIS"))).isFalse();
        assertThat(isOpaque("select * from é", new TextRules(true, "LATIN1"))).isTrue();
    }

    @Test
    void builtInEffectsNeedNoCatalog() {
        Facts facts = new PgClassifier(PgCatalog.EMPTY)
                .classify("select pg_advisory_lock(1) from t", TextRules.DEFAULT)
                .facts();
        assertThat(facts.effects()).containsExactlyInAnyOrder(Effect.SESSION_LOCKS, Effect.UNKNOWN_NAMES);
    }

    @Test
    void splicedStatementsNeverThrow() throws IOException {
        List<String> texts = new ArrayList<>(cases().stream().map(Case::sql).toList());
        texts.addAll(List.of(resource("schema.sql").split(";\n(?=create)")));
        texts.add("select a.name from accounts a left join orders o on o.id = a.id where (a.id = -5 and name = 'x')");
        texts.add("update accounts set balance = balance + -1, name = null where id = 2");
        Random random = new Random(7);
        for (int round = 0; round < Integer.getInteger("sqlrelay.texts", 10_000); round++) {
            String one = texts.get(random.nextInt(texts.size()));
            String other = random.nextBoolean() ? one : texts.get(random.nextInt(texts.size()));
            String sql = Utf8View.of(one.substring(0, random.nextInt(one.length() + 1))
                    + other.substring(random.nextInt(other.length())));
            Classification found = classifier.classify(sql, TextRules.DEFAULT);
            assertThat(found.facts())
                    .as("cached facts of %s", sql)
                    .isEqualTo(Analysis.of(sql, TextRules.DEFAULT, catalog).facts());
            PgCommand.parse(sql, TextRules.DEFAULT);
            SequenceCall.find(sql, TextRules.DEFAULT);
        }
    }

    /** Anything quadratic, or recursive, would run out of time or stack on these. */
    @Test
    void deepAndLongTextsAreReadInLinearTime() {
        List<String> pieces = List.of(
                "(",
                "(select ",
                "set_config('a',",
                "currval(",
                "explain ",
                "prepare p as ",
                "+-",
                "a.",
                "with a as (",
                "in (",
                "/*",
                "update ",
                "declare c cursor for ",
                "nextval(cast(",
                "; create table a",
                "$a",
                "'\n");
        for (String piece : pieces) {
            for (String sql : List.of(
                    "select " + piece.repeat(20_000), piece.repeat(20_000), "do $$" + piece.repeat(20_000) + "$$")) {
                assertThat(facts(sql).fingerprint()).hasSizeLessThan(1100);
            }
        }
        String nested = "select 1";
        for (int level = 0; level < 500; level++) {
            nested = "do $a%d$ begin %s; end $a%d$".formatted(level, nested, level);
        }
        assertThat(facts(nested).has(Effect.OPAQUE)).isTrue();
        assertThat(facts("select 1 from accounts where " + "(".repeat(15_000) + "id = 1" + ")".repeat(15_000))
                        .provenRead())
                .isTrue();
    }

    private static boolean isOpaque(String sql, TextRules rules) {
        return classifier.classify(sql, rules).facts().has(Effect.OPAQUE);
    }

    private static Facts facts(String sql) {
        return classifier.classify(Utf8View.of(sql), TextRules.DEFAULT).facts();
    }

    private static List<Case> cases() throws IOException {
        List<Case> cases = new ArrayList<>();
        Set<String> expected = Set.of();
        for (String line : resource("effects.txt").lines().toList()) {
            if (line.startsWith("== ")) {
                expected = new TreeSet<>(List.of(line.substring(3).split(":? ")));
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                cases.add(new Case(line, expected));
            }
        }
        return cases;
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = PgClassifierTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
