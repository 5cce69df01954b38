package sqlrelay.daemons.backend.mysql.neutral;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.core.sql.LexicalRules;

class PlainInsertTest {
    private static final String INSERT = "/* a note */ INSERT INTO shop.`Or``der` (name, `Id`) VALUES (?, ?);";
    private static final String TABLE =
            "CREATE TABLE `t` (\n  `name` enum('a,b','AUTO_INCREMENT') COMMENT ') ENGINE=InnoDB',\n"
                    + "  `id` int(11) NOT NULL AUTO_INCREMENT,\n  PRIMARY KEY (`id`,`name`)\n) ENGINE=InnoDB AUTO_INCREMENT=5";

    @Test
    void findsTheTableAndItsKey() {
        assertThat(read(INSERT))
                .isEqualTo(new PlainInsert("shop.`Or``der`", List.of("shop", "Or`der"), List.of("name", "id")));
        assertThat(key(INSERT, TABLE)).hasValue(1);
        assertThat(key("insert into t (name) values (?)", TABLE)).hasValue(PlainInsert.GENERATED_KEY);
        assertThat(key(INSERT, TABLE.replace("NULL AUTO_INCREMENT", "NULL"))).hasValue(PlainInsert.NO_KEY);
        assertThat(key("insert into t values (?, ?)", TABLE)).isEmpty();
        assertThat(key(INSERT, TABLE.replace("InnoDB AUTO", "MyISAM AUTO"))).isEmpty();
        assertThat(key(INSERT, "CREATE VIEW `t` AS select 1 AS `engine`")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "insert ignore into t values (?)",
                "insert into t values (?) on duplicate key update n = 1",
                "insert into t values (?) /*! on duplicate key update n = 1 */",
                "insert into t values (?), (?)",
                "insert into t values (?, last_insert_id())",
                "insert into t (t.n) values (?)",
                "insert into t select ?",
                "replace into t values (?)"
            })
    void takesNothingMore(String sql) {
        assertThat(read(sql)).isNull();
    }

    @Test
    void damagedTextsAreReadToTheirEnd() {
        Random random = new Random(5);
        for (int round = 0; round < 2000; round++) {
            String sql = damaged(INSERT, random);
            PlainInsert insert = read(sql);
            if (insert != null) {
                assertThat(sql).contains(insert.table());
                assertThat(insert.keyParameter(damaged(TABLE, random), LexicalRules.MYSQL)
                                .orElse(0))
                        .isBetween(-2, 2);
            }
        }
    }

    private static String damaged(String text, Random random) {
        int at = random.nextInt(text.length());
        return text.substring(0, at) + "(),.`'? ".charAt(random.nextInt(8)) + text.substring(at + random.nextInt(2));
    }

    private static OptionalInt key(String sql, String definition) {
        return requireNonNull(read(sql)).keyParameter(definition, LexicalRules.MYSQL);
    }

    private static @Nullable PlainInsert read(String sql) {
        return PlainInsert.of(sql, LexicalRules.MYSQL);
    }
}
