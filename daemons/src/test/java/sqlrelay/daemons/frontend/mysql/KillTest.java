package sqlrelay.daemons.frontend.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.mywire.MyProtocol.COM_PING;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUIT;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.daemons.BusyLoop;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Client;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

class KillTest {
    private static RunningRelay start(TestDatabase database) {
        return RunningRelay.inFrontOf(database).listener("mysql").loops(2).start();
    }

    /** A driver sends its next statement once the KILL has returned, and that must not be the one that is hit. */
    @ParameterizedTest
    @CsvSource({"true, kill query", "true, kill", "false, kill query", "false, kill"})
    void isAnsweredOnlyWhenItHasReachedItsTarget(boolean onMariaDb, String kill) throws IOException {
        try (RunningRelay relay =
                        start(onMariaDb ? MariaDbServer.shared().createDatabase() : EmbeddedDatabases.sqlite());
                RawClient target = RawClient.loggedIn(relay);
                RawClient killer = loggedInOnAnotherLoop(relay)) {
            EventLoop targetsLoop = loops(relay).get(0);
            EventLoop killersLoop = loops(relay).get(1);
            try (BusyLoop busy = new BusyLoop(targetsLoop)) {
                killer.command(COM_QUERY, kill + " " + target.connectionId);
                busy.awaitTask();
                killersLoop.submit(() -> {}).syncUninterruptibly();
                assertThat(killer.hasUnread()).isFalse();
            }
            assertThat(killer.read().int1()).isEqualTo(MyProtocol.OK);
            if (kill.equals("kill")) {
                assertThat(MyErrors.read(target.read()).number()).isEqualTo(1927);
            } else {
                target.command(COM_PING, "");
                assertThat(target.read().int1()).isEqualTo(MyProtocol.OK);
            }
        }
    }

    @Test
    void doesNotOvertakeAStatementThatWasSentBeforeIt() throws IOException {
        try (RunningRelay relay = start(MariaDbServer.shared().createDatabase());
                RawClient target = RawClient.loggedIn(relay);
                RawClient killer = loggedInOnAnotherLoop(relay)) {
            try (BusyLoop busy = new BusyLoop(loops(relay).get(0))) {
                target.command(COM_QUERY, "select sleep(5)");
                killer.command(COM_QUERY, "kill query " + target.connectionId);
                busy.awaitTask();
                loops(relay).get(1).submit(() -> {}).syncUninterruptibly();
            }
            assertThat(killer.read().int1()).isEqualTo(MyProtocol.OK);
            assertThat(MyErrors.read(target.read()).number()).isEqualTo(1317);
        }
    }

    @Test
    void severalThatAreSentAtOnceAreAllAnsweredBeforeTheGoodbye() throws IOException {
        try (RunningRelay relay = start(MariaDbServer.shared().createDatabase());
                RawClient target = RawClient.loggedIn(relay);
                RawClient killer = RawClient.loggedIn(relay)) {
            killer.sendAtOnce(out -> {
                MyWriter.command(out, COM_QUERY, "kill query " + target.connectionId);
                MyWriter.command(out, COM_QUERY, "kill query 7");
                MyWriter.command(out, COM_QUERY, "kill " + target.connectionId);
                MyWriter.command(out, COM_QUIT, "");
            });
            assertThat(killer.read().int1()).isEqualTo(MyProtocol.OK);
            assertThat(MyErrors.read(killer.read()).number()).isEqualTo(1094);
            assertThat(killer.read().int1()).isEqualTo(MyProtocol.OK);
            assertThat(MyErrors.read(target.read()).number()).isEqualTo(1927);
        }
    }

    private static RawClient loggedInOnAnotherLoop(RunningRelay relay) throws IOException {
        while (true) {
            RawClient client = RawClient.loggedIn(relay);
            if (loops(relay).get(0) != loops(relay).get(1)) {
                return client;
            }
            client.close();
            Await.until("it has left", () -> loops(relay).size() == 1);
        }
    }

    /** Those of the clients, oldest first. */
    private static List<EventLoop> loops(RunningRelay relay) {
        return relay.instance().clients().stream()
                .sorted(Comparator.comparingLong(Client::id))
                .map(Client::loop)
                .toList();
    }
}
