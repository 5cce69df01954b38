package sqlrelay.daemons.backend.postgres.neutral;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.session.TestSession.failureOf;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.Request.Parameter;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class PgNeutralSessionTest {
    private static PostgresDatabase database;
    private static RunningRelay relay;

    private TestSession session;

    @BeforeAll
    static void start() {
        database = PostgresServer.shared().createDatabase();
        database.execute(
                "alter database " + database.name() + " set datestyle = 'German'",
                "create type mood as enum ('glad')",
                "create table keyed (note text, id bigint generated always as identity primary key)",
                "create table loaded (id int primary key, body text, data bytea)",
                "create procedure twice(a int, inout b text, out c int) language plpgsql as 'begin b := b || b; c := 2 * a; end'",
                "create function counted(a int, out n int, out c refcursor) language plpgsql as "
                        + "'begin n := a; open c for select generate_series(1, a); end'");
        relay = RunningRelay.inFrontOf(database).poolSize(1).start();
    }

    @AfterAll
    static void stop() {
        relay.close();
    }

    @BeforeEach
    void open() {
        session = new TestSession(relay);
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void aScriptGivesEachResultThenItsError() {
        TestSession.Answer script = session.start(
                "select 1, null, date '2024-03-09'; do 'begin raise notice ''hi''; end'; select 1 / (random() * 0)::int");
        assertThat(failureOf(script::await).sqlState()).isEqualTo("22012");
        assertThat(script.row(0)).containsExactly("1", null, "2024-03-09");
        assertThat(script.completions).extracting(PgNeutralSessionTest::render).containsExactly("SELECT 1", "DO -1");
        assertThat(script.notices).extracting(RelayError::getMessage).containsExactly("hi");
        assertThat(run(Request.of(""))).containsExactly(" -1");
        assertThat(session.failure("select '\0'")).hasMessageContaining("zero byte");
    }

    @Test
    void binaryValuesTravelAsRawBytesInEitherOutputForm() {
        Request echo = Request.of(
                "select $1, $2 + 1", List.of(Value.of(ValueType.BINARY, "\0\\é"), Value.of(ValueType.TEXT, "1")));
        assertThat(run(echo)).containsExactly("\0\\é|2", "SELECT 1");
        run(Request.of("set bytea_output = escape"));
        assertThat(run(echo)).containsExactly("\0\\é|2", "SELECT 1");
    }

    @Test
    void columnsHaveCatalogNamesEvenForAnUncommittedType() {
        session.call(Session::begin);
        session.run("create type fresh as enum ('a')");
        TestSession.Answer result = session.run(
                "select 1, 'a'::varchar(9), 1.5::numeric(7,2), ''::text, 'glad'::mood; select 'a'::fresh, '{a}'::fresh[]");
        assertThat(result.columns.stream().flatMap(List::stream))
                .extracting(column ->
                        column.typeName() + " " + column.length() + " " + column.precision() + " " + column.scale())
                .containsExactly(
                        "int4 4 0 0",
                        "varchar 9 0 0",
                        "numeric 7 7 2",
                        "text 0 0 0",
                        "mood 4 0 0",
                        "fresh 4 0 0",
                        "_fresh 0 0 0");
        assertThat(result.column(1)).containsExactly("a", "{a}");
        assertThat(session.status()).isEqualTo(TransactionStatus.OPEN);
    }

    @Test
    void aLargeResultArrivesWholeAfterAPause() {
        TestSession.Answer result = session.start(
                Request.of("select i, 'glad'::mood, repeat('x', 100) from generate_series(1, 100000) i"), 10);
        Await.until("it has paused", () -> result.rowCount.get() == 10);
        assertThat(result.end).isNotDone();
        session.resume();
        assertThat(result.await().rowCount).hasValue(100_000);
        assertThat(result.row(9)).startsWith("10", "glad");
    }

    @Test
    void outputsAndCursorsComeBack() {
        Parameter two = new Parameter(Direction.IN, Value.of(ValueType.INTEGER, "2"));
        Parameter out = new Parameter(Direction.OUT, new Value(ValueType.INTEGER, null));
        Parameter text = new Parameter(Direction.IN_OUT, Value.of(ValueType.TEXT, "ab"));
        assertThat(run(new Request("call twice($1, $2, $3)", List.of(two, text, out), false)))
                .containsExactly("CALL -1 abab 4");
        List<Parameter> withCursor = List.of(two, out, new Parameter(Direction.OUT_CURSOR, Value.NULL));
        assertThat(run(new Request("select * from counted($1, $2, $3)", withCursor, false)))
                .containsExactly("1", "2", "SELECT 1 2", "FETCH 2");
        assertThat(session.status()).isEqualTo(TransactionStatus.IDLE);
    }

    @Test
    void anInsertGivesItsGeneratedKeys() {
        Request insert = new Request("insert into public.keyed (note) values ('a'), ('b'); -- two", List.of(), true);
        assertThat(run(insert)).containsExactly("INSERT 2 1 2");
        assertThat(run(insert)).containsExactly("INSERT 2 3 4");
        assertThat(session.get(SessionProperty.LAST_INSERT_ID)).isEqualTo("4");
        assertThat(failureOf(() -> run(new Request("insert into missing values (1)", List.of(), true)))
                        .sqlState())
                .isEqualTo("42P01");
    }

    @Test
    void aLoadIsAllOrNothingAndNamesTheBadRow() {
        BulkLoad bad = session.call(target -> target.load("loaded", List.of("id")));
        List<Row> rows = List.of(ArrayRow.ofTexts("1"), ArrayRow.ofTexts("x"));
        assertThat(failureOf(() -> session.call(target -> bad.add(rows).thenCompose(sent -> bad.finish())))
                        .position())
                .isEqualTo(2);
        BulkLoad abandoned = session.call(target -> target.load("loaded", List.of("id")));
        session.call(target -> abandoned.add(List.of(ArrayRow.ofTexts("3"))).thenCompose(sent -> abandoned.abort()));
        String awkward = "\\.\n\t\r\\N é";
        BulkLoad good = session.call(target -> target.load("loaded", List.of("id", "body", "data")));
        session.call(target ->
                good.add(List.of(ArrayRow.ofTexts("1", awkward, awkward + "\0"), ArrayRow.ofTexts("2", null, ""))));
        assertThat(session.<Long>call(target -> good.finish())).isEqualTo(2);
        assertThat(run(Request.of("select * from loaded order by id")))
                .containsExactly("1|" + awkward + "|" + awkward + "\0", "2|null|", "SELECT 2");
    }

    @Test
    void copyInSqlTextNeverHangs() {
        assertThat(session.failure("copy loaded from stdin")).hasMessageContaining("use a bulk load");
        assertThat(run(Request.of("copy (select 1, 2) to stdout"))).containsExactly("1\t2", "COPY 1");
    }

    @Test
    void itDescribesListsAndSets() {
        Description description = session.describe("select note from keyed where id = $1");
        assertThat(description.parameters()).containsExactly(ValueType.BIGINT);
        assertThat(description.columns()).extracting(Column::name).containsExactly("note");
        assertThat(session.list(ListKind.TABLES, "keyed").row(0)).containsSequence("public", "keyed", "TABLE");
        session.call(target -> target.set(SessionProperty.ISOLATION, "serializable"));
        session.call(target -> target.set(SessionProperty.SCHEMA, "information_schema"));
        assertThat(session.get(SessionProperty.ISOLATION)).isEqualTo("serializable");
        assertThat(session.get(SessionProperty.SCHEMA)).isEqualTo("information_schema");
    }

    @Test
    void aCancelEndsOneRequestAndALostConnectionEndsAll() {
        TestSession.Answer sleeping = session.start("select pg_sleep(60)");
        Await.until("it sleeps", () -> database.sleepers() == 1);
        session.cancel();
        assertThat(failureOf(sleeping::await).sqlState()).isEqualTo("57014");
        session.call(Session::begin);
        assertThat(session.failure("do 'begin perform pg_terminate_backend(pg_backend_pid()); end'")
                        .kind())
                .isEqualTo(ErrorKind.CONNECTION_LOST);
        assertThat(session.failure("select 1").kind()).isEqualTo(ErrorKind.CONNECTION_LOST);
    }

    /** The request's rows, then its completions with their outputs and keys. */
    private List<String> run(Request request) {
        TestSession.Answer answer = session.run(request);
        Stream<String> rows = IntStream.range(0, answer.rows.size()).mapToObj(row -> String.join("|", answer.row(row)));
        return Stream.concat(rows, answer.completions.stream().map(PgNeutralSessionTest::render))
                .toList();
    }

    private static String render(Completion completion) {
        return Stream.concat(completion.outputs().stream(), completion.generatedKeys().stream())
                .map(value -> " " + value.text())
                .reduce(completion.command() + " " + completion.rowCount(), String::concat);
    }
}
