package sqlrelay.daemons.topology;

import static sqlrelay.testkit.Jdbc.number;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.DatabaseServer;
import sqlrelay.testkit.TestDatabase;

/** Three real servers, known by number, of which one is the primary. Each has a {@code whoami} that gives its port. */
abstract class Cluster implements AutoCloseable {
    static final int SIZE = 3;

    int primary;

    abstract TestDatabase database(int server);

    abstract List<? extends DatabaseServer> servers();

    abstract void setReplaying(int server, boolean replaying);

    abstract void promote(int server);

    /** Points a replica at the primary. */
    abstract void redirect(int server);

    /** Makes a running former primary a replica. */
    abstract void rejoin(int server);

    /** From now on a commit waits until a replica has it. */
    abstract void makeSynchronous();

    /** The server's ids for the sessions that are running a statement with this text in it. */
    abstract List<String> running(int server, String text);

    abstract void endSession(int server, String id, boolean queryOnly);

    /** A shell command that promotes the server at {@code $SQLRELAY_CANDIDATE_PORT}. */
    abstract String promoteCommand();

    abstract Connection connectThrough(int port, String user, String options) throws SQLException;

    final int port(int server) {
        return servers().get(server).port();
    }

    final void freeze(int server) {
        servers().get(server).freeze();
    }

    final void thaw(int server) {
        servers().get(server).thaw();
    }

    final void kill(int server) {
        servers().get(server).killHard();
    }

    final void resume(int server) {
        servers().get(server).resume();
    }

    @Override
    public final void close() {
        servers().forEach(DatabaseServer::close);
    }

    final List<Integer> replicas() {
        return IntStream.range(0, SIZE).filter(each -> each != primary).boxed().toList();
    }

    /** Runs statements on the primary, and waits until the replicas have them. */
    final void setUp(String... statements) {
        database(primary).execute(statements);
        database(primary).execute("update beat set n = n + 1");
        long beat = database(primary).queryLong("select n from beat");
        for (int replica : replicas()) {
            Await.until("server " + replica + " has caught up", () -> {
                try (Connection connection = database(replica).connect()) {
                    return number(connection, "select n from beat") == beat;
                }
            });
        }
    }
}
