package sqlrelay.daemons.frontend.sqlrclient;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Command;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Result;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class MariaDbContractTest extends Contract {
    @Override
    TestDatabase createDatabase() {
        return MariaDbServer.shared().createDatabase();
    }

    @Override
    List<String> lobTypes() {
        return List.of("longtext", "longblob");
    }

    @Test
    void describesColumnsAsTheOriginalDid() {
        client.query("""
                create table kinds (a tinyint, b smallint, c mediumint, d int, e bigint, f float, g real,
                  h decimal(2,1), i date, j time, k datetime, l year, m char(40), n varchar(40), o text, p tinytext,
                  q mediumtext, r longtext, s blob, t tinyblob, u mediumblob, v longblob, w timestamp null)""");
        client.query(
                "insert into kinds (a, f, g, h, i, j, k, l, m) values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                new Binds()
                        .integer("1", 5)
                        .real("2", 5.1, 2, 1)
                        .real("3", 5.1, 2, 1)
                        .real("4", 5.1, 2, 1)
                        .text("5", "2005-01-01")
                        .text("6", "05:00:00")
                        .date("7", 2005, 1, 1, 5, 0, 0)
                        .text("8", "2005")
                        .text("9", "c"));
        Result result = client.query("select * from kinds");
        assertThat(String.join(" ", result.types))
                .isEqualTo("TINYINT SMALLINT MEDIUMINT INT BIGINT FLOAT REAL DECIMAL DATE TIME DATETIME YEAR STRING"
                        + " VARSTRING TEXT TINYTEXT MEDIUMTEXT LONGTEXT BLOB TINYBLOB MEDIUMBLOB LONGBLOB TIMESTAMP");
        assertThat(result.lengths)
                .containsExactly(
                        1,
                        2,
                        3,
                        4,
                        8,
                        4,
                        8,
                        6,
                        3,
                        3,
                        8,
                        1,
                        40,
                        41,
                        65_535,
                        255,
                        16_777_215,
                        Integer.MAX_VALUE,
                        65_535,
                        255,
                        16_777_215,
                        Integer.MAX_VALUE,
                        4);
        assertThat(result.rows.get(0).subList(5, 13))
                .containsExactly("5.1", "5.1", "5.1", "2005-01-01", "05:00:00", "2005-01-01 05:00:00", "2005", "c");
        assertThat(String.join(
                        " ", client.list(Command.LIST_COLUMNS, 1, "", "kinds").column("data_type")))
                .isEqualTo("TINYINT SMALLINT MEDIUMINT INT BIGINT FLOAT DOUBLE DECIMAL DATE TIME DATETIME YEAR CHAR"
                        + " VARCHAR TEXT TINYTEXT MEDIUMTEXT LONGTEXT BLOB TINYBLOB MEDIUMBLOB LONGBLOB TIMESTAMP");
    }

    @Test
    void binaryLiteralsAndUserVariablesSurvive() {
        String bytes = IntStream.range(0, 256).mapToObj(Character::toString).collect(Collectors.joining());
        client.query("set @v = 4");
        assertThat(client.query(
                                "select _binary'" + bytes.replace("\\", "\\\\").replace("'", "\\'") + "', @v + ?",
                                new Binds().integer("1", 1))
                        .rows)
                .containsExactly(List.of(bytes, "5"));
    }

    @Test
    void proceduresGiveRowsAndOutputs() {
        client.query(
                "create procedure twice(in in1 int, in in2 char(20), out result int) begin select in1, in2; set result = 2 * in1; end;");
        Result result = client.query(
                "call twice(?, ?, ?)",
                new Binds().integer("1", 4).text("2", "hello").output("3", BindType.INTEGER));
        assertThat(result.rows).containsExactly(List.of("4", "hello"));
        assertThat(result.outputs).containsExactly("integer 8");
        assertThat(client.query("call twice(1, 'a', @out)").rows).containsExactly(List.of("1", "a"));
        assertThat(client.value("select @out")).isEqualTo("2");
        Result parameters = client.list(Command.LIST_PROCEDURE_PARAMETERS, 1, "", "twice");
        assertThat(parameters.column("data_type")).containsExactly("INT", "CHAR", "INT");
        assertThat(parameters.column("ordinal_position")).containsExactly("1", "2", "3");
    }

    @Test
    void speaksInMysqlsWords() {
        assertThat(OriginalClient.refusalOf(() -> client.query("select * from absent")).code)
                .isEqualTo(1146);
        assertThat(isolationAfterSetting("READ-COMMITTED")).isEqualTo("READ-COMMITTED");
        assertThat(client.call(Command.DATABASE_IS_SCHEMA).number()).isOne();
        assertThat(index("numbers")).isEqualTo("false 1 A 3");
        assertThat(Stream.of("int", "char", "varchar", "date").map(this::typeInfo))
                .containsExactly("INT 4 10 INT", "CHAR 1 255 CHAR", "VARCHAR 12 65535 VARCHAR", "DATE 91 10 DATE");
        client.query("create temporary table counted (id int primary key auto_increment)");
        client.query("insert into counted values (null)");
        assertThat(client.call(Command.LAST_INSERT_ID).wideNumber()).isOne();
    }
}
