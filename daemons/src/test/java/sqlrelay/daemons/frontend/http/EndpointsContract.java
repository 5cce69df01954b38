package sqlrelay.daemons.frontend.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.frontend.http.Http.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Problem;
import sqlrelay.daemons.EndpointCheck;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.http.Http.Answer;
import sqlrelay.testkit.TestDatabase;

/** What the endpoints of library.conf do on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init")
abstract class EndpointsContract {
    static final ObjectMapper MAPPER = new ObjectMapper();
    static final String HOSTILE = "'); drop table books; -- <b>&\"\\ é😀";

    TestDatabase database;
    RunningRelay relay;
    Http http;
    String file;

    /** {@code counter} is the type of an auto-increment key. */
    record Dialect(String schema, String counter, String timestamp, String bytes) {}

    abstract TestDatabase createDatabase();

    abstract Dialect dialect();

    /** Locations for the subclass's own tests. */
    abstract String moreEndpoints();

    /** Sends a write that fails with a temporary error however often it is tried. */
    Answer postInVain() throws Exception {
        return http.post("/temporary", "");
    }

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        database = createDatabase();
        Dialect dialect = dialect();
        database.execute(
                "create table books (id " + dialect.counter
                        + " primary key, isbn varchar(13) unique, title varchar(40) not null, year int, loans int default 0)",
                "create index by_year on books (year)",
                "create table kinds (id int primary key, big bigint, price decimal(12,2), ratio double precision,"
                        + " flag boolean, day date, clock time(3), moment " + dialect.timestamp
                        + ", note text, data " + dialect.bytes + ")",
                "create table pairs (word varchar(20), number int, note varchar(20), primary key (word, number))");
        try (InputStream text = requireNonNull(EndpointsContract.class.getResourceAsStream("library.conf"))) {
            file = new String(text.readAllBytes(), UTF_8).replace("SCHEMA", dialect.schema) + moreEndpoints();
        }
        relay = RunningRelay.inFrontOf(database)
                .user("zoë", "pass:wört", "")
                .listener("http", Http.endpoints(folder.resolve("library.conf"), "\uFEFF" + file.replace("\n", "\r\n")))
                .start();
    }

    @BeforeEach
    void fill() {
        database.execute(
                "delete from books",
                "delete from kinds",
                "delete from pairs",
                "insert into books values (107, '111', 'Emma', 1815, 2), (108, null, 'Dracula', 1897, 5),"
                        + " (109, '333', 'Erewhon', 1872, 0), (110, '444', 'Mansfield Park', 1815, 9)");
        http = new Http(relay);
    }

    @AfterEach
    void hangUp() throws IOException {
        http.close();
    }

    @AfterAll
    void stop() {
        relay.close();
    }

    @Test
    void aLookupGivesOneRowByPathQueryOrUniqueIndex() throws Exception {
        String emma = " { \"id\":107 , \"title\":\"Emma\" , \"times_lent\":2 }\n";
        for (String url : List.of("/107", "/107/", "?id=1&other=x&id=107", "?isbn=111", "/108?isbn=111")) {
            assertThat(http.get("/library/book" + url)).as(url).hasToString("200 " + emma);
        }
        Answer head = http.send("HEAD", "/library/book/107", "");
        assertThat(head.header("Content-Length")).isEqualTo("" + emma.length());
        assertThat(head.header("Content-Type")).isEqualTo("text/plain; charset=utf-8");
        assertThat(head.header("ETag"))
                .isEqualTo('"'
                        + HexFormat.of()
                                .formatHex(MessageDigest.getInstance("MD5").digest(emma.getBytes(UTF_8)))
                        + '"');
        assertThat(http.get("/library/book/1")).hasToString("404 No data could be found.\n");
        for (String url : List.of("/library/book", "/closed", "/library/all?eq=1")) {
            assertThat(http.get(url).status()).as(url).isEqualTo(404);
        }
    }

    @Test
    void theBestIndexIsChosen() {
        assertThat(ids("/library/any?id=109&isbn=111")).isEqualTo("107");
        assertThat(ids("/library/any?isbn=111&year=1897")).isEqualTo("[108]");
        assertThat(ids("/library/any?first=109&year=1897")).isEqualTo("[109]");
        assertThat(ids("/library/any/109?id=107")).isEqualTo("109");
        assertThat(ids("/library/any?year=1815&limit=5")).isEqualTo("[110,107]");
        assertThat(ids("/library/old?id=108&limit=5")).isEqualTo("[107,110]");
    }

    @Test
    void filtersAndRangesNarrowAScan() {
        assertThat(http.get("/library/all?lt=1816").body()).isEqualTo("[\n  { \"id\":107 },\n  { \"id\":110 } \n]\n");
        assertThat(ids("/library/all")).isEqualTo("[107,108,109,110]");
        assertThat(ids("/library/all?eq=1872")).isEqualTo("[109]");
        assertThat(ids("/library/all?ne=1815&le=1872")).isEqualTo("[109]");
        assertThat(ids("/library/all?gt=1815&ge=1897&lt=99999999999999999999")).isEqualTo("[108]");
        assertThat(ids("/library/all?like=_1%25")).isEqualTo("[107]");
        assertThat(ids("/library/all?unlike=1%25")).isEqualTo("[108,109,110]");
        assertThat(http.get("/library/all?like=1%5C_1").status()).isEqualTo(404);
        assertThat(http.get("/library/since?from=1816&to=1890").body())
                .contains("Erewhon")
                .doesNotContain("Dracula", "Emma");
        assertThat(http.get("/library/since?from=1800&like=E%25").body())
                .isEqualTo("<ul>\n<li title='Erewhon'>Erewhon (109)</li>\n<li title='Emma'>Emma (107)</li>\n</ul>\n");
    }

    @Test
    void aKeyOfTwoPartsNeedsBoth() {
        assertThat(http.post("/pairs/insert", "word=a+%22b%22&number=1&note=x").status())
                .isEqualTo(204);
        assertThat(http.post("/pairs/insert", "word=a%2Fb%2Bc&number=2&note=y").status())
                .isEqualTo(204);
        assertThat(http.get("/pairs/a%2Fb+c/2").compact()).isEqualTo("{\"note\":\"y\"}");
        assertThat(http.get("/pairs/fixed?n=1").compact()).isEqualTo("{\"note\":\"x\"}");
        assertThat(http.get("/pairs/2").toString()).startsWith("400").contains("\"word\"");
        assertThat(http.post("/pairs/insert", "word=c&note=x").toString())
                .startsWith("403")
                .contains("\"number\"");
    }

    @Test
    void pagesLinkToTheNext() {
        Answer first = http.get("/library/paged?limit=9&x=%3E%0D%0A");
        assertThat(ids(first)).isEqualTo("[107,108]");
        assertThat(first.header("Link")).isEqualTo("<?limit=9&x=%3E%0D%0A&offset=2>; rel=\"next\"");
        Answer last = http.get("/library/paged?offset=2");
        assertThat(ids(last)).isEqualTo("[109,110]");
        assertThat(last.headers()).doesNotContainKey("Link");
        assertThat(ids("/library/all?offset=3")).isEqualTo("[110]");
        assertThat(http.get("/library/all?limit=-1").toString())
                .startsWith("400")
                .contains("\"limit\"");
    }

    @Test
    void theBuiltInFormatsAreExact() {
        assertThat(http.get("/library/xml?year=1897").body()).isEqualTo("""
                <NDBScan>
                 <NDBTuple> <Attr name="id" value="108" />\s
                  <Attr name="isbn" isNull="1" />\s
                  <Attr name="title" value="Dracula" />  </NDBTuple>
                </NDBScan>
                """);
        assertThat(http.get("/library/xml?id=107").body())
                .startsWith(" <NDBTuple> <Attr")
                .endsWith("</NDBTuple>\n");
        http.post("/library/book/107", "title=%3D1%2B%22x%22%2C%0A&loans=-3");
        Answer csv = http.get("/library/csv?limit=2");
        assertThat(csv.header("Content-Type")).isEqualTo("text/csv; charset=utf-8");
        assertThat(csv.body())
                .isEqualTo(
                        "\"id\",\"isbn\",\"title\",\"loans\"\n107,\"111\",\"'=1+\"\"x\"\",\n\",-3\n108,,\"Dracula\",5\n");
    }

    @Test
    void templatesHaveFlagsNullsAndInheritance() {
        http.post("/library/book/108", "title=%3C%22%0A");
        assertThat(http.get("/library/flags?id=108").body())
                .isEqualTo(
                        "[id=\"108\",108,108,108|\"isbn\" is null|title=\"<\"\n\",\"<\\\"\\n\",&lt;&quot;\\n,<\"\n]");
        assertThat(http.get("/library/exists?id=108")).hasToString("200 found");
        Answer inherited = http.get("/library/since/inherited?id=107");
        assertThat(inherited.body()).isEqualTo("<li title='Emma'>Emma (107)</li>\n");
        assertThat(inherited.header("Content-Type")).isEqualTo("text/html; charset=utf-8");
    }

    @Test
    void textStaysTextInSqlAndPages() throws IOException {
        String encoded = URLEncoder.encode(HOSTILE, UTF_8);
        assertThat(http.post("/library/book/107", "title=" + encoded).status()).isEqualTo(204);
        assertThat(database.queryText("select title from books where id = 107")).isEqualTo(HOSTILE);
        assertThat(json(http.get("/library/book/107")).get("title").asText()).isEqualTo(HOSTILE);
        assertThat(http.get("/library/since/inherited?id=107").body())
                .startsWith("<li title='&#39;); drop table books; -- &lt;b&gt;&amp;&quot;\\ é😀'>");
        Answer inPage = http.get("/library/script?id=107");
        assertThat(inPage.body()).doesNotContain("<", "&", "'");
        assertThat(json(inPage).get("title").asText()).isEqualTo(HOSTILE);
        assertThat(http.get("/library/book?isbn='or'1'='1").status()).isEqualTo(404);
        assertThat(http.get("/library/book/1%20or%201=1").status()).isEqualTo(400);
        Answer echoed = http.post("/library/book/107", "%3Cb%3E%0D%0AX:+y=1");
        assertThat(echoed.header("Content-Type")).startsWith("text/plain");
        assertThat(echoed.header("X-Content-Type-Options")).isEqualTo("nosniff");
        assertThat(echoed.body().lines()).hasSize(1);
    }

    @Test
    void postInsertsAndUpdatesAndDeleteDeletes() {
        assertThat(http.post("/library", "id=@autoinc&title=New&year=@time&isbn=@null"))
                .hasToString("204 ");
        assertThat(database.queryText("select isbn from books where title = 'New'"))
                .isEqualTo("@null");
        assertThat(database.queryLong("select year from books where title = 'New'"))
                .isBetween(Instant.now().getEpochSecond() - 60, Instant.now().getEpochSecond());
        for (String step : List.of("@++", "%40%2B%2B", "@++", "@--")) {
            assertThat(http.post("/library/book?isbn=111", "loans=" + step)).hasToString("204 ");
        }
        assertThat(loans(107)).isEqualTo("4");
        assertThat(http.post("/library/book/107", "loans=4").status())
                .as("nothing changes")
                .isEqualTo(204);
        assertThat(http.post("/library/book/107", "loans=@null").status()).isEqualTo(204);
        assertThat(loans(107)).isEqualTo("null");
        assertThat(http.post("/library/book/99", "title=x")).hasToString("404 No data could be found.\n");
        assertThat(http.send("DELETE", "/library/book/108", "").status()).isEqualTo(204);
        assertThat(http.send("DELETE", "/library/book/108", "").status()).isEqualTo(404);
        assertThat(http.send("DELETE", "/library/remove?isbn=333", "").status()).isEqualTo(204);
        assertThat(database.queryColumn("select title from books order by title"))
                .containsExactly("Emma", "Mansfield Park", "New");
    }

    @Test
    void refusedWritesHaveTheirStatusAndChangeNothing() {
        assertThat(http.post("/library", "id=107&title=x").toString())
                .startsWith("409")
                .endsWith(".\n");
        assertThat(http.post("/library", "isbn=111&title=x").status()).isEqualTo(409);
        assertThat(http.post("/library", "year=1").status()).isEqualTo(403);
        assertThat(http.post("/library/107", "title=x").status()).isEqualTo(404);
        assertThat(http.post("/library/book/107", "title=x&year=1").toString())
                .startsWith("400")
                .contains("\"year\"");
        assertThat(http.post("/library/book/107", "").status()).isEqualTo(400);
        assertThat(http.post("/library/book/107", "title=100%").status()).isEqualTo(400);
        assertThat(http.post("/library/book/107", "title=x", "Content-Type: multipart/form-data")
                        .status())
                .isEqualTo(415);
        assertThat(http.post("/library/book", "title=x").status()).isEqualTo(500);
        assertThat(http.post("/library/any?year=1815", "loans=1").status()).isEqualTo(500);
        assertThat(http.send("DELETE", "/library/book", "").status()).isEqualTo(500);
        Answer notAllowed = http.send("DELETE", "/library/any/107", "");
        assertThat(notAllowed).hasToString("405 ");
        assertThat(notAllowed.header("Allow")).isEqualTo("GET,HEAD,POST");
        assertThat(http.send("PUT", "/library/xml?id=107", "a=1").header("Allow"))
                .isEqualTo("GET,POST");
        assertThat(database.queryLong("select sum(loans) + count(*) from books where title <> 'x'"))
                .isEqualTo(20);
        assertThat(database.queryLong("select count(*) from books")).isEqualTo(4);
    }

    @Test
    void valuesComeBackAsTheyWentIn() throws IOException {
        assertThat(http.post("/kinds", """
                \uFEFF{"id": 1, "big": 9223372036854775807, "price": 1234567890.25, "ratio": 0.30000000000000004,\r
                 "flag": true, "day": "2024/3/9", "clock": "080500.25", "moment": "2024-03-09T08:05:00.125",
                 "note": "caf\\u00e9 \\ud83d\\ude00 né\\t\\u0001", "data": "\\\\x00ff22"}""", JSON)).hasToString("204 ");
        Answer row = http.get("/kinds?id=1");
        assertThat(row.body())
                .contains("\"big\":9223372036854775807 , \"price\":1234567890.25 , \"ratio\":0.30000000000000004 ,")
                .containsPattern("\"flag\":(true|1) , \"day\":\"2024-03-09\" , \"clock\":\"08:05:00.250?\"")
                .contains(
                        "\"2024-03-09 08:05:00.125\" , \"note\":\"café 😀 né\\t\\u0001\" , \"data\":\"\\\\x00ff22\" }");
        assertThat(http.post("/kinds?id=1", row.body(), JSON).status()).isEqualTo(204);
        assertThat(http.get("/kinds?id=1").body()).isEqualTo(row.body());

        assertThat(http.post("/kinds?id=1", "data=%89PNG%00&moment=20240309080501&day=20240229")
                        .status())
                .isEqualTo(204);
        Answer raw = http.get("/kinds/data?id=1");
        assertThat(raw.bytes()).containsExactly(0x89, 'P', 'N', 'G', 0);
        assertThat(raw.header("Content-Type")).isEqualTo("image/png");
        assertThat(http.post("/kinds?id=1", "{\"data\":null,\"day\":null}", JSON + "; charset=UTF-8")
                        .status())
                .isEqualTo(204);
        assertThat(http.get("/kinds/data?id=1")).hasToString("200 ");
        assertThat(json(http.get("/kinds?id=1")).get("moment").asText()).startsWith("2024-03-09 08:05:01");
    }

    @Test
    void aValueThatDoesNotFitIsRefusedByName() {
        http.post("/kinds", "id=1&big=9223372036854775807");
        String before = http.get("/kinds?id=1").body();
        for (String field : """
                big=9223372036854775808 big=12abc big= big=1.5 big=@++ big=@autoinc price=1.005 price=10000000000
                price=1,5 price=1e999 ratio=1e999 ratio=0x1p3 flag=maybe day=2023-02-29 day=09-03-2024 day=2024-111
                day=@null clock=08:61:00 clock=08:05:00.1234567 moment=2024-03-09+08:05:00Z moment=yesterday note=%FF
                """.split("\\s", 0)) {
            assertThat(http.post("/kinds?id=1", field).toString())
                    .as(field)
                    .startsWith("400")
                    .contains('"' + field.split("=", -1)[0] + '"');
        }
        assertThat(http.post("/kinds?id=1", "{\"data\":\"abc\"}", JSON).toString())
                .startsWith("400")
                .contains("\"data\"");
        assertThat(http.get("/kinds?id=1").body()).isEqualTo(before);
        assertThat(http.post("/library/book/107", "title=" + "é".repeat(40) + "+")
                        .toString())
                .startsWith("400 Field \"title\"");
        assertThat(http.post("/library/book/107", "{\"title\":null}", JSON).toString())
                .startsWith("400 Field \"title\"");
        assertThat(http.post("/library/book/107", "title=" + "😀".repeat(40)).status())
                .isEqualTo(204);
    }

    @Test
    void jsonSentAsAFormIsToldItsType() {
        assertThat(http.post("/library/book/107", "{\"loans\":1}").toString())
                .startsWith("400")
                .contains("add Content-Type: application/json");
    }

    @Test
    void xmlKeepsItsEscapesUnderAnotherType() {
        http.post("/library/book/107", "title=a%5Cb%0A");
        assertThat(http.get("/library/typed?id=107").body()).contains("value=\"a\\b&#10;\"");
    }

    /** {@code narrowing} leaves the table narrowed with one digit after the point, and no fraction of a second. */
    void assertNothingIsRoundedRightAfter(String narrowing) {
        for (String field : List.of("price=1.25", "moment=2024-03-09+08:05:00.5")) {
            database.execute(
                    "drop table if exists narrowed",
                    "create table narrowed (id int primary key, price decimal(9,2), moment %s)"
                            .formatted(dialect().timestamp));
            assertThat(http.post("/narrowed", "id=1&" + field)).hasToString("204 ");
            database.execute(narrowing);
            String before = http.get("/narrowed?id=1").body();
            boolean inserts = field.startsWith("price");
            assertThat(http.post(
                                    inserts ? "/narrowed" : "/narrowed?id=1",
                                    (inserts ? "id=2&" : "") + field.replace("08", "09"))
                            .toString())
                    .startsWith("400")
                    .contains(field.split("=", -1)[0]);
            assertThat(http.get("/narrowed?id=1").body()).isEqualTo(before);
            assertThat(database.queryLong("select count(*) from narrowed")).isEqualTo(1);
        }
        database.execute("drop table narrowed");
    }

    @Test
    void aJsonRequestIsAnsweredInKind() {
        String type = "Content-Type: application/jsonrequest";
        Answer written = http.post("/library/book/107", "{\"loans\":\"@++\"}", type);
        assertThat(written).hasToString("200 { }\n");
        assertThat(written.header("Content-Type")).isEqualTo("application/jsonrequest");
        assertThat(http.get("/library/book/107", type).header("Content-Type")).isEqualTo("application/jsonrequest");
        assertThat(http.get("/library/xml?id=107", type)).hasToString("406 ");
        for (String body : List.of("{", "[]", "{\"loans\":{}}", "{\"loans\":1} x", "{\"title\":\"\\ud83d\"}", " ")) {
            assertThat(http.post("/library/book/107", body, type).toString())
                    .as(body)
                    .startsWith("400 Bad request.\n");
        }
        assertThat(loans(107)).isEqualTo("3");
    }

    @Test
    void tagsGuardReadsAndWrites() {
        String tag = http.get("/library/book/107").header("ETag");
        assertThat(http.get("/library/book/107", "If-None-Match: \"a\", W/" + tag))
                .hasToString("304 ");
        assertThat(http.get("/library/book/107", "If-None-Match: " + tag.replace("\"", ""))
                        .status())
                .isEqualTo(304);
        assertThat(http.get("/library/book/107", "If-Match: \"a\"").status()).isEqualTo(412);
        assertThat(http.post("/library/book/107", "loans=7", "If-Match: " + tag).status())
                .isEqualTo(204);
        assertThat(http.post("/library/book/107", "loans=8", "If-Match: " + tag).status())
                .isEqualTo(412);
        assertThat(http.send("DELETE", "/library/book/107", "", "If-Match: " + tag)
                        .status())
                .isEqualTo(412);
        assertThat(http.post("/library/book/107", "loans=8", "If-None-Match: *").status())
                .isEqualTo(412);
        assertThat(http.post("/library/book/1", "loans=8", "If-Match: *").status())
                .isEqualTo(404);
        assertThat(http.get("/library/xml?id=107").headers()).doesNotContainKey("ETag");
        assertThat(http.post("/library/xml?id=107", "loans=8", "If-Match: " + tag)
                        .status())
                .isEqualTo(412);
        assertThat(loans(107)).isEqualTo("7");
        assertThat(http.send("DELETE", "/library/remove?isbn=111", "", "If-Match: *")
                        .status())
                .isEqualTo(204);
    }

    @Test
    void ofWritersWithOneTagOnlyOneWins() throws IOException {
        String tag = "If-Match: " + http.get("/library/book/107").header("ETag");
        List<Http> writers = new ArrayList<>();
        for (int writer = 0; writer < 4; writer++) {
            writers.add(new Http(relay).write(http.request("POST", "/library/book/107", "loans=@++", tag)));
        }
        assertThat(writers.stream().map(writer -> writer.read(false).status()))
                .containsOnlyOnce(204)
                .isSubsetOf(204, 412, 503);
        assertThat(loans(107)).isEqualTo("3");
        for (Http writer : writers) {
            writer.close();
        }
    }

    @Test
    void aBatchIsOneTransaction() throws IOException {
        String lend = "{\"method\":\"POST\",\"url\":\"/library/book/107\",\"body\":{\"loans\":\"@++\"}}";
        JsonNode results = json(batch(
                lend,
                "{\"url\":\"/library/book/107\"}",
                "{\"url\":\"/library/exists?id=107\"}",
                "{\"url\":\"/library/book/1\"}",
                "{\"method\":\"DELETE\",\"url\":\"/sql/lend/108\"}"));
        assertThat(results.findValuesAsText("status")).containsExactly("204", "200", "200", "404", "204");
        assertThat(results.get(1).at("/body/times_lent").asInt()).isEqualTo(3);
        assertThat(results.get(1).get("etag").asText())
                .isEqualTo(http.get("/library/book/107").header("ETag"));
        assertThat(results.get(2).get("body").asText()).isEqualTo("found");

        assertThat(batch(lend, "{\"method\":\"POST\",\"url\":\"/library\",\"body\":{\"id\":109,\"title\":\"x\"}}")
                        .toString())
                .startsWith("409 Operation 2 failed");
        assertThat(batch(lend, lend.replace("107", "1")).toString()).startsWith("404 Operation 2 failed");
        assertThat(batch(lend, lend.replace("\"body\"", "\"ifMatch\":\"a\",\"body\""))
                        .status())
                .isEqualTo(412);
        assertThat(batch(lend, "{\"url\":\"/library/staff?id=107\"}").status()).isEqualTo(403);
        assertThat(batch(lend, "{\"method\":\"POST\",\"url\":\"/batch\"}").status())
                .isEqualTo(400);
        assertThat(batch(lend, lend, lend, lend, lend, lend).status()).isEqualTo(413);
        String read = "{\"url\":\"/library/all\"}";
        assertThat(batch(read, read, read, read).toString()).startsWith("413").contains("ndb-max-read-subrequests");
        assertThat(batch().status()).isEqualTo(400);
        assertThat(loans(107)).isEqualTo("3");
    }

    @Test
    void aBatchsInsertsKeepTheirOrderAndTheirOwnOutcomes() throws IOException {
        String add = "{\"method\":\"POST\",\"url\":\"/library\",\"body\":{\"id\":%d,\"title\":\"t%<d\"}}";
        assertThat(batch(add.formatted(201), add.formatted(202), add.formatted(109), add.formatted(203))
                        .toString())
                .startsWith("409 Operation 3 failed");
        // A narrower column would trim this title, so the columns are read again after its insert.
        assertThat(batch(add.formatted(201).replace("t201", "t "), add.formatted(109))
                        .toString())
                .startsWith("409 Operation 2 failed");
        assertThat(database.queryLong("select count(*) from books where id > 200"))
                .isZero();

        JsonNode results = json(batch(
                add.formatted(201),
                add.formatted(202),
                "{\"url\":\"/library/book/203\"}",
                add.formatted(203),
                add.formatted(204)));
        assertThat(results.findValuesAsText("status")).containsExactly("204", "204", "404", "204", "204");
        assertThat(database.queryColumn("select title from books where id > 200 order by id"))
                .containsExactly("t201", "t202", "t203", "t204");
    }

    @Test
    void statementsTakeTypedParameters() {
        assertThat(http.get("/sql/busy?least=1&but=Emma").compact())
                .isEqualTo("[{\"id\":108,\"mark\":\";\"},{\"id\":110,\"mark\":\";\"}]");
        assertThat(http.get("/sql/busy?least=1&but=&most=1").compact()).isEqualTo("[{\"id\":107,\"mark\":\";\"}]");
        assertThat(http.get("/sql/busy?least=1x&but=").toString())
                .startsWith("400")
                .contains("\"least\"");
        assertThat(http.get("/sql/busy?least=1").toString()).startsWith("400").contains("\"but\"");
        assertThat(http.post("/sql/lend/107", "{\"by\":10}", JSON).status()).isEqualTo(204);
        assertThat(http.post("/sql/lend/107", "by=1&id=108").status()).isEqualTo(400);
        assertThat(http.post("/sql/lend/107", "by=1&other=1").status()).isEqualTo(400);
        assertThat(http.get("/sql/lend/107?REMOTE_USER=x").compact()).isEqualTo("{\"loans\":12,\"who\":\"app\"}");
        assertThat(http.as("zoë", "pass:wört").get("/sql/lend/107").body()).contains("zoë");
    }

    @Test
    void eachRequestOnAConnectionHasItsOwnLogin() {
        assertThat(http.get("/library/staff?id=107").status()).isEqualTo(403);
        assertThat(http.as("zoë", "pass:wört").get("/library/staff?id=107").status())
                .isEqualTo(200);
        Answer anonymous = http.as("", "").post("/library/book/107", "loans=0");
        assertThat(anonymous.status()).isEqualTo(401);
        assertThat(anonymous.header("WWW-Authenticate")).startsWith("Basic realm=");
        assertThat(http.get("/library/open?id=107").status()).isEqualTo(200);
        assertThat(http.get("/library/open/inner?id=107").status()).isEqualTo(401);
        assertThat(http.as("zoë", "wrong").get("/library/staff?id=107").status())
                .isEqualTo(401);
        assertThat(loans(107)).isEqualTo("2");
    }

    @Test
    void otherSitesMayWriteOnlyWhereTheyAreAllowed() {
        String foreign = "Origin: https://app.example";
        for (String header : List.of(foreign, "Origin: null", "Sec-Fetch-Site: same-site")) {
            assertThat(http.post("/library/book/107", "loans=0", header).status())
                    .isEqualTo(403);
        }
        assertThat(http.post("/batch", "[]", foreign).status()).isEqualTo(403);
        assertThat(http.get("/library/book/107", foreign).headers()).doesNotContainKey("Access-Control-Allow-Origin");
        assertThat(http.post("/library/book/107", "loans=@++", "Origin: http://relay.test")
                        .status())
                .isEqualTo(204);
        assertThat(http.post("/library/shared?id=107", "loans=@++", foreign).header("Access-Control-Allow-Origin"))
                .isEqualTo("https://app.example");
        assertThat(loans(107)).isEqualTo("4");
        String asks = "Access-Control-Request-Method: POST";
        assertThat(http.as("", "")
                        .send("OPTIONS", "/library/shared", "", foreign, asks)
                        .status())
                .isEqualTo(204);
        assertThat(http.send("OPTIONS", "/library/book", "", foreign, asks).status())
                .isEqualTo(403);
    }

    @Test
    void ddlNeedsNoRestart() {
        assertThat(http.get("/changing?id=1")).hasToString("500 Configuration error.\n");
        database.execute("create table changing (id int primary key, a int)", "insert into changing values (1, 2)");
        assertThat(http.get("/changing?id=1").compact()).isEqualTo("{\"id\":1,\"a\":2}");
        database.execute("alter table changing add b varchar(5)");
        assertThat(http.post("/changing?id=1", "b=x").status()).isEqualTo(204);
        database.execute("alter table changing drop column a");
        assertThat(http.get("/changing?id=1").compact()).isEqualTo("{\"id\":1,\"b\":\"x\"}");
        assertThat(http.post("/changing?id=1", "a=1").status()).isEqualTo(400);
        database.execute("drop table changing");
        assertThat(http.get("/changing?id=1").status()).isEqualTo(500);
    }

    @Test
    void whatDoesNotFitTheDatabaseGives500AndIsFoundByCheck() {
        for (String url : List.of(
                "/broken/table?id=1",
                "/broken/parts?year=1",
                "/broken/parts?other=1",
                "/broken/raw?id=107",
                "/nowhere")) {
            assertThat(http.get(url).toString()).as(url).startsWith("500").doesNotContain("books", "missing");
        }
        assertThat(http.get("/broken/parts?id=107").status()).isEqualTo(200);

        InstanceConfig config = relay.instance().config();
        List<String> lines = file.lines().map(String::strip).toList();
        assertThat(EndpointCheck.run(config, config.listeners().get(0)))
                .filteredOn(problem -> problem.severity() == Problem.Severity.ERROR)
                .filteredOn(problem -> !problem.message().endsWith("narrowed"))
                .map(problem -> lines.get(problem.place().line() - 1) + " -> " + problem.message())
                .satisfiesExactly(
                        found -> assertThat(found).startsWith("Table changing -> there is no table"),
                        found -> assertThat(found).contains("FROM missing", "there is no table"),
                        found ->
                                assertThat(found).startsWith("UniqueIndex by_year year -> index by_year is not unique"),
                        found -> assertThat(found)
                                .startsWith("OrderedIndex nothing")
                                .contains("no index nothing", "by_year"),
                        found -> assertThat(found).startsWith("Filter titel").endsWith("did you mean title?"),
                        found -> assertThat(found).startsWith("<Location /broken/raw> -> the raw format"));
    }

    @Test
    void temporaryErrorsAreRetriedWithinTheBudget() throws Exception {
        long waited = relay.instance().monitor().http().retryMillis.sum();
        assertThat(postInVain().status()).isEqualTo(503);
        assertThat(relay.instance().monitor().http().retryMillis.sum() - waited).isEqualTo(5 + 7 + 13 + 23);
        assertThat(http.get("/status").body())
                .contains("Retry budget: 50 ms", "Temporary errors: ", "  /library/book  ", "books\n")
                .containsPattern("Retry timeouts: [1-9]")
                .doesNotContain("/library/staff");
    }

    @Test
    void formatsAndEndpointsAreDescribed() throws IOException {
        Answer compiled = http.get("/format?json");
        assertThat(json(compiled).at("/JSON/core/0/scan/core/row/sep").asText()).isEqualTo(" , ");
        assertThat(http.get("/format?JSON", "If-None-Match: " + compiled.header("ETag"))
                        .status())
                .isEqualTo(304);
        assertThat(http.get("/format?raw").compact())
                .isEqualTo("{\"raw\":{\"is_internal\":true,\"can_override\":false,\"is_raw\":true}}");
        assertThat(http.get("/format/source?constant").body())
                .isEqualTo("<ResultFormat \"constant\">\n  Format constant = 'found'\n</ResultFormat>\n");
        assertThat(http.get("/format?other")).hasToString("404 Unknown format.\n");

        JsonNode paths = json(http.get("/openapi.json")).get("paths");
        assertThat(paths.get("/library/book/{id}").fieldNames()).toIterable().containsExactly("get", "post", "delete");
        assertThat(paths.at("/~1library~1book/get/responses/200/content/text~1plain/schema/properties/title/maxLength")
                        .asInt())
                .isEqualTo(40);
        assertThat(paths.at("/~1sql~1lend~1{id}/post/requestBody/content/application~1json/schema/properties/by/type")
                        .asText())
                .isEqualTo("integer");
        assertThat(json(http.as("", "").get("/openapi.json")).get("paths").fieldNames())
                .toIterable()
                .containsExactly("/library/open");
    }

    @Test
    void aLongScanStreamsAndItsConnectionGoesOn() throws Exception {
        String wide = "x".repeat(60_000);
        for (int id = 0; id < 25; id++) {
            assertThat(http.post("/kinds", "id=" + id + "&note=" + wide).status())
                    .isEqualTo(204);
        }
        Answer whole = http.get("/notes");
        assertThat(whole.headers())
                .containsEntry("Transfer-Encoding", "chunked")
                .doesNotContainKey("ETag");
        assertThat(json(whole).findValuesAsText("note")).hasSize(25).allMatch(wide::equals);
        assertThat(http.send("HEAD", "/notes", "").status()).isEqualTo(200);
        assertThat(http.get("/notes", "If-Match: \"a\"").status()).isEqualTo(412);
        assertThat(http.get("/library/book/107").status()).isEqualTo(200);
    }

    String ids(String url) {
        return ids(http.get(url));
    }

    static String ids(Answer answer) {
        return answer.compact().replaceAll("\\{\"id\":(\\d+)}", "$1");
    }

    static JsonNode json(Answer answer) throws IOException {
        assertThat(answer.status()).as("%s", answer).isEqualTo(200);
        return MAPPER.readTree(answer.bytes());
    }

    String loans(int id) {
        return String.valueOf(database.queryText("select loans from books where id = " + id));
    }

    private Answer batch(String... operations) {
        return http.post("/batch", "[" + String.join(",", operations) + "]", JSON);
    }
}
