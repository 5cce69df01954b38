package sqlrelay.daemons.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.number;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** Clients that each insert numbers into a table without a key and read them back, connecting again after an error. */
final class Writers {
    private static final int CLIENTS = 4;

    final Queue<SQLException> errors = new ConcurrentLinkedQueue<>();
    private final String table;
    private final Queue<String> acknowledged = new ConcurrentLinkedQueue<>();
    private final AtomicInteger numbers = new AtomicInteger();
    private final List<Future<Void>> clients = new ArrayList<>();
    private volatile boolean stopped;

    Writers(String table, Callable<Connection> connector) {
        this.table = table;
        for (int index = 0; index < CLIENTS; index++) {
            boolean explicit = index % 2 == 0;
            clients.add(meanwhile(() -> work(connector, explicit)));
        }
    }

    void awaitProgress() {
        int target = acknowledged.size() + 40;
        Await.until("writes go on", () -> acknowledged.size() >= target);
    }

    /** Stops, and checks that this server has every acknowledged write, and none twice. */
    void verifyOn(TestDatabase primary) throws Exception {
        stopped = true;
        for (Future<Void> client : clients) {
            client.get();
        }
        assertThat(primary.queryColumn("select n from " + table))
                .doesNotHaveDuplicates()
                .containsAll(acknowledged);
    }

    private Void work(Callable<Connection> connector, boolean explicit) throws Exception {
        while (!stopped) {
            try (Connection connection = connector.call()) {
                while (!stopped) {
                    int number = numbers.incrementAndGet();
                    connection.setAutoCommit(!explicit);
                    execute(connection, "insert into %s values (%d)".formatted(table, number));
                    connection.setAutoCommit(true);
                    acknowledged.add(Integer.toString(number));
                    assertThat(number(connection, "select count(*) from %s where n = %d".formatted(table, number)))
                            .isOne();
                    LockSupport.parkNanos(2_000_000); // Keeps the table small.
                }
            } catch (SQLException e) {
                errors.add(e);
            }
        }
        return null;
    }
}
