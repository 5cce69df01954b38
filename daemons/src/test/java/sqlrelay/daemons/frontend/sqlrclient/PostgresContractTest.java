package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Markers;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Refusal;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Result;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class PostgresContractTest extends Contract {
    private static final String TYPES = """
            select 1, 1.5::float8, 1.5::real, 'a'::char(40), 'a'::varchar(40), current_date, 'a'::text,
                   '\\x00ff'::bytea, 1.5::numeric(6, 2), array[1], true""";

    @Override
    TestDatabase createDatabase() {
        return PostgresServer.shared().createDatabase();
    }

    @Override
    List<String> lobTypes() {
        return List.of("text", "bytea");
    }

    @Test
    void describesColumnsAsEachReleaseDid() {
        Result result = client.query(TYPES);
        assertThat(String.join(" ", result.types))
                .isEqualTo("INT4 FLOAT8 FLOAT4 BPCHAR VARCHAR DATE TEXT BYTEA NUMERIC INT4_ARRAY BOOL");
        assertThat(result.lengths).containsExactly(4, 8, 4, 40, 40, 4, 0, 0, 6, 0, 1);
        assertThat(result.column(7)).containsExactly("\0\u00ff");
        try (OriginalClient old = OriginalClient.loggedIn(relay, Markers.OLD, 2)) {
            result = old.query(TYPES);
            assertThat(result.types).startsWith("23", "701", "700", "1042", "1043");
            assertThat(result.lengths).startsWith(4, 8, 4, 44, 44, 4, 0, 0);
            assertThat(result.column(7)).containsExactly("\\x00ff");
            assertThat(old.call(Command.DB_VERSION).text()).matches("\\d{6}");
        }
    }

    @Test
    void connectStringKeysChangeWhatClientsSee() {
        try (RunningRelay other = relayWith("typemangling=lookup;dbtype=oracle;autocommit=no;decodeblobs=no");
                OriginalClient session = OriginalClient.loggedIn(other)) {
            Result result = session.query(TYPES);
            assertThat(result.types).startsWith("int4", "float8", "float4", "bpchar", "varchar");
            assertThat(result.column(7)).containsExactly("\\x00ff");
            assertThat(session.call(Command.IDENTIFY).text()).isEqualTo("oracle");
            assertThat(session.call(Command.COMMIT).call(Command.GET_AUTOCOMMIT).flag())
                    .isFalse();
        }
    }

    @Test
    void bindsAreUntypedAndOperatorsSurvive() {
        Binds binds =
                new Binds().real("1", 5, 0, 0).real("2", 5.5, 4, 2).bytes("3", BindType.ARRAY, "{7,8}".getBytes(UTF_8));
        assertThat(client.query("select ?::int, ?::numeric, (?::int[])[2:2], '{\"a\":1}'::jsonb ? 'a'", binds).rows)
                .containsExactly(List.of("5", "5.50", "{8}", "t"));
        assertThat(OriginalClient.refusalOf(() -> client.query("select $1", new Binds().text("name", "x"))).code)
                .isEqualTo(ErrorCode.INVALID_BIND_NAME);
        assertThat(OriginalClient.refusalOf(() ->
                                client.query("select $1", new Binds().none("1").none("1")))
                        .code)
                .isEqualTo(ErrorCode.DUPLICATE_BIND_NAME);
    }

    @Test
    void returnsEveryTypeOfOutput() {
        client.query("""
                create procedure outputs(out s text, out i int, out d float8, out t timestamp, out l text,
                  out c refcursor, out n text, inout a text, inout b int) language plpgsql as $$ begin
                  s := 'out'; i := -7; d := 1.5; t := '2001-02-03 04:05:06.000007'; l := repeat('x', 70000);
                  open c for select 9 as x; a := a || 'cd'; b := b + 1;
                end $$""");
        String call = "call outputs(:s, :i, :d, :t, :l, :c, :n, :a, :b)";
        Function<Integer, Binds> binds = capacity -> new Binds()
                .output("i", BindType.INTEGER)
                .output("s", BindType.STRING)
                .output("d", BindType.DOUBLE)
                .output("t", BindType.DATE)
                .output("l", BindType.CLOB)
                .output("n", BindType.STRING)
                .output("c", BindType.CURSOR)
                .inOut("a", "ab", capacity)
                .inOut("b", 5);
        List<String> outputs = client.query(call, binds.apply(4)).outputs;
        int cursor = Integer.parseInt(outputs.remove(6));
        assertThat(outputs)
                .containsExactly(
                        "integer -7",
                        "out",
                        "double 1.5",
                        "date 2001-2-3 4:5:6.7",
                        "long " + "x".repeat(70_000),
                        null,
                        "abcd",
                        "integer 6");
        client.query("select 1");
        assertThat(client.result(
                                OriginalClient.request(Command.FETCH_BIND_CURSOR)
                                        .writeShort(cursor)
                                        .writeShort(1),
                                0)
                        .column("x"))
                .containsExactly("9");
        assertThat(OriginalClient.refusalOf(() -> client.query(call, binds.apply(3))))
                .hasMessageContaining("capacity");
    }

    @Test
    void furtherResultsFollowAndTheirFailureIsNotHidden() {
        int cursor = client.query("select 1; select 2 as y").cursor;
        assertThat(client.call(OriginalClient.request(Command.NEXT_RESULT).writeShort(cursor))
                        .flag())
                .isTrue();
        assertThat(client.result(Unpooled.buffer(), 0).column("y")).containsExactly("2");
        assertThat(client.call(OriginalClient.request(Command.NEXT_RESULT).writeShort(cursor))
                        .flag())
                .isFalse();
        Refusal refusal = OriginalClient.refusalOf(() -> client.query("insert into scratch values (1); select 1/0"));
        assertThat(refusal).hasMessage("ERROR:  division by zero\n");
    }

    @Test
    void aLargeResultIsCountedAndSetAsideOnDisk() {
        String sql = "select n, repeat('x', 100) from generate_series(1, 60000) n";
        Result large = client.query(OriginalClient.NEW_CURSOR, sql, new Binds(), 1);
        assertThat(large.total).isEqualTo(60_000);
        assertThat(client.value("select 5")).isEqualTo("5");
        assertThat(client.fetch(large, 9, 0).column(0))
                .isEqualTo(IntStream.rangeClosed(11, 60_000)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void listsUseTheNamesOfSql() {
        client.query("create table listed (id serial primary key, at timestamp, c char(4))");
        client.query("create function listed(in1 int, in2 varchar) returns void language sql as ''");
        Result columns = client.list(Command.LIST_COLUMNS, 1, "", "public.LISTED");
        assertThat(columns.column("data_type")).containsExactly("integer", "timestamp without time zone", "character");
        assertThat(columns.column("extra")).containsExactly("auto_increment", "", "");
        assertThat(index("listed")).isEqualTo("f 1 A 3");
        assertThat(client.list(Command.LIST_PROCEDURES, 1, "", null).column("routine_name"))
                .contains("listed");
        assertThat(client.list(Command.LIST_PROCEDURE_PARAMETERS, 1, "", "listed").rows)
                .containsExactly(
                        Arrays.asList("in1", "1", "integer", null, "1"),
                        Arrays.asList("in2", "1", "character varying", null, "2"));
        assertThat(Stream.of("integer", "char", "varchar", "date").map(this::typeInfo))
                .containsExactly(
                        "INTEGER 4 10 INTEGER", "CHAR 1 255 CHAR", "VARCHAR 12 255 VARCHAR", "DATE 91 10 DATE");
        client.query("insert into listed default values");
        assertThat(client.list(Command.LIST_LAST_INSERT_ID, 1, "", null).column(0))
                .containsExactly("1");
    }

    @Test
    void switchesSchemaAndIsolationLevel() {
        client.query("create schema other");
        client.call(OriginalClient.s32(OriginalClient.request(Command.SELECT_DATABASE), "other"));
        assertThat(client.call(Command.CURRENT_SCHEMA).text()).isEqualTo("other");
        assertThat(OriginalClient.refusalOf(() -> client.call(
                                OriginalClient.s32(OriginalClient.request(Command.SELECT_DATABASE), "absent")))
                        .code)
                .isEqualTo(ErrorCode.NO_SUCH_DATABASE);
        client.call(Command.BEGIN);
        assertThat(isolationAfterSetting("serializable")).isEqualTo("serializable");
        assertThat(client.call(OriginalClient.request(Command.DEFAULT_ISOLATION).writeShort(1))
                        .text())
                .isEqualTo("READ_COMMITTED");
    }

    @Test
    void tablesNullabilityAndTheLastIdFollowTheConnectString() {
        try (RunningRelay other =
                        relayWith("tablemangling=lookup;enablecolumnisnullable=yes;lastinsertidfunction=abs(-7)");
                OriginalClient session = OriginalClient.loggedIn(other)) {
            assertThat(session.call(Command.LAST_INSERT_ID).wideNumber()).isEqualTo(7);
            session.call(Command.BEGIN).query("create temp table uncommitted (a int not null, b int)");
            Result result = session.query("select a, b, 1, n from uncommitted, numbers");
            assertThat(result.tables).containsExactly("uncommitted", "uncommitted", "", "numbers");
            assertThat(result.nullable).containsExactly(false, true, true, false);

            session.query("alter table uncommitted alter a drop not null");
            assertThat(session.query("select a from uncommitted").nullable).containsExactly(true);
        }
    }

    @Test
    void aUsersTypeHasItsNameInAResultOfAnySize() {
        database.execute("create type mood as enum ('glad')");
        try (RunningRelay other = relayWith("typemangling=lookup")) {
            for (int rows : new int[] {1, 900}) {
                try (OriginalClient session = OriginalClient.loggedIn(other)) {
                    Result result = session.query(
                            "select 'glad'::mood, repeat('x', 10000) from generate_series(1, " + rows + ")");
                    assertThat(result.types).containsExactly("mood", "text");
                    assertThat(result.rows).hasSize(rows);
                }
            }
        }
        assertThat(OriginalClient.refusalOf(() -> client.query("select 'glad'::mood; copy scratch from stdin")))
                .hasMessageContaining("bulk load");
    }

    @Test
    void textIsInTheConnectStringsCharacterSet() {
        try (RunningRelay other = relayWith("charset=LATIN1");
                OriginalClient session = OriginalClient.loggedIn(other)) {
            byte[] sql = "select 'é', ascii('é'), $1::text, ascii($1), '\\xe9'::bytea".getBytes(ISO_8859_1);
            ByteBuf request =
                    OriginalClient.request(Command.NEW_QUERY).writeShort(0).writeLong(0);
            request.writeInt(sql.length).writeBytes(sql);
            new Binds().bytes("1", BindType.STRING, "ü".getBytes(ISO_8859_1)).write(request, 3);
            assertThat(session.result(request.writeShort(1), 0).rows)
                    .containsExactly(List.of("é", "233", "ü", "252", "é"));

            Result cut = session.query("select n, chr(n) from (values (65), (8364)) v (n)");
            assertThat(cut.rows).containsExactly(List.of("65", "A"));
            assertThat(cut.failure).hasMessageContaining("ISO-8859-1 lacks");
            assertThat(session.value("select 1")).isEqualTo("1");
        }
    }

    @Test
    void aSelectThatWritesIsNotUndoneByClosingItEarly() {
        database.execute("""
                create function noted(n int) returns int language plpgsql as $$
                begin if n = 1 then insert into scratch values (n); end if; return n; end $$""");
        try (RunningRelay other = relayWith("fetchatonce=1");
                OriginalClient session = OriginalClient.loggedIn(other)) {
            String sql = "select noted(1) union all select generate_series(1, 900000)";
            session.abort(session.query(OriginalClient.NEW_CURSOR, sql, new Binds(), 1).cursor);
            assertThat(session.value("select count(*) from scratch")).isEqualTo("1");
        }
    }

    private RunningRelay relayWith(String keys) {
        return RunningRelay.of("postgresql")
                .server(database.connectString() + ";" + keys, 1)
                .listener("sqlrclient")
                .poolSize(2)
                .start();
    }
}
