package sqlrelay.core.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.BoundSql.Style;

class BoundSqlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            select :a, :b, :a # b a # select $1, $2, $1 # a b
            select @a, :B # a b # select $1, $2 # a b
            select ?, ? # 2 1 # select $1, $2 # 1 2
            select $2, $1, $2 # 1 2 # select $2, $1, $2 # 1 2
            select $3, :a # a 3 # select $1, $2 # 3 a
            select :2, :1 # 1 2 # select $2, $1 # 1 2
            select :x, :y, :x # 1 2 # select $1, $2, $1 # 1 2
            select :a::text, ':a', ":a" /* :a */, $$:a$$ # a text # select $1::text, ':a', ":a" /* :a */, $$:a$$ # a
            select d ? 'k', d ?| k, d @? p, d ? ? where x = ? # 1 2 # select d ? 'k', d ?| k, d @? p, d ? $1 where x = $2 # 1 2
            select first ? 'k', $1 # 1 # select first ? 'k', $1 # 1
            select d ? 'k', :a # 1 # select d ? 'k', $1 # 1
            select v[1:2], v[:2], v[i : 1], ?, ? # 1 2 # select v[1:2], v[:2], v[i : 1], $1, $2 # 1 2
            select v[lo:hi], v[:hi], array[:1] # hi 1 # select v[lo:hi], v[$2], array[$1] # 1 hi
            select 1 limit?offset? # 1 2 # select 1 limit $1 offset $2 # 1 2
            """)
    void rewritesForPostgres(String sql, String binds, String expected, String parameters) {
        check(LexicalRules.POSTGRESQL, Style.NUMBERED, sql, binds, expected, parameters);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            select :a, @b, :a # a b # select ?, ?, ? # a b a
            select $2, $1, $2 # 1 2 # select ?, ?, ? # 2 1 2
            select @v := ?, @@version # 1 # select @v := ?, @@version # 1
            set @a = :a # a # set @a = ? # a
            select @v, @a, @@a, u@a # a # select @v, ?, @@a, u@a # a
            select @x, @y # 1 2 # select ?, ? # 1 2
            select 'it\\'s :a', :a # a # select 'it\\'s :a', ? # a
            """)
    void rewritesForMysql(String sql, String binds, String expected, String parameters) {
        check(LexicalRules.MYSQL, Style.ANONYMOUS, sql, binds, expected, parameters);
    }

    @Test
    void refusesAPlaceholderThatWouldTakeAnothersValue() {
        assertThatThrownBy(
                        () -> BoundSql.of("select :x, :a", List.of("a"), LexicalRules.SQLITE, Style.ANONYMOUS, "?:@$"))
                .hasMessageContaining(":x");
        assertThatThrownBy(() ->
                        BoundSql.of("select $1, :a", List.of("a"), LexicalRules.POSTGRESQL, Style.NUMBERED, "?:@$"))
                .hasMessageContaining("$1");
    }

    @Test
    void movesAnErrorsPositionBack() {
        String sql = "select '😀', :first_name, oops";
        BoundSql bound = BoundSql.of(sql, List.of("first_name"), LexicalRules.POSTGRESQL, Style.NUMBERED, ":");
        RelayError error = new RelayError(ErrorKind.DATABASE, "no such column");
        assertThat(bound.locate(error.withPosition(17)).position()).isEqualTo(26);
        assertThat(bound.locate(error.withPosition(14)).position()).isEqualTo(13);
        assertThat(bound.locate(error.withPosition(3)).position()).isEqualTo(3);
    }

    @Property(tries = 3000, seed = "7")
    void anyTextIsRewrittenOrRefused(
            @ForAll @StringLength(max = 24) @Chars({'?', ':', '@', '$', '1', 'a', ' ', '[', ']', '\'', ','})
                    String sql) {
        try {
            BoundSql bound = BoundSql.of(sql, List.of("1", "a"), LexicalRules.POSTGRESQL, Style.NUMBERED, "?:@$");
            for (int number = 1; number <= bound.parameterCount(); number++) {
                assertThat(bound.sql()).contains("$" + number);
            }
            RelayError atEnd = new RelayError(ErrorKind.DATABASE, "")
                    .withPosition(bound.sql().length() + 1);
            assertThat(bound.locate(atEnd).position()).isEqualTo(sql.length() + 1);
        } catch (RelayError refusal) {
            assertThat(refusal.kind()).isEqualTo(ErrorKind.INVALID_INPUT);
        }
    }

    private static void check(
            LexicalRules rules, Style style, String sql, String binds, String expected, String parameters) {
        List<String> names = List.of(binds.split(" ", -1));
        BoundSql bound = BoundSql.of(sql, names, rules, style, BoundSql.ALL_MARKS);
        assertThat(bound.sql()).isEqualTo(expected);
        assertThat(IntStream.range(0, bound.parameterCount())
                        .mapToObj(parameter -> names.get(bound.bindOf(parameter)))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(parameters);
    }
}
