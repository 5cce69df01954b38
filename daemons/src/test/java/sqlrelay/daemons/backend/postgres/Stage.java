package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/**
 * Plays a scene twice, directly and through a relay with four connections, and requires the same replies. In the relay's
 * run other clients stir the pool between the steps, so that a client's next step is likely to be on another connection.
 */
final class Stage implements AutoCloseable {
    static final int POOL = 4;

    interface Scene {
        void play(Run run) throws Exception;
    }

    private final PostgresDatabase direct = PostgresServer.shared().createDatabase();
    private final PostgresDatabase behindRelay = PostgresServer.shared().createDatabase();
    private final RunningRelay relay;
    private final List<Wire> stirrers = new ArrayList<>();

    Stage(int loops, String... setUp) throws IOException {
        direct.execute(setUp);
        behindRelay.execute(setUp);
        relay = RunningRelay.inFrontOf(behindRelay)
                .poolSize(POOL)
                .loops(loops)
                .set("listenertimeout", 10)
                .start();
        for (int count = 0; count < POOL; count++) {
            stirrers.add(Wire.to(relay));
        }
    }

    void play(Scene scene) throws Exception {
        List<String> expected = run(scene, false);
        assertThat(run(scene, true)).isNotEmpty().containsExactlyElementsOf(expected);
        awaitAllIdle();
    }

    private List<String> run(Scene scene, boolean relayed) throws Exception {
        Run run = new Run(relayed);
        try {
            scene.play(run);
        } finally {
            for (Wire client : run.clients) {
                client.close();
            }
        }
        return run.transcript;
    }

    private void awaitAllIdle() {
        Await.until("every connection is back in the pool", () -> relay.pool().idle() == POOL);
    }

    @Override
    public void close() {
        relay.close();
    }

    final class Run {
        private final boolean relayed;
        private final List<Wire> clients = new ArrayList<>();
        private final List<String> transcript = new ArrayList<>();

        private Run(boolean relayed) {
            this.relayed = relayed;
        }

        /** The database itself, for what happens behind the relay's back. */
        PostgresDatabase database() {
            return relayed ? behindRelay : direct;
        }

        Wire client(String... startup) throws IOException {
            Wire client = relayed ? Wire.to(relay, startup) : Wire.to(direct, startup);
            clients.add(client);
            return client;
        }

        /** Sends a Query, and gives the replies joined by semicolons. */
        String query(Wire client, String sql) throws IOException {
            transcript.add("> " + sql);
            return ready(client.query(sql));
        }

        /** Sends what has been written, and gives the replies up to a ReadyForQuery. */
        String ready(Wire client) throws IOException {
            String replies = until(client, "Z");
            stir();
            return replies;
        }

        String until(Wire client, String last) throws IOException {
            List<String> replies = new ArrayList<>(client.until(last));
            // The order in which changed parameters are reported means nothing.
            List<String> reports = replies.stream()
                    .filter(reply -> reply.startsWith("S "))
                    .sorted()
                    .toList();
            replies.removeAll(reports);
            replies.addAll(replies.size() - 1, reports);
            transcript.add(String.join("; ", replies));
            return String.join("; ", replies);
        }

        /** In the relay's run, requires that no client keeps a connection. */
        void expectNoPins() {
            if (relayed) {
                awaitAllIdle();
            }
        }

        private void stir() throws IOException {
            List<Wire> holding = stirrers.subList(0, relayed ? relay.pool().idle() : 0);
            for (Wire stirrer : holding) {
                assertThat(stirrer.query("begin; select 1").untilReady()).endsWith("Z T");
            }
            for (Wire stirrer : holding) {
                stirrer.query("commit").untilReady();
            }
            Collections.rotate(stirrers, 1);
        }
    }
}
