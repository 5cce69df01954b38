package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgErrors;

/** An answer that the relay builds has the server's own bytes in binary format. */
class ShardBinaryTest {
    private static final List<String> VALUES = """
            jsonb '{"a": [1, "é"]}'
            interval '1 year -2 mons 3 days -04:05:06.7'
            interval '-1 day +100:00:00.000001'
            interval '0'
            int[] '{1,NULL,-3}'
            int[] '{}'
            int8[] '[0:1][-1:0]={{1,2},{3,4}}'
            text[] '{"a,b","NULL",NULL,"q\\"\\\\","","{é}"}'
            numeric[] '{1.50,NaN}'
            bool[] '{t,f}'
            bytea[] '{"\\\\x00ff"}'
            timestamptz[] '{"2020-01-02 03:04:05.6+02",infinity}'
            uuid[] '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'
            jsonb[] '{"[1, 2]"}'
            interval[] '{"2 days"}'
            date '-infinity'
            mood 'glad'
            inet '10.1.2.3'
            cidr '2001:db8::/32'
            varbit '1010011101'
            oid '4000000000'
            """.lines().toList();

    @Test
    void valuesOfEachTypeAreThoseOfOneServer() throws SQLException, IOException {
        StringBuilder columns = new StringBuilder("id int");
        StringBuilder values = new StringBuilder();
        for (int index = 0; index < VALUES.size(); index++) {
            String[] typeAndValue = VALUES.get(index).split(" ", 2);
            columns.append(", c%d %s".formatted(index, typeAndValue[0]));
            values.append(", ").append(typeAndValue[1]);
        }
        try (Stage stage = new Stage("<table name='kinds' key='id'/>");
                Wire sharded = Wire.to(stage.relay);
                Wire single = Wire.to(stage.whole)) {
            stage.run("create type mood as enum ('sad', 'glad')", "create table kinds (" + columns + ")");
            for (int id = 1; id <= 4; id++) {
                stage.run("insert into kinds values (" + id + values + ")");
            }
            for (String style : List.of("postgres", "iso_8601")) {
                sharded.query("set intervalstyle = " + style).untilReady();
                for (int index = 0; index < VALUES.size(); index++) {
                    String sql = "select id, c%d from kinds order by id desc limit 3".formatted(index);
                    assertThat(binaryRows(sharded, sql))
                            .as(VALUES.get(index))
                            .hasSize(3)
                            .isEqualTo(binaryRows(single, sql));
                }
            }
        }
    }

    private static List<String> binaryRows(Wire wire, String sql) throws IOException {
        wire.parse("", sql)
                .message('B', body -> body.writeZero(6).writeShort(1).writeShort(1))
                .execute("", 0)
                .sync()
                .send();
        List<String> rows = new ArrayList<>();
        for (ByteBuf message = wire.nextMessage(); message.getByte(0) != 'Z'; message = wire.nextMessage()) {
            if (message.getByte(0) == 'D') {
                rows.add(ByteBufUtil.hexDump(message));
            } else if (message.getByte(0) == 'E') {
                rows.add(PgErrors.read(message).getMessage());
            }
        }
        return rows;
    }
}
