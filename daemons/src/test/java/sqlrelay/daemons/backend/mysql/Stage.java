package sqlrelay.daemons.backend.mysql;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

/** A database, and a relay in front of it that speaks MySQL's protocol. */
final class Stage implements AutoCloseable {
    final TestDatabase database = MariaDbServer.shared().createDatabase();
    final String name = database.queryText("select database()");
    final RunningRelay relay;

    Stage(int poolSize, String... schema) {
        this(builder -> builder.poolSize(poolSize), schema);
    }

    Stage(UnaryOperator<RunningRelay.Builder> settings, String... schema) {
        this(
                List.of(schema),
                database -> settings.apply(RunningRelay.inFrontOf(database).listener("mysql"))
                        .start());
    }

    Stage(List<String> schema, Function<TestDatabase, RunningRelay> starter) {
        for (String statement : schema) {
            database.execute(statement);
        }
        relay = starter.apply(database);
    }

    MyClient client() throws IOException {
        return client(0, MyProtocol.UTF8MB4_GENERAL_CI);
    }

    MyClient client(int moreCapabilities, int collation) throws IOException {
        return clientOffering(MyClient.USUAL | moreCapabilities, collation);
    }

    MyClient clientOffering(int capabilities, int collation) throws IOException {
        return new MyClient(
                relay.port("mysql"), RunningRelay.USER, RunningRelay.PASSWORD, name, capabilities, collation);
    }

    MyClient direct(int moreCapabilities, int collation) throws IOException {
        return directOffering(MyClient.USUAL | moreCapabilities, collation);
    }

    MyClient directOffering(int capabilities, int collation) throws IOException {
        return new MyClient(
                MariaDbServer.shared().port(),
                MariaDbServer.USER,
                MariaDbServer.PASSWORD,
                name,
                capabilities,
                collation);
    }

    /** How many of the server's threads are running a statement that begins like this. */
    long running(String start) {
        return database.queryLong(
                "select count(*) from information_schema.processlist where db = '%s' and info like '%s%%'"
                        .formatted(name, start));
    }

    void awaitRunning(int count, String start) {
        Await.until(count + " run " + start, () -> running(start) == count);
    }

    int inUse() {
        var pool = relay.pool();
        return pool.active() + pool.pinned();
    }

    void awaitNoneInUse() {
        Await.until("every connection is back in the pool", () -> inUse() == 0);
    }

    @Override
    public void close() {
        relay.close();
    }
}
