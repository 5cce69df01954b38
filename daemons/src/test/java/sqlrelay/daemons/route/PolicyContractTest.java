package sqlrelay.daemons.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.EventLoop;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.InstanceConfig;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.backend.mysql.neutral.MyNeutralSession;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.route.mysql.RoutedMyLink;
import sqlrelay.daemons.route.neutral.RoutedSession;
import sqlrelay.daemons.route.postgres.RoutedPgLink;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** One policy gives the same results under each adaptor. */
class PolicyContractTest {
    private BiConsumer<Statement, List<Member>> script = (statement, members) -> {};

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mysql", "neutral"})
    void aPolicyRunsReadsAndAnswers(String adaptor) {
        boolean isMysql = adaptor.equals("mysql");
        TestDatabase a = isMysql
                ? MariaDbServer.shared().createDatabase()
                : PostgresServer.shared().createDatabase();
        TestDatabase b = adaptor.equals("postgresql")
                ? PostgresServer.shared().createDatabase()
                : MariaDbServer.shared().createDatabase();
        List.of(a, b).forEach(each -> each.execute("create table t (id int primary key)"));
        String first = isMysql ? "?" : "$1";
        String both = "insert into t values (%s), (%s)".formatted(first, isMysql ? "?" : "$2");
        try (RunningRelay relay = RunningRelay.start(Routers.xml(Routers.BY_WORD, a, b))) {
            Function<Request, TestSession.Answer> client = open(relay, adaptor);

            script = (statement, members) -> {
                statement.makeAtomic();
                String one = "insert into t values (" + first + ")";
                statement
                        .run(members.get(0), one, List.of(0), Rows.DROP)
                        .thenAcceptBoth(statement.run(members.get(1), one, List.of(1), Rows.DROP), (left, right) -> {
                            if (right.failed()) {
                                statement.finish(right);
                            } else {
                                statement.finish(new Completion(
                                        "INSERT",
                                        left.completion().rowCount()
                                                + right.completion().rowCount()));
                            }
                        });
            };
            assertThat(client.apply(request(both, 1, 2)).completion().rowCount())
                    .isEqualTo(2);
            assertThatThrownBy(() -> client.apply(request(both, 3, 2))).hasMessageContaining("uplicate");
            assertThat(a.queryColumn("select id from t")).containsExactly("1");

            String select = "select id from t where id < " + first;
            script = (statement, members) -> statement
                    .run(members.get(0), Rows.SHOW)
                    .thenCompose(shown -> statement.run(members.get(1), Rows.SHOW))
                    .thenAccept(statement::finish);
            assertThat(client.apply(request(select, 9)).column(0)).containsExactly("1", "2");

            List<String> bound = new CopyOnWriteArrayList<>();
            script = (statement, members) -> {
                bound.add(statement.parameter(0, ValueType.INTEGER).text());
                Session source = members.get(1).session();
                statement.read(members.get(1), statement.sql(), null, statement.answer(source::resume));
            };
            TestSession.Answer read = client.apply(request(select, 9));
            assertThat(read.column(0)).containsExactly("2");
            assertThat(read.completion().rowCount()).isOne();
            assertThat(bound).containsExactly("9");

            script = (statement, members) -> {
                statement.makeAtomic();
                Member apart = members.get(0).another();
                members.get(0)
                        .query("insert into t values (77)")
                        .thenCompose(inserted -> apart.query("select count(*) from t where id = 77"))
                        .thenAccept(seen -> {
                            apart.close();
                            statement.finish(new Completion(
                                    "INSERT", Long.parseLong(seen.rows().get(0).text(0))));
                        });
            };
            assertThat(client.apply(request("insert into t values (77)"))
                            .completion()
                            .rowCount())
                    .as("seen by another connection")
                    .isZero();
            assertThat(a.queryLong("select count(*) from t where id = 77")).isOne();
        }
    }

    private static Request request(String sql, Integer... numbers) {
        return Request.of(
                sql,
                Arrays.stream(numbers)
                        .map(number -> Value.of(ValueType.INTEGER, number.toString()))
                        .toList());
    }

    private Function<Request, TestSession.Answer> open(RunningRelay relay, String adaptor) {
        List<Destination> places = relay.relay().instances().stream()
                .skip(1)
                .<Destination>map(Place::new)
                .toList();
        RouteHost host = new RouteHost(
                route -> new Policy() {
                    @Override
                    public Member home() {
                        return route.member(places.get(0));
                    }

                    @Override
                    public void route(Statement statement) {
                        script.accept(
                                statement, places.stream().map(route::member).toList());
                    }
                },
                (client, fingerprint, elapsed, failed, ended) -> {});
        EventLoop loop = relay.relay().transport().loops().next();
        Client client = new Client(new Client.Identity("app", "test", "", null), loop, Client.Control.NONE);
        Session session =
                switch (adaptor) {
                    case "postgresql" ->
                        new PgNeutralSession(
                                RoutedPgLink.source(host),
                                client,
                                places.get(0).config().keys());
                    case "mysql" ->
                        new MyNeutralSession(
                                RoutedMyLink.source(host, places.get(0).mysql()::greeting), client);
                    default -> new RoutedSession(host, client, Database.POSTGRESQL);
                };
        return request -> {
            TestSession.Answer answer = new TestSession.Answer();
            loop.execute(() -> session.execute(request, answer));
            return answer.await();
        };
    }

    private record Place(Instance instance) implements Destination {
        @Override
        public String id() {
            return instance.id();
        }

        @Override
        public InstanceConfig config() {
            return instance.config();
        }

        @Override
        public PgLink.Source postgres() {
            return instance.pgLinks().orElseThrow();
        }

        @Override
        public MyLink.Source mysql() {
            return instance.myLinks().orElseThrow();
        }

        @Override
        public Session openSession(Client client) {
            return instance.openSession(client);
        }
    }
}
