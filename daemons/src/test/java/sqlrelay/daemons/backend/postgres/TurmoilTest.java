package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/**
 * Clients work at once on several loops, cancel and vanish, while an operator pauses, reloads, runs DDL and ends server
 * processes. Nobody hangs or sees another's state, every write is as its client was told, and the pool ends up whole.
 */
class TurmoilTest {
    private static final int POOL = 3;
    private static final int CLIENTS = 10;
    private static final int STEPS = Integer.getInteger("sqlrelay.steps", 120);

    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private RunningRelay relay;

    @Test
    void everyAnswerIsRightAndNothingLeaks() throws Exception {
        database.execute(
                "create table keyed as select generate_series(0, 99) id; alter table keyed add primary key (id)",
                "create table written (id serial, tag text)");
        ExecutorService threads = Executors.newCachedThreadPool();
        try (RunningRelay started =
                RunningRelay.inFrontOf(database).poolSize(POOL).loops(3).start()) {
            relay = started;
            List<Worker> workers = new ArrayList<>();
            List<Future<?>> running = new ArrayList<>();
            for (int number = 0; number < CLIENTS; number++) {
                workers.add(new Worker(number));
                running.add(threads.submit(workers.get(number)::work));
            }
            operateUntilDone(running);
            for (Future<?> worker : running) {
                worker.get();
            }
            Await.until("the pool is whole", () -> relay.pool().idle() == POOL);
            List<String> tags = database.queryColumn("select tag from written");
            assertThat(tags).isNotEmpty().doesNotHaveDuplicates();
            for (Worker worker : workers) {
                assertThat(Set.copyOf(tags)).containsAll(worker.stored).noneMatch(worker.refused::contains);
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private void operateUntilDone(List<Future<?>> running) throws Exception {
        Random random = new Random(0);
        while (!running.stream().allMatch(Future::isDone)) {
            long leases = relay.pool().leases();
            Await.until(
                    "the clients have got on",
                    () -> relay.pool().leases() > leases + 25
                            || running.stream().allMatch(Future::isDone));
            switch (random.nextInt(4)) {
                case 0 -> {
                    CompletableFuture<?> paused =
                            relay.instance().backend().pool().pause();
                    paused.get(20, TimeUnit.SECONDS);
                    relay.instance().backend().pool().resume();
                }
                case 1 -> relay.instance().reconfigure(relay.instance().config());
                case 2 -> database.execute("create table made_%d ()".formatted(leases));
                default ->
                    database.execute("select pg_terminate_backend(pid) from pg_stat_activity where datname ="
                            + " current_database() and pid <> pg_backend_pid() order by random() limit 1");
            }
        }
    }

    private final class Worker {
        private final Set<String> stored = new HashSet<>();
        private final Set<String> refused = new HashSet<>();
        private final Random random;
        private final String name;
        private Wire wire;
        private boolean connected;

        Worker(int number) {
            random = new Random(number);
            name = "client" + number;
        }

        Void work() throws IOException {
            for (int step = 0; step < STEPS; step++) {
                if (!connected) {
                    wire = Wire.to(relay);
                    connected = true;
                    ask(wire.query("set app.name = " + name), false);
                } else {
                    step(name + "." + step);
                }
            }
            wire.close();
            return null;
        }

        private void step(String tag) throws IOException {
            int id = random.nextInt(100);
            String read = "select id, current_setting('app.name') from keyed where id = ";
            String insert = "insert into written (tag) values ('%s') returning id".formatted(tag);
            switch (random.nextInt(16)) {
                case 0 -> {
                    wire.query(random.nextBoolean() ? read + id : "begin; " + insert)
                            .send();
                    refused.add(tag);
                    hangUp();
                }
                case 1, 2, 3 -> write(tag, wire.query(insert));
                case 4, 5 -> {
                    ask(wire.query("begin"), false);
                    List<String> replies = connected ? ask(wire.run(insert).sync(), true) : List.of();
                    note(tag, connected ? ask(wire.query("commit"), false) : replies, "C COMMIT");
                }
                case 6 -> expect(wire.query("create temp table mine (); drop table mine; " + read + id), id);
                case 7, 8, 9 -> expect(wire.run(read + "$1", "" + id).sync(), id);
                default -> expect(wire.query(read + id), id);
            }
        }

        private void write(String tag, Wire sender) throws IOException {
            List<String> replies = ask(sender, true);
            if (note(tag, replies, "C INSERT 0 1")) {
                List<String> last = ask(wire.query("select lastval()"), false);
                assertThat(!connected || last.contains(replies.get(1)))
                        .as("%s after %s", last, replies)
                        .isTrue();
            }
        }

        private boolean note(String tag, List<String> replies, String success) {
            if (connected) {
                (replies.contains(success) ? stored : refused).add(tag);
            }
            return stored.contains(tag);
        }

        private void expect(Wire sender, int id) throws IOException {
            List<String> replies = ask(sender, true);
            if (connected && !replies.contains("E 57014")) {
                assertThat(replies).contains("D " + id + "," + name).endsWith("Z I");
            }
        }

        /** The only errors allowed are the client's own cancel and the loss of its server process. */
        private List<String> ask(Wire sender, boolean mayCancel) throws IOException {
            boolean cancels = mayCancel && random.nextInt(6) == 0;
            sender.send();
            if (cancels) {
                sender.cancel(0);
            }
            List<String> replies = sender.untilReady();
            if (replies.contains("EOF")) {
                hangUp();
            } else {
                assertThat(replies).noneMatch(reply -> reply.startsWith("E") && !(cancels && reply.endsWith("57014")));
            }
            return replies;
        }

        private void hangUp() throws IOException {
            wire.close();
            connected = false;
        }
    }
}
