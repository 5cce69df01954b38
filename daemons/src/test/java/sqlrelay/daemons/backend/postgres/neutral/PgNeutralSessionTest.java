package sqlrelay.daemons.backend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.Request.Parameter;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class PgNeutralSessionTest {
    private static PostgresDatabase database;
    private static RunningRelay relay;

    private EventLoop loop;
    private Session session;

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
        loop = relay.instance().transport().loops().next();
        Client client = new Client(new Client.Identity("app", "test", "local", null), loop, null);
        session = on(() -> completedFuture(relay.instance().openSession(client)));
    }

    @AfterEach
    void close() {
        loop.submit(session::close).syncUninterruptibly();
    }

    @Test
    void aScriptGivesEachResultThenItsError() {
        assertThat(run(Request.of(
                                "select 1, null, date '2024-03-09'; do 'begin raise notice ''hi''; end'; select 1 / (random() * 0)::int"))
                        .events)
                .containsExactly("1|null|2024-03-09", "SELECT 1", "NOTICE hi", "DO -1", "22012");
        assertThat(run(Request.of("")).events).containsExactly(" -1");
        assertThat(run(Request.of("select '\0'")).events).containsExactly("22023");
    }

    @Test
    void binaryValuesTravelAsRawBytesInEitherOutputForm() {
        Request echo = Request.of(
                "select $1, $2 + 1", List.of(Value.of(ValueType.BINARY, "\0\\é"), Value.of(ValueType.VARCHAR, "1")));
        assertThat(run(echo).events).containsExactly("\0\\é|2", "SELECT 1");
        run(Request.of("set bytea_output = escape"));
        assertThat(run(echo).events).containsExactly("\0\\é|2", "SELECT 1");
    }

    @Test
    void columnsHaveCatalogNamesEvenForAnUncommittedType() {
        on(session::begin);
        run(Request.of("create type fresh as enum ('a')"));
        Sink result = run(
                Request.of(
                        "select 1, 'a'::varchar(9), 1.5::numeric(7,2), ''::text, 'glad'::mood; select 'a'::fresh, '{a}'::fresh[]"));
        assertThat(result.columns)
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
        assertThat(result.events).containsExactly("1|a|1.50||glad", "SELECT 1", "a|{a}", "SELECT 1");
        assertThat(session.transactionStatus()).isEqualTo(TransactionStatus.OPEN);
    }

    @Test
    void aLargeResultArrivesWholeThroughPauses() {
        Sink result = run(Request.of("select i, 'glad'::mood, repeat('x', 100) from generate_series(1, 50000) i"));
        assertThat(result.events).hasSize(50_001).endsWith("SELECT 50000");
        assertThat(result.events.get(49_999)).startsWith("50000|glad");
    }

    @Test
    void outputsAndCursorsComeBack() {
        Parameter two = new Parameter(Direction.IN, Value.of(ValueType.INTEGER, "2"));
        Parameter out = new Parameter(Direction.OUT, new Value(ValueType.INTEGER, null));
        Parameter text = new Parameter(Direction.IN_OUT, Value.of(ValueType.TEXT, "ab"));
        assertThat(run(new Request("call twice($1, $2, $3)", List.of(two, text, out), false)).events)
                .containsExactly("CALL -1 abab 4");
        List<Parameter> withCursor = List.of(two, out, new Parameter(Direction.OUT_CURSOR, Value.NULL));
        assertThat(run(new Request("select * from counted($1, $2, $3)", withCursor, false)).events)
                .containsExactly("SELECT 1 2", "1", "2", "FETCH 2");
        assertThat(session.transactionStatus()).isEqualTo(TransactionStatus.IDLE);
    }

    @Test
    void anInsertGivesItsGeneratedKeys() {
        Request insert = new Request("insert into public.keyed (note) values ('a'), ('b'); -- two", List.of(), true);
        assertThat(run(insert).events).containsExactly("INSERT 2 1 2");
        assertThat(run(insert).events).containsExactly("INSERT 2 3 4");
        assertThat(on(() -> session.get(SessionProperty.LAST_INSERT_ID))).isEqualTo("4");
        assertThat(run(new Request("insert into missing values (1)", List.of(), true)).events)
                .containsExactly("42P01");
    }

    @Test
    void aLoadIsAllOrNothingAndNamesTheBadRow() {
        BulkLoad bad = on(() -> session.load("loaded", List.of("id")));
        assertThatThrownBy(() -> on(() -> bad.add(List.of(ArrayRow.ofTexts("1"), ArrayRow.ofTexts("x")))
                        .thenCompose(sent -> bad.finish())))
                .isInstanceOfSatisfying(
                        CompletionException.class,
                        failure ->
                                assertThat(RelayError.from(failure).position()).isEqualTo(2));
        BulkLoad abandoned = on(() -> session.load("loaded", List.of("id")));
        on(() -> abandoned.add(List.of(ArrayRow.ofTexts("3"))).thenCompose(sent -> abandoned.abort()));
        String awkward = "\\.\n\t\r\\N é";
        BulkLoad good = on(() -> session.load("loaded", List.of("id", "body", "data")));
        on(() -> good.add(List.of(ArrayRow.ofTexts("1", awkward, awkward + "\0"), ArrayRow.ofTexts("2", null, ""))));
        assertThat(on(good::finish)).isEqualTo(2);
        assertThat(run(Request.of("select * from loaded order by id")).events)
                .containsExactly("1|" + awkward + "|" + awkward + "\0", "2|null|", "SELECT 2");
    }

    @Test
    void copyInSqlTextNeverHangs() {
        assertThat(run(Request.of("copy loaded from stdin")).events).containsExactly("57014");
        assertThat(run(Request.of("copy (select 1, 2) to stdout")).events).containsExactly("1\t2", "COPY 1");
    }

    @Test
    void itDescribesListsAndSets() {
        Description description = on(() -> session.describe("select note from keyed where id = $1", List.of()));
        assertThat(description.parameters()).containsExactly(ValueType.BIGINT);
        assertThat(description.columns()).extracting(Column::name).containsExactly("note");
        Sink tables = new Sink();
        loop.execute(() ->
                session.list(new Listing(Listing.Kind.TABLES, null, "public", "key%", null, List.of("TABLE")), tables));
        assertThat(tables.ended.join().events.get(0)).contains("|public|keyed|TABLE");
        on(() -> session.set(SessionProperty.ISOLATION, "serializable"));
        on(() -> session.set(SessionProperty.SCHEMA, "information_schema"));
        assertThat(on(() -> session.get(SessionProperty.ISOLATION))).isEqualTo("serializable");
        assertThat(on(() -> session.get(SessionProperty.SCHEMA))).isEqualTo("information_schema");
    }

    @Test
    void aCancelEndsOneRequestAndALostConnectionEndsAll() {
        Sink sleeping = new Sink();
        loop.execute(() -> session.execute(Request.of("select pg_sleep(60)"), sleeping));
        Await.until(
                "it sleeps",
                () -> database.queryLong(
                                "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'")
                        == 1);
        loop.execute(session::cancel);
        assertThat(sleeping.ended.join().events).containsExactly("57014");
        on(session::begin);
        assertThat(run(Request.of("select pg_terminate_backend(pg_backend_pid())"))
                        .failure
                        .kind())
                .isEqualTo(ErrorKind.CONNECTION_LOST);
        assertThat(run(Request.of("select 1")).failure.kind()).isEqualTo(ErrorKind.CONNECTION_LOST);
    }

    private Sink run(Request request) {
        Sink sink = new Sink();
        loop.execute(() -> session.execute(request, sink));
        return sink.ended.orTimeout(20, TimeUnit.SECONDS).join();
    }

    private <T> T on(Supplier<CompletableFuture<T>> operation) {
        return CompletableFuture.supplyAsync(operation, loop)
                .thenCompose(result -> result)
                .orTimeout(20, TimeUnit.SECONDS)
                .join();
    }

    /** Writes down what it is given, and asks for a pause now and then. */
    private final class Sink implements ResultSink {
        final List<Column> columns = new ArrayList<>();
        final List<String> events = new ArrayList<>();
        final CompletableFuture<Sink> ended = new CompletableFuture<>();
        RelayError failure;

        @Override
        public void onColumns(List<Column> described) {
            columns.addAll(described);
        }

        @Override
        public boolean onRow(Row row) {
            events.add(IntStream.range(0, row.size()).mapToObj(row::text).collect(Collectors.joining("|")));
            if (events.size() % 100 != 1) {
                return true;
            }
            loop.execute(session::resume);
            return false;
        }

        @Override
        public void onComplete(Completion completion) {
            events.add(Stream.concat(completion.outputs().stream(), completion.generatedKeys().stream())
                    .map(value -> " " + value.text())
                    .reduce(completion.command() + " " + completion.rowCount(), String::concat));
        }

        @Override
        public void onNotice(String severity, RelayError notice) {
            events.add(severity + " " + notice.getMessage());
        }

        @Override
        public void onEnd(RelayError error) {
            failure = error;
            if (error != null) {
                events.add(error.sqlState());
            }
            ended.complete(this);
        }
    }
}
