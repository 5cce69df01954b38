package sqlrelay.daemons.frontend.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class MariaDbEndpointsTest extends EndpointsContract {
    @Override
    TestDatabase createDatabase() {
        TestDatabase created = MariaDbServer.shared().createDatabase();
        created.execute("""
                create table own (id bigint unsigned primary key, tiny tinyint, bits bit(64), f float, y year,
                  stamp timestamp null, span time, padded int(5) zerofill, size enum('s', 'm'),
                  latin varchar(5) character set latin1)""", """
                create procedure clash() signal sqlstate '40001' set mysql_errno = 1213""");
        return created;
    }

    @Override
    Dialect dialect() {
        return new Dialect(
                String.valueOf(database.queryText("select database()")), "int auto_increment", "datetime(3)", "blob");
    }

    @Override
    String moreEndpoints() {
        return """
                <Location /temporary>
                  SQL POST CALL clash();
                </Location>
                <Location /own>
                  SELECT * FROM own WHERE PRIMARY KEY = $id;
                  AllowUpdate *
                </Location>
                <Location /stamped>
                  SELECT id FROM own USING TABLE SCAN;
                  Filter id = id
                  Filter stamp > after
                  Filter stamp < before
                </Location>
                <Location /state>
                  SQL GET SELECT @mine AS was, last_insert_id() AS id, (@mine := 1) AS now;
                  SingleRow On
                </Location>
                """;
    }

    @Test
    void itsOwnTypesKeepEveryDigit() {
        String most = "18446744073709551615";
        assertThat(http.post(
                        "/own",
                        "id=" + most + "&tiny=-128&bits=" + most
                                + "&f=1234567.5&y=2024&stamp=1709967900&span=-838:59:59&padded=42&size=m&latin=%C3%A9"))
                .hasToString("204 ");
        assertThat(http.get("/own?id=" + most).compact())
                .isEqualTo("{\"id\":" + most + ",\"tiny\":-128,\"bits\":" + most + ",\"f\":1234567.5,\"y\":2024,"
                        + "\"stamp\":1709967900,\"span\":\"-838:59:59\",\"padded\":42,\"size\":\"m\",\"latin\":\"é\"}");
    }

    @Test
    void aLenientServerBendsNothingEither(@TempDir Path folder) throws Exception {
        database.execute("insert into own (id, tiny) values (1, 127)");
        try (RunningRelay lenient = RunningRelay.inFrontOf(database)
                        .element("<session><start><runquery>set sql_mode = ''</runquery></start></session>")
                        .listener("http", Http.endpoints(folder.resolve("endpoints"), file))
                        .start();
                Http client = new Http(lenient)) {
            String before = client.get("/own?id=1").body();
            for (String field :
                    "tiny=128 tiny=@++ padded=-1 y=24 y=2156 f=1e39 stamp=-5 size=xl latin=%E2%98%83".split(" ", -1)) {
                for (Http each : new Http[] {client, http}) {
                    assertThat(each.post("/own?id=1", field).toString())
                            .as(field)
                            .startsWith("400")
                            .contains(field.split("=", -1)[0]);
                }
            }
            assertThat(client.post("/library", "year=1").status()).isEqualTo(403);
            assertThat(client.get("/own?id=1").body()).isEqualTo(before);
        }
    }

    @Test
    void aBoundMayLieOutsideTheTimestamps() {
        assertThat(http.post("/own", "id=2&stamp=1709967900")).hasToString("204 ");
        assertThat(ids("/stamped?id=2&after=-1&before=9999999999")).isEqualTo("[2]");
        assertThat(ids("/stamped?id=2&after=1709967899&before=1709967901")).isEqualTo("[2]");
        assertThat(http.get("/stamped?id=2&after=9999999999").status()).isEqualTo(404);
    }

    @Test
    void aColumnThatWasJustNarrowedRoundsNothing() {
        assertNothingIsRoundedRightAfter("alter table narrowed modify price decimal(9,1), modify moment datetime");
    }

    @Test
    void noStateOutlivesItsRequest() {
        for (int turn = 0; turn < 3; turn++) {
            assertThat(http.post("/library", "title=x").status()).isEqualTo(204);
            assertThat(http.get("/state").compact()).isEqualTo("{\"was\":null,\"id\":0,\"now\":1}");
        }
    }
}
