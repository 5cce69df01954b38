package sqlrelay.daemons.frontend.http;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.frontend.http.Http.JSON;

import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class MariaDbEndpointsTest extends EndpointsContract {
    @Override
    TestDatabase createDatabase() {
        TestDatabase created = MariaDbServer.shared().createDatabase();
        created.execute(
                """
                create table own (id bigint unsigned primary key, tiny tinyint, bits bit(64), f float, y year,
                  stamp timestamp null, span time, padded int(5) zerofill, size enum('s', 'm'),
                  latin varchar(5) character set latin1)""",
                """
                create procedure clash() signal sqlstate '40001' set mysql_errno = 1213""",
                "create table fired (n int) engine myisam",
                "create table watched (id int primary key, n int)",
                "create trigger watch after update on watched for each row begin insert into fired values (new.n); if new.n = 7 then set @mine = 7; end if; end",
                "create table counted (id int primary key, n int)",
                "create trigger counting after update on counted for each row insert into fired values (new.n)",
                "create table loose (id int primary key, size enum('s', 'm')) engine myisam");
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
                <Location /watched>
                  SELECT * FROM watched WHERE PRIMARY KEY = $id;
                  AllowUpdate n
                </Location>
                <Location /counted>
                  SELECT * FROM counted WHERE PRIMARY KEY = $id;
                  AllowUpdate n
                </Location>
                <Location /loose>
                  Table loose
                  AllowUpdate *
                </Location>
                <Location /counts>
                  SQL GET SELECT last_insert_id() AS id, found_rows() AS found, @@warning_count AS warnings, 1/0 AS warns;
                  SingleRow On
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
                        .listener("http", Http.endpoints(folder.resolve("endpoints"), file.replace("LimitBatch 5", "")))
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

            assertThat(client.post("/batch", inserts("/own", 17), JSON).toString())
                    .startsWith("400 Operation 17 failed")
                    .contains("size");
            assertThat(database.queryLong("select count(*) from own where id between 101 and 130"))
                    .isZero();
            assertThat(client.post("/batch", inserts("/loose", 17), JSON).toString())
                    .startsWith("400 Operation 17 failed");
            assertThat(database.queryLong("select max(id) from loose"))
                    .as("the last that ran")
                    .isEqualTo(117);
            assertInsertsGoInBulk(client);
        }
    }

    private void assertInsertsGoInBulk(Http client) {
        Await.until("the catalog is read, and few statements are needed", () -> {
            database.execute("delete from own where id between 101 and 130");
            long before = serversCount("com_stmt_execute");
            assertThat(client.post("/batch", inserts("/own", 0), JSON).status()).isEqualTo(200);
            return serversCount("com_stmt_execute") - before < 10;
        });
        assertThat(database.queryLong("select count(*) from own where id between 101 and 130 and size = 'm'"))
                .isEqualTo(30);
        database.execute("delete from own where id between 101 and 130 and id <> 120");
        assertThat(client.post("/batch", inserts("/own", 0), JSON).toString()).startsWith("409 Operation 20 failed");
        database.execute("delete from own where id = 120");
        assertThat(database.queryLong("select count(*) from own where id between 101 and 130"))
                .isZero();
    }

    private long serversCount(String name) {
        return database.queryLong(
                "select variable_value from information_schema.global_status where variable_name = '" + name + "'");
    }

    /** Thirty, of which one may have a size that does not exist. */
    private static String inserts(String url, int misfit) {
        return IntStream.rangeClosed(1, 30)
                .mapToObj(row -> "{\"method\":\"POST\",\"url\":\"%s\",\"body\":{\"id\":%d,\"size\":\"%s\"}}"
                        .formatted(url, 100 + row, row == misfit ? "x" : "m"))
                .collect(Collectors.joining(",", "[", "]"));
    }

    @Test
    void anUpdateThatChangesNothingFindsItsRowAndRunsOnce() {
        database.execute("delete from fired", "insert into counted values (1, 5)");
        for (int turn = 0; turn < 3; turn++) {
            assertThat(http.post("/counted?id=1", "n=5")).hasToString("204 ");
            assertThat(http.post("/counted?id=2", "n=5").status()).isEqualTo(404);
        }
        assertThat(database.queryLong("select count(*) from fired")).isEqualTo(3);
    }

    @Test
    void writesKeepTheirSessionAndItsStatements() {
        database.execute("insert into own (id) values (3)");
        Await.until("a run of writes prepares nothing and looks for no row", () -> {
            long prepared = serversCount("com_stmt_prepare");
            long executed = serversCount("com_stmt_execute");
            for (int turn = 0; turn < 5; turn++) {
                assertThat(http.post("/library", "title=x").status()).isEqualTo(204);
                assertThat(http.post("/own?id=3", "tiny=" + turn).status()).isEqualTo(204);
            }
            return serversCount("com_stmt_prepare") == prepared && serversCount("com_stmt_execute") == executed + 10;
        });
    }

    @Test
    void aSessionThatIsKeptIsAsNew() {
        database.execute("insert into watched values (1, 0)");
        String fresh = http.get("/counts").compact();
        for (int turn = 0; turn < 3; turn++) {
            assertThat(http.post("/library", "title=x").status()).isEqualTo(204);
            assertThat(http.get("/counts").compact()).isEqualTo(fresh);
            assertThat(http.get("/counts").compact()).isEqualTo(fresh);
            assertThat(http.get("/watched?id=1").status()).isEqualTo(200);
            assertThat(http.get("/counts").compact()).isEqualTo(fresh);
            assertThat(http.post("/watched?id=1", "n=7").status()).isEqualTo(204);
            assertThat(http.get("/state").compact()).startsWith("{\"was\":null");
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
