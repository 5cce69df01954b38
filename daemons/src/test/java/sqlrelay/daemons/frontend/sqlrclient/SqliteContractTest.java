package sqlrelay.daemons.frontend.sqlrclient;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import sqlrelay.client.protocol.Command;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Result;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

class SqliteContractTest extends Contract {
    @Override
    TestDatabase createDatabase() {
        return EmbeddedDatabases.sqlite();
    }

    @Override
    List<String> lobTypes() {
        return List.of("clob", "blob");
    }

    @Test
    void describesColumnsAsTheOriginalDid() {
        client.query("create table kinds (a int primary key, b float, c char(40), d varchar(40), e clob, f blob)");
        client.query("insert into kinds values (1, 3, 'c', 'd', 'e', 'f')");
        Result result = client.query("select * from kinds");
        assertThat(result.types).containsExactly("INTEGER", "FLOAT", "STRING", "STRING", "STRING", "STRING");
        assertThat(result.lengths).containsOnly(0);
        assertThat(result.rows).containsExactly(List.of("1", "3.0", "c", "d", "e", "f"));
        assertThat(result.total).isEqualTo(-1);
        assertThat(client.list(Command.LIST_COLUMNS, 1, "", "kinds").column("data_type"))
                .containsExactly("INT", "FLOAT", "CHAR", "VARCHAR", "CLOB", "BLOB");
        assertThat(index("kinds")).isEqualTo("0 1 A 3");
        assertThat(Stream.of("integer", "char", "date").map(this::typeInfo))
                .containsExactly("INTEGER 4 19 INTEGER", "CHAR 1 2147483647 CHAR", "DATE 91 10 DATE");
    }

    @Test
    void countsIdsAndNamesIsolationByNumber() {
        client.query("create table counted (id integer primary key autoincrement, n int)");
        client.query("insert into counted values (null, 1)");
        assertThat(client.call(Command.LAST_INSERT_ID).wideNumber()).isOne();
        assertThat(client.list(Command.LIST_COLUMNS, 1, "", "counted").column("extra"))
                .containsExactly("auto_increment", "");
        assertThat(Stream.of("1", "0").map(this::isolationAfterSetting)).containsExactly("1", "0");
    }

    @Test
    void randomlyInterleavedCursorsEachKeepTheirPlace() {
        int rows = 1500;
        String sql =
                "with recursive n(i) as (select 0 union all select i + 1 from n limit %d) select i, zeroblob(1000) from n"
                        .formatted(rows);
        Random random = new Random(3);
        Result[] open = new Result[5];
        int[] next = new int[open.length];
        for (int step = 0; step < 250; step++) {
            int id = random.nextInt(open.length);
            int limit = 1 + random.nextInt(300);
            Result block;
            if (open[id] == null || random.nextInt(8) == 0) {
                block = client.query(id, sql, new Binds(), limit);
                open[id] = block;
                next[id] = 0;
            } else {
                int skip = random.nextInt(200);
                block = client.fetch(open[id], skip, limit);
                next[id] += skip;
            }
            assertThat(block.column(0))
                    .isEqualTo(IntStream.range(next[id], Math.min(rows, next[id] + limit))
                            .mapToObj(Integer::toString)
                            .toList());
            next[id] += limit;
            if (block.ended) {
                client.abort(id);
                open[id] = null;
            }
        }
    }

    @Test
    void anAbandonedEndlessQueryIsStopped() {
        client.query("select 1");
        client.query(
                1000,
                "select * from (with recursive n(i) as (select 1 union all select i + 1 from n) select i from n)",
                new Binds(),
                1);
        assertThat(client.value("select 2")).isEqualTo("2");
    }

    @Test
    void answersTheOriginalsOwnQueryForTheLastRowId() {
        client.query("insert into scratch (rowid, n) values (41, 1)");
        assertThat(client.query("select last insert rowid").column("LASTINSERTROWID"))
                .containsExactly("41");
    }

    @Test
    void aLateValueOfAnotherTypeIsSentLikeAnyOther() {
        Result result = client.query("""
                with recursive n(i) as (select 1 union all select i + 1 from n limit 200)
                select iif(i < 200, i, 'text'), zeroblob(10000) from n""");
        assertThat(result.failure).isNull();
        assertThat(result.column(0)).hasSize(200).endsWith("text");
    }

    @Test
    void storedTextThatIsNotUtf8ComesBackUnchanged() {
        assertThat(client.value("select cast(x'636166e9' as text)")).isEqualTo("café");
    }
}
