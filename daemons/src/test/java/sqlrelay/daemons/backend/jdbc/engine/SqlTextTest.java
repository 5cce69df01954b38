package sqlrelay.daemons.backend.jdbc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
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
