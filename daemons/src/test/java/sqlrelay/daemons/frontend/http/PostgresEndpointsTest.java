package sqlrelay.daemons.frontend.http;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.frontend.http.Http.JSON;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.instance.Operations;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

class PostgresEndpointsTest extends EndpointsContract {
    @Override
    TestDatabase createDatabase() {
        TestDatabase created = PostgresServer.shared().createDatabase();
        created.execute(
                "create schema \"Other\"",
                "create type mood as enum ('sad', 'glad')",
                "create table \"Other\".books (id uuid primary key, \"Größe\" real, mood mood, doc jsonb, at timestamptz, n numeric)",
                "create domain price as numeric(6,2)",
                "create domain code as varchar(2)",
                "create domain instant as timestamptz(0)",
                "create domain birthday as date",
                "create table derived (id int primary key, p price, c code, i instant, b birthday, a numeric(4,1)[], z timetz(0))",
                "create table watched (id int primary key, n int)",
                """
                create function watch() returns trigger language plpgsql as $$begin
                  if new.n = 1 then perform set_config('app.tenant', 'left', false); end if;
                  if new.n = 2 then perform pg_advisory_lock(42); end if;
                  return new; end$$""",
                "create trigger watch before update on watched for each row execute function watch()",
                "create table policed as select 1 as id",
                "alter table policed add primary key (id), enable row level security",
                "create function admit() returns bool language sql as $$select set_config('app.tenant', 'left', false) > ''$$",
                "create policy leaves on policed using (admit())",
                "create function clash() returns int language plpgsql as $$begin raise serialization_failure; end$$");
        return created;
    }

    @Override
    Dialect dialect() {
        return new Dialect("public", "serial", "timestamp(3)", "bytea");
    }

    @Override
    String moreEndpoints() {
        return """
                <Location /temporary>
                  SQL POST SELECT clash();
                </Location>
                <Location /slow>
                  SQL POST SELECT pg_sleep(60);
                </Location>
                <Location /other>
                  SELECT Größe, mood, doc, n FROM Other.books WHERE PRIMARY KEY = $id;
                  AllowUpdate *
                </Location>
                <Location /derived>
                  SELECT p, c, b, a, z FROM derived WHERE PRIMARY KEY = $id;
                  AllowUpdate *
                </Location>
                <Location /watched>
                  SELECT * FROM watched WHERE PRIMARY KEY = $id;
                  AllowUpdate n
                </Location>
                <Location /policed>
                  SELECT * FROM policed WHERE PRIMARY KEY = $id;
                </Location>
                <Location /drawn>
                  SQL GET SELECT lastval();
                </Location>
                <Location /state>
                  SQL GET SELECT coalesce(current_setting('app.tenant', true), '') AS was,
                    set_config('app.tenant', :tenant, false) IS NOT NULL AS done;
                  SQL POST CREATE TEMPORARY TABLE mine (n int);
                  SingleRow On
                </Location>
                """;
    }

    @Test
    void itsOwnTypesAreJudgedByTheDatabase() {
        String id = "00000000-0000-0000-0000-000000000001";
        String digits = "123456789012345678901234567890.0123456789012345678900";
        assertThat(http.post("/other", """
                {"id":"%s", "Größe":0.1, "mood":"glad", "doc":"{\\"a\\": 1}", "at":"2024-03-09T08:05:00+01:00", "n":%s}
                """.formatted(id, digits), JSON)).hasToString("204 ");
        assertThat(http.get("/other?id=" + id).compact())
                .isEqualTo("{\"Größe\":0.1,\"mood\":\"glad\",\"doc\":\"{\\\"a\\\":1}\",\"n\":" + digits + "}");
        assertThat(database.queryLong("select extract(epoch from at)::int8 from \"Other\".books"))
                .isEqualTo(1709967900);
        assertThat(http.get("/other?id=7").toString()).startsWith("400").contains("\"id\"");
        assertThat(http.post("/other?id=" + id, "mood=angry").toString())
                .startsWith("400")
                .contains("\"mood\"");
        assertThat(http.post("/other?id=" + id, "n=NaN&at=@time").status()).isEqualTo(204);
        assertThat(http.get("/other?id=" + id).compact()).endsWith("\"n\":\"NaN\"}");
    }

    @Test
    void domainsAndArraysAreNotRounded() {
        assertThat(http.post("/derived", "id=1&p=1.25&c=ab&i=2024-03-09T08:05:00Z&b=2024-03-09&a={1.50,2}&z=08:05:00Z"))
                .hasToString("204 ");
        for (String field :
                "p=1.255 c=ab+ i=2024-03-09T08:05:00.5Z b=2024-03-09+08:05 a={1.5,.25} z=08:05:00.5Z".split(" ", -1)) {
            assertThat(http.post("/derived?id=1", field).toString()).startsWith("400 Field \"" + field.charAt(0));
        }
        assertThat(http.get("/derived?id=1").compact())
                .isEqualTo("{\"p\":1.25,\"c\":\"ab\",\"b\":\"2024-03-09\",\"a\":\"{1.5,2.0}\",\"z\":\"08:05:00+00\"}");
    }

    @Test
    void aColumnThatWasJustNarrowedRoundsNothing() {
        assertNothingIsRoundedRightAfter(
                "alter table narrowed alter price type decimal(9,1), alter moment type timestamp(0)");
    }

    @Test
    void aWriteWhoseClientIsKilledIsSaidToBeInDoubt() {
        CompletableFuture<Http.Answer> answer = CompletableFuture.supplyAsync(() -> http.post("/slow", ""));
        Await.until("it is at work", () -> ((PostgresDatabase) database).sleepers() == 1);
        long client = relay.instance().monitor().status(1, 0).clients().get(0).id();
        new Operations(relay.instance()).kill(Long.toString(client));
        assertThat(answer.join().toString()).startsWith("503").contains("administrator; a write may or may not");
    }

    @Test
    void aSessionThatIsKeptIsAsNew() {
        database.execute("insert into watched values (1, 0)");
        for (int turn = 0; turn < 3; turn++) {
            assertThat(http.post("/library", "title=x").status()).isEqualTo(204);
            assertThat(http.get("/drawn").status()).as("lastval is not defined").isEqualTo(500);
            assertThat(http.post("/watched?id=1", "n=1").status()).isEqualTo(204);
            assertThat(http.get("/state?tenant=a").compact()).startsWith("{\"was\":\"\"");
            assertThat(http.post("/watched?id=1", "n=2").status()).isEqualTo(204);
            Await.until(
                    "the lock is gone",
                    () -> database.queryLong("select count(*) from pg_locks where locktype = 'advisory' and objid = 42")
                            == 0);
        }
    }

    @Test
    void aReadsRowPolicyLeavesNothingEither(@TempDir Path folder) throws Exception {
        database.execute(
                "create role policed_reader login password 'secret'", "grant select on policed to policed_reader");
        PostgresDatabase reader = ((PostgresDatabase) database).as("policed_reader", "secret");
        String endpoints = Http.endpoints(folder.resolve("endpoints"), file);
        List<String> configurations = new ArrayList<>();
        for (String element : List.of(
                "",
                "<session><start><runquery>select 1</runquery></start></session>",
                "<querytranslations><querytranslation module='normalize'/></querytranslations>")) {
            configurations.add(RunningRelay.inFrontOf(reader)
                    .listener("http", endpoints)
                    .element(element)
                    .xml());
        }
        String member =
                "<instance id='member' dbase='postgresql'><connections><connection string='%s'/></connections></instance>"
                        .formatted(reader.connectString());
        configurations.add(RunningRelay.of("router")
                .server("instance=member", 1)
                .listener("http", endpoints)
                .element(
                        "<routers><router module='regex' connectionid='db0'><pattern pattern='.*'/></router></routers>")
                .xml()
                .replace("</instances>", member + "</instances>"));
        for (String xml : configurations) {
            try (RunningRelay front = RunningRelay.start(xml);
                    Http client = new Http(front)) {
                for (int turn = 0; turn < 5; turn++) {
                    assertThat(client.get("/policed?id=1").status()).isEqualTo(200);
                    assertThat(client.get("/state?tenant=a").compact()).as(xml).startsWith("{\"was\":\"\"");
                }
            }
        }
    }

    @Test
    void noStateOutlivesItsRequest() {
        for (int turn = 0; turn < 3; turn++) {
            assertThat(http.get("/state?tenant=a").compact()).isEqualTo("{\"was\":\"\",\"done\":true}");
            assertThat(http.post("/state", "")).hasToString("204 ");
        }
    }
}
