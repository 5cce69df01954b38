package sqlrelay.daemons;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Tasks.meanwhile;

import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.util.internal.ThreadExecutorMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.PgBackend;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.sharing.watch.CatalogWatch;
import sqlrelay.daemons.sharing.watch.ServerMonitor;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** What must hold however far one event loop falls behind the others. */
class SeveralLoopsTest {
    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private final RunningRelay.Builder builder =
            RunningRelay.inFrontOf(database).loops(4);
    private final List<Wire> clients = new ArrayList<>();
    private RunningRelay relay;

    @AfterEach
    void stop() throws IOException {
        for (Wire client : clients) {
            client.close();
        }
        relay.close();
    }

    private Wire client() throws IOException {
        clients.add(Wire.to(relay));
        return clients.get(clients.size() - 1);
    }

    private EventLoop newestClientsLoop() {
        return relay.instance().clients().stream()
                .max(Comparator.comparingLong(Client::id))
                .orElseThrow()
                .loop();
    }

    @Test
    void clientsThatEachMakeThePoolGrowUseAllLoops() throws IOException {
        relay = builder.set("connections", 1).set("pooling", "session").start();
        for (int number = 0; number < 4; number++) {
            assertThat(client().query("select 1").untilReady()).contains("D 1");
        }
        assertThat(relay.instance().clients()).extracting(Client::loop).doesNotHaveDuplicates();
    }

    @Test
    void aClientThatHasJustBegunAStatementIsNotDroppedForItsSilence() {
        relay = builder.set("idleclienttimeout", 60).start();
        EventLoop loop = new DefaultEventLoop();
        List<RelayError> disconnects = new ArrayList<>();
        Client client = new Client(Client.Identity.RELAY, loop, new Client.Control() {
            @Override
            public void cancel() {}

            @Override
            public void disconnect(RelayError reason) {
                disconnects.add(reason);
            }
        });
        client.setActivity(Client.Activity.IDLE, System.nanoTime() - TimeUnit.HOURS.toNanos(1));
        try (BusyLoop busy = new BusyLoop(loop)) {
            relay.instance().join(client);
            busy.awaitTask();
            client.setActivity(Client.Activity.ACTIVE, System.nanoTime());
        }
        relay.instance().leave(client);
        loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
        assertThat(disconnects).isEmpty();
    }

    @Test
    void aReloadReturnsOnlyWhenEveryLoopHasTakenItUp() throws Exception {
        relay = builder.set("harmlessfunctions", "f").start();
        long epoch = monitor().catalog().knowledge().epoch();
        Future<Long> epochOnReturn;
        try (BusyLoop busy = new BusyLoop(monitorsLoop())) {
            CompletableFuture<Thread> reloader = new CompletableFuture<>();
            epochOnReturn = meanwhile(() -> {
                reloader.complete(Thread.currentThread());
                relay.reload(builder.set("harmlessfunctions", "g").xml());
                return monitor().catalog().knowledge().epoch();
            });
            busy.awaitTask();
            Await.until(
                    "it has done what it can",
                    () -> epochOnReturn.isDone() || reloader.join().getState() == Thread.State.WAITING);
        }
        assertThat(epochOnReturn.get()).isGreaterThan(epoch);
    }

    /** While the pool is full, a Parse is answered from what the server last said of the same text. */
    @Test
    void columnsThatWereReadLateAreNotTakenForThoseOfTheNewCatalog() throws IOException {
        database.execute("create table t (a int); insert into t values (1)");
        relay = builder.poolSize(1).start();
        Wire late = client();
        if (newestClientsLoop() == monitorsLoop()) {
            late = client();
        }
        CatalogWatch<?> catalog = monitor().catalog();
        try (Wire direct = Wire.to(database)) {
            direct.query("begin; lock table t").untilReady();
            late.parse("s", "select * from t").sync().send();
            Await.until(
                    "the server has it",
                    () -> database.queryLong(
                                    "select count(*) from pg_locks where relation = 't'::regclass and not granted")
                            > 0);
            try (BusyLoop busy = new BusyLoop(newestClientsLoop())) {
                direct.query("commit; alter table t add b int default 2").untilReady();
                catalog.reread().join();
            }
        }
        assertThat(late.untilReady()).containsExactly("1", "Z I");

        Wire next = client();
        late.query("begin").untilReady();
        next.parse("s", "select * from t").sync().send();
        Await.until("it is dealt with", () -> relay.pool().waiting() == 1);
        late.query("commit").untilReady();
        next.untilReady();
        assertThat(next.bind("", "s").execute("", 0).sync().untilReady()).noneMatch(reply -> reply.startsWith("E "));
    }

    private ServerMonitor<?> monitor() {
        PgBackend backend = (PgBackend) relay.instance().backend();
        return backend.monitorOf(backend.pool().servers().get(0));
    }

    private EventLoop monitorsLoop() {
        return monitor()
                .together(() -> CompletableFuture.completedFuture((EventLoop) ThreadExecutorMap.currentExecutor()))
                .join();
    }
}
