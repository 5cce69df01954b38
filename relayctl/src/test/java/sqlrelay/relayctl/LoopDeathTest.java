package sqlrelay.relayctl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.IoEventLoop;
import io.netty.channel.nio.NioIoOps;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.net.Transport;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.EmbeddedDatabases;

/** A relay without an event loop must exit, so that it can be restarted. */
class LoopDeathTest {
    /** Runs a relay, and lets first some thread die and then an event loop. */
    public static void main(String[] arguments) {
        CompletableFuture.runAsync(LoopDeathTest::breakThings);
        Main.main(arguments);
    }

    @Test
    void theRelayOutlivesAnotherThreadButNotAnEventLoop(@TempDir Path folder) throws IOException {
        String xml = RunningRelay.inFrontOf(EmbeddedDatabases.sqlite()).xml();
        Command.Result result = Command.of(
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        "-XX:TieredStopAtLevel=1",
                        "-Dio.netty.transport.noNative=true",
                        LoopDeathTest.class.getName(),
                        "run",
                        "--config=" + Files.writeString(folder.resolve("sqlrelay.conf"), xml, UTF_8))
                .env("CLASSPATH", System.getProperty("java.class.path"))
                .env(StateDirectory.VARIABLE, folder.resolve("state").toString())
                .timeout(Duration.ofSeconds(30))
                .run();

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr())
                .containsSubsequence(
                        "thread bystander ended: java.lang.IllegalStateException: by the way",
                        "an event loop has stopped",
                        "Raise -Xmx");
    }

    private static void breakThings() {
        Await.until(
                "the relay is up",
                () -> !StateDirectory.fromEnvironment().list(".sock").isEmpty());
        Thread bystander = new Thread(
                () -> {
                    throw new IllegalStateException("by the way");
                },
                "bystander");
        bystander.start();
        Await.until("the bystander has died", () -> !bystander.isAlive());
        try {
            breakLoop((IoEventLoop) new Transport(1).loops().next());
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** A task's or handler's errors are caught. One that comes while the loop handles its sockets is its end. */
    private static void breakLoop(IoEventLoop loop) throws IOException {
        Pipe.SinkChannel writable = Pipe.open().sink();
        writable.configureBlocking(false);
        NioSelectableChannelIoHandle<Pipe.SinkChannel> handle = new NioSelectableChannelIoHandle<>(writable) {
            @Override
            protected void handle(Pipe.SinkChannel channel, SelectionKey key) {
                throw new OutOfMemoryError("staged");
            }
        };
        loop.register(handle).syncUninterruptibly().getNow().submit(NioIoOps.WRITE);
    }
}
