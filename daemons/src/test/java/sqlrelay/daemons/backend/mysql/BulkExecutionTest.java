package sqlrelay.daemons.backend.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;

/** COM_STMT_BULK_EXECUTE passes to MariaDB, whose own answers are the right ones. */
class BulkExecutionTest {
    private static final String INSERT = "insert into item (name) values (?)";
    private static final int DEFAULT = 2;
    private static Stage stage;

    @BeforeAll
    static void start() {
        stage = new Stage(
                builder -> builder.poolSize(1)
                        .element("<filters><filter module='regex' pattern='delete from item'/></filters>")
                        .element("<cache><rule tables='*' ttl='600'/></cache>"),
                "create table item (id int auto_increment primary key, name varchar(5) unique default 'none')");
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    @Test
    void answersAreTheServersOwn() throws Exception {
        List<String> expected =
                play(stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI), stage.direct(0, MyProtocol.UTF8MB4_GENERAL_CI));

        assertThat(expected).anyMatch(line -> line.startsWith("ok rows 3 id 1"));
        assertThat(play(stage.client(), stage.client())).isEqualTo(expected);
    }

    @Test
    void theFirewallRefusesIt() throws IOException {
        try (MyClient client = stage.client()) {
            client.query("insert into item (name) values ('stays')");
            assertThat(client.prepare(INSERT).id()).isPositive();
            assertThat(client.prepare("delete from item where name = ?").id()).isZero();
            assertThat(bulk(client, -1, true, "stays").get(0)).startsWith("error 1243");
            assertThat(client.value("select count(*) from item where name = 'stays'"))
                    .isEqualTo("1");
        }
    }

    private static List<String> play(MyClient one, MyClient other) throws Exception {
        try (one;
                other) {
            one.query("truncate item");
            List<String> seen = new ArrayList<>();
            int insert = one.prepare(INSERT).id();
            MyClient.Prepared others = other.prepare(INSERT);
            List<Callable<List<String>>> steps = List.of(
                    () -> other.query("select count(*) from item"),
                    () -> other.query("select count(*) from item"),
                    () -> bulk(one, insert, true, "a", null, DEFAULT),
                    () -> other.query("select count(*) from item"),
                    () -> {
                        other.execute(others, false, true, List.of("7"));
                        return other.results(true);
                    },
                    () -> one.query("select row_count(), last_insert_id()"),
                    () -> bulk(one, insert, false, "b", "c"),
                    // To be rid of this variable the connection is reset, and loses its statements.
                    () -> other.query("set @other = 1"),
                    () -> bulk(one, insert, true, "d", "a", "e"),
                    () -> one.query("show warnings"),
                    () -> bulk(
                            one,
                            one.prepare("insert ignore into item (name) values (?)")
                                    .id(),
                            true,
                            "a",
                            "too long"),
                    () -> one.query("show warnings"),
                    () -> bulk(
                            one,
                            one.prepare(
                                            "insert into item (name) select name from (select ? as name) given where name <> 'skip'")
                                    .id(),
                            true,
                            "skip",
                            "f"),
                    () -> other.query("select last_insert_id()"),
                    () -> one.query("select last_insert_id()"),
                    () -> bulk(
                            one,
                            one.prepare("update item set name = upper(name) where name = ?")
                                    .id(),
                            true,
                            "b",
                            "c",
                            "x"),
                    () -> bulk(
                            one,
                            one.prepare("insert into item (name) values (?) returning name")
                                    .id(),
                            true,
                            "g",
                            "h"),
                    () -> bulk(one, one.prepare("select ?").id(), true, "a"),
                    () -> bulk(one, one.prepare("begin").id(), false),
                    () -> one.query("select id, name from item order by id"));
            for (Callable<List<String>> step : steps) {
                seen.addAll(step.call());
            }
            return seen;
        }
    }

    /** Each row is a string, null, or an indicator. */
    private static List<String> bulk(MyClient client, int id, boolean withTypes, Object... rows) throws IOException {
        client.command(MyProtocol.COM_STMT_BULK_EXECUTE, out -> {
            out.writeIntLE(id).writeShortLE(withTypes ? MyProtocol.BULK_SEND_TYPES : 0);
            if (withTypes) {
                out.writeShortLE(MyProtocol.TYPE_VAR_STRING);
            }
            for (Object row : rows) {
                if (row instanceof String text) {
                    MyWriter.string(out.writeByte(MyProtocol.INDICATOR_NONE), text);
                } else {
                    out.writeByte(row == null ? MyProtocol.INDICATOR_NULL : (Integer) row);
                }
            }
        });
        return client.results(true);
    }
}
