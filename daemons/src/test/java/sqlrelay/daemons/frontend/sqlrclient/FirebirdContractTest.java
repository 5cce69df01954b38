package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Command;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Result;
import sqlrelay.testkit.FirebirdServer;
import sqlrelay.testkit.TestDatabase;

class FirebirdContractTest extends Contract {
    @Override
    TestDatabase createDatabase() {
        return FirebirdServer.shared().createDatabase();
    }

    @Override
    List<String> lobTypes() {
        return List.of("blob sub_type text", "blob");
    }

    @Test
    void describesAndSpellsValuesAsTheOriginalDid() {
        database.execute("""
                create table kinds (a integer, b smallint, c decimal(10,2), d numeric(10,2), e float,
                  f double precision, g date, h time, i char(5), j varchar(50), k timestamp, l blob)""");
        String insert = "insert into kinds values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        client.query(
                insert,
                new Binds()
                        .integer("1", 2)
                        .integer("2", 2)
                        .real("3", 2.2, 2, 1)
                        .real("4", 2.2, 2, 1)
                        .real("5", 2.2, 2, 1)
                        .real("6", 2.2, 2, 1)
                        .date("7", 2002, 1, 1, -1, -1, -1)
                        .date("8", -1, -1, -1, 2, 0, 0)
                        .text("9", "c")
                        .text("10", "v")
                        .none("11")
                        .bytes("12", BindType.CLOB, "blob".getBytes(UTF_8)));
        Binds strings = new Binds().none("11").text("12", "blob");
        List<String> texts = List.of("2", "2", "2.2", "2.2", "2.2", "2.2", "01-JAN-2002", "02:00:00", "c", "v");
        IntStream.range(0, texts.size()).forEach(at -> strings.text(Integer.toString(at + 1), texts.get(at)));
        client.query(insert, strings);
        Result result = client.query("select * from kinds");
        assertThat(String.join(",", result.types))
                .isEqualTo(
                        "INTEGER,SMALLINT,DECIMAL,NUMERIC,FLOAT,DOUBLE PRECISION,DATE,TIME,CHAR,VARCHAR,TIMESTAMP,BLOB");
        assertThat(result.lengths).containsExactly(4, 2, 8, 8, 4, 8, 4, 4, 5, 50, 8, 8);
        List<String> row = Arrays.asList(
                "2", "2", "2.20", "2.20", "2.2000", "2.2000", "2002:01:01", "02:00:00", "c    ", "v", null, "blob");
        assertThat(result.rows).containsExactly(row, row);
        assertThat(index("numbers")).isEqualTo("0 1 A 3");
        assertThat(Stream.of("integer", "char", "varchar", "date").map(this::typeInfo))
                .containsExactly(
                        "INTEGER 4 10 INTEGER", "CHAR 1 32767 CHAR", "VARCHAR 12 32765 VARCHAR", "DATE 91 10 DATE");
    }

    @Test
    void aProceduresOutputsShareTheirNumbersWithItsInputs() {
        database.execute("""
                create procedure echo (in1 integer, in2 float, in3 blob)
                returns (out1 integer, out2 float, out3 blob)
                as begin out1 = in1; out2 = in2; out3 = in3; suspend; end""");
        Binds binds = new Binds()
                .integer("1", 1)
                .real("2", 1.5, 2, 1)
                .bytes("3", BindType.BLOB, "blob".getBytes(UTF_8))
                .output("1", BindType.INTEGER)
                .output("2", BindType.DOUBLE)
                .output("3", BindType.BLOB);
        assertThat(client.query("execute procedure echo ?, ?, ?", binds).outputs)
                .containsExactly("integer 1", "double 1.5", "long blob");
        Result parameters = client.list(Command.LIST_PROCEDURE_PARAMETERS, 1, "", "echo");
        assertThat(parameters.column("parameter_name")).containsExactly("OUT1", "OUT2", "OUT3", "IN1", "IN2", "IN3");
        assertThat(parameters.column("ordinal_position")).containsExactly("1", "2", "3", "1", "2", "3");
        assertThat(client.query(
                                "execute block (a int = ?) returns (b int) as begin b = a; suspend; end",
                                new Binds().integer("1", 3))
                        .column(0))
                .containsExactly("3");
        assertThat(client.call(Command.GET_TX_MODEL).text()).isEqualTo("implicit");
        assertThat(client.call(OriginalClient.request(Command.GET_ISOLATION).writeShort(1))
                        .text())
                .isEqualTo("read committed");
    }

    @Test
    void anOutputStringIsFilledToItsCapacity() {
        database.execute("create procedure greets returns (word varchar(20)) as begin word = 'hello'; end");
        assertThat(client.query("execute procedure greets", new Binds().output("1", BindType.STRING)).outputs)
                .containsExactly("hello" + " ".repeat(95));
    }

    @Test
    void aBlockWithDeclarationsIsOneStatement() {
        assertThat(client.query("""
                execute block returns (n int) as declare i int;
                begin i = 1; while (i <= 3) do begin n = i; suspend; i = i + 1; end end""").column(0)).containsExactly("1", "2", "3");
    }
}
