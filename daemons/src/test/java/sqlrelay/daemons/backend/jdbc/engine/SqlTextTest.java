package sqlrelay.daemons.backend.jdbc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.FloatText;
import sqlrelay.daemons.database.LastStatement;
import sqlrelay.daemons.database.SqlText;

class SqlTextTest {
    private static String pinReason(Database database, String sql) {
        return Sharing.of(database).reasonToPin(SqlText.of(sql, database.rules()), () -> RiskyNames.NONE);
    }

    @Test
    void commandsAreTaggedAsPostgresWould() {
        Map.of(
                        "with t as (select 1) delete from u", "DELETE",
                        "(values (1))", "SELECT",
                        "create unique index i on t (n)", "CREATE INDEX",
                        "replace into t values (1)", "INSERT",
                        "{? = call f()}", "CALL")
                .forEach((sql, command) -> assertThat(
                                SqlText.of(sql, LexicalRules.STANDARD).command())
                        .isEqualTo(command));
    }

    @Test
    void onlyPlainReadsShareWhereTheRulesAreUntried() {
        assertThat(pinReason(Database.SQL_SERVER, "select * from t where s = 'set #t'"))
                .isEmpty();
        assertThat(pinReason(Database.SQL_SERVER, "select 1 set nocount on")).isNotEmpty();
        assertThat(pinReason(Database.ORACLE, "select s.nextval from dual")).isNotEmpty();
        assertThat(pinReason(Database.DB2, "select * from final table (insert into t values (1))"))
                .isNotEmpty();
        assertThat(pinReason(Database.OTHER, "select 1")).isNotEmpty();
    }

    @Property(tries = 2000, seed = "2")
    void anyTextIsReadAndTyped(@ForAll("soup") String sql) throws SQLException {
        for (Database database : Database.values()) {
            assertThat(pinReason(database, "set " + sql)).isNotEmpty();
            assertThat(SqlText.of(sql, database.rules()).control()).isNotNull();
        }
        try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            assertThat(SqliteInference.columns(sqlite, "select " + sql, 2, List.of(ValueType.BIGINT)))
                    .hasSize(2);
        }
    }

    @Property(tries = 3000, seed = "4")
    void aTextWithOtherValuesIsRecalledAsItWouldBeRead(
            @ForAll("soup") String soup, @ForAll("values") String first, @ForAll("values") String second) {
        for (Database database : Database.values()) {
            String shape = "select " + soup.replace("1", "#").replace("'a'", "#") + " x#.t, # from t where n=#";
            String known = shape.replace("#", first);
            String other = shape.replace("#", second);
            LastStatement last = new LastStatement();
            last.remember(known, database.rules(), SqlText.of(known, database.rules()));

            SqlText recalled = last.recall(other, database.rules());
            if (recalled != null) {
                assertThat(withoutStrings(recalled)).isEqualTo(withoutStrings(SqlText.of(other, database.rules())));
            }
        }
    }

    private static List<Object> withoutStrings(SqlText sql) {
        Predicate<String> counts = word -> !word.startsWith("'") || word.endsWith(".");
        return List.of(
                sql.text(),
                sql.command(),
                sql.placeholders(),
                sql.head().stream().filter(counts).toList(),
                sql.words().stream().filter(counts).sorted().toList());
    }

    @Provide
    Arbitrary<String> values() {
        return Arbitraries.of(
                " 1", " 22", " 1.5", " 1e", " 1e5", " 0x1f", " 1a", " 1;drop", " 'a'", " 'temp'", " 'a''b'", " '\\'",
                " '", " ';'", " 'a'--", " '*/'", " -1", " x'1'");
    }

    @Test
    void onlyValuesMayDifferFromTheLastStatement() {
        LexicalRules rules = LexicalRules.SQLITE;
        String sql = "insert into 'main'.t1 values (1, 'a')";
        LastStatement last = new LastStatement();
        last.remember(sql, rules, SqlText.of(sql, rules));

        assertThat(last.recall("insert into 'main'.t1 values (2.5, 'it''s; more')", rules))
                .isNotNull();
        assertThat(List.of(
                        "insert into 'temp'.t1 values (1, 'a')",
                        "insert into 'main'.t2 values (1, 'a')",
                        "insert into 'main'.t1 values (1, 'a'); drop table t",
                        "insert into 'main'.t1 values (1, 'a'||f('b')",
                        "insert into 'main'.t1 values (1, 'a)",
                        "insert into 'main'.t1 values ("))
                .allMatch(other -> last.recall(other, rules) == null);
    }

    @Provide
    Arbitrary<String> soup() {
        return Arbitraries.of(("select with from union all distinct case when then else end cast as iif nullif sum max"
                                + " ( ( ) ) , , * + - | ? 1 1.5 'a' ' \"\" x . @ /* -- ;")
                        .split(" "))
                .list()
                .ofMaxSize(14)
                .map(words -> String.join(" ", words));
    }

    @Property(tries = 2000, seed = "3")
    void aDoublesTextReadsBackExactly(@ForAll long bits) {
        double value = Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L);

        assertThat(Double.valueOf(FloatText.shortest(value))).isEqualTo(Double.valueOf(value));
    }
}
