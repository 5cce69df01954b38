package sqlrelay.client.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.client.Dialect;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;

class JdbcTextTest {
    private static final JdbcSql.Target POSTGRESQL =
            new JdbcSql.Target(Product.POSTGRESQL, LexicalRules.POSTGRESQL, "$", true);

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            select ?, '?', $$?$$, "?" /* ? */ limit?offset ? => select $1, '?', $$?$$, "?" /* ? */ limit $2 offset $3
            select j ?? 'a', j ??| ? => select j ? 'a', j ?| $1
            select {d '2024-01-02'}, {fn ucase(?)} => select date '2024-01-02' , upper($1)
            select 1 where a like ? {escape '!'} => select 1 where a like $1 escape '!'
            """)
    void translates(String jdbc, String expected) {
        assertThat(JdbcSql.of(jdbc, POSTGRESQL, true, null).text()).isEqualToNormalizingWhitespace(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            insert into t values (1); -- note => insert into t values (1) returning "id"; -- note
            delete from t returning a => delete from t returning a
            with x as (select 1) update t set a = 1 => with x as (select 1) update t set a = 1 returning "id"
            with x as (select 1) select * from t for update => with x as (select 1) select * from t for update
            create table t (a int) => create table t (a int)
            """)
    void asksForKeysOnlyWhereRowsChange(String jdbc, String expected) {
        assertThat(JdbcSql.of(jdbc, POSTGRESQL, true, List.of("id")).text()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "select 1;, true",
        "select 1; select 2, false",
        "select 1 into t, false",
        "with x as (delete from t returning *) table x, false"
    })
    void streamsOnlyASingleRead(String sql, boolean streams) {
        assertThat(JdbcSql.of(sql, POSTGRESQL, true, null).isQuery()).isEqualTo(streams);
    }

    @Test
    void takesACallApart() {
        assertThat(CallText.parse("{? = call s.\"My\"(?, f(1, ','), array[1, 2])}", LexicalRules.POSTGRESQL))
                .isEqualTo(new CallText(true, "s.\"My\"", "My", List.of("?", "f(1, ',')", "array[1, 2]")));
    }

    @Property(tries = 1000, seed = "1")
    void anyTextIsTranslated(
            @ForAll @Chars({'?', '{', '}', '\'', '"', '(', ')', ',', 'd', ' ', ';', '-', '$'}) @StringLength(max = 12)
                    String tail) {
        for (String start : List.of("", "{call p(", "insert {fn ")) {
            long marks = tail.chars().filter(mark -> mark == '?').count();
            assertThat((long) JdbcSql.of(start + tail, POSTGRESQL, true, List.of())
                            .parameterCount())
                    .isLessThanOrEqualTo(marks);
            CallText.parse(start + tail, LexicalRules.POSTGRESQL);
        }
    }

    @Property(tries = 300, seed = "1")
    void arraysSurviveTheirText(
            @ForAll List<@Chars({'"', '\\', ',', '{', '}', ' ', 'N', '\n'}) @StringLength(max = 5) String> texts)
            throws SQLException {
        String[] elements =
                Stream.concat(texts.stream(), Stream.of("NULL", null)).toArray(String[]::new);
        Column column = new Column("a", "", ValueType.UNKNOWN, "_text", 0, 0, 0, Set.of());
        assertThat(JdbcArray.parse(JdbcArray.literal(elements, Product.POSTGRESQL), column)
                        .getArray())
                .isEqualTo(elements);
    }

    @ParameterizedTest
    @CsvSource({
        "1880-01-01 00:00:00-04:56:02, 1880-01-01T04:56:02Z",
        "1971-06-01 12:00:00.25-00:44:30, 1971-06-01T12:44:30.25Z",
        "2024-03-09 08:05:00+05:30, 2024-03-09T02:35:00Z"
    })
    void aTimestampIsAtItsOffsetToTheSecond(String text, Instant instant) {
        assertThat(ToJava.as(text, Timestamp.class, ZoneId.of("Asia/Tokyo"))).isEqualTo(Timestamp.from(instant));
    }

    @Test
    void aUrlGivesSettingsAndNeverShowsItsPassword() throws SQLException {
        JdbcUrl url = new JdbcUrl("jdbc:sqlrelay://a%40b:hidden@[::1]:9001/?dialect=v3&responsetimeout=1.5", null);
        assertThat(url.withoutSecrets()).isEqualTo("jdbc:sqlrelay://[::1]:9001");
        assertThat(url.settings().getUser()).isEqualTo("a@b");
        assertThat(url.settings().getDialect()).isEqualTo(Dialect.V3);
        assertThat(url.settings().getResponseTimeout()).isEqualTo(Duration.ofMillis(1500));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "//h?password=hidden&tsl=true",
                "//h?password=a&hidden",
                "//h?password=hidden%",
                "//u:hidden@h:x",
                "hidden"
            })
    void aWrongUrlIsRefusedWithoutItsPassword(String rest) {
        assertThatThrownBy(() -> new JdbcUrl("jdbc:sqlrelay:" + rest, null))
                .hasMessageContaining("URL is wrong")
                .hasMessageNotContaining("hidden");
    }
}
