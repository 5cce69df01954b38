package sqlrelay.daemons.backend.postgres.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.session.Client;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** A database on which histories are played, and the way to it. */
abstract class Venue implements AutoCloseable {
    static final int POOL = 4;

    final PostgresDatabase database = PostgresServer.shared().createDatabase();
    final List<Wire> staff = new ArrayList<>();

    Venue() {
        database.execute(PgHistories.UNREADABLE);
    }

    abstract Wire logIn(String... parameters) throws IOException;

    /** Waits until only this many of the history's clients are left, and what the others held is free. */
    abstract void settle(int clients);

    void stir() throws IOException {}

    void reset() throws IOException {
        assertThat(staff.get(0).query(PgHistories.SCHEMA).untilReady()).noneMatch(reply -> reply.startsWith("E "));
        staff.get(0).query("select from keyed").untilReady();
        settle(0);
    }

    @Override
    public void close() throws IOException {
        for (Wire member : staff) {
            member.close();
        }
    }

    static final class Direct extends Venue {
        Direct() throws IOException {
            staff.add(logIn());
        }

        @Override
        Wire logIn(String... parameters) throws IOException {
            return Wire.to(database, parameters);
        }

        @Override
        void settle(int clients) {
            String count = "select count(*) - 1 from pg_stat_activity"
                    + " where datname = current_database() and backend_type = 'client backend'";
            Await.until(
                    "the others have left",
                    () -> staff.get(0).query(count).untilReady().contains("D " + clients));
        }
    }

    static final class Relayed extends Venue {
        private final RunningRelay relay;
        private final Instance pooled;

        Relayed(int loops) throws IOException {
            this(database -> RunningRelay.inFrontOf(database)
                    .poolSize(POOL)
                    .loops(loops)
                    .set("listenertimeout", 10)
                    .start());
        }

        /** Of a router, it is the first member whose pool is stirred and watched. */
        Relayed(Function<PostgresDatabase, RunningRelay> starter) throws IOException {
            relay = starter.apply(database);
            List<Instance> instances = relay.relay().instances();
            pooled = instances.get(Math.min(1, instances.size() - 1));
            while (staff.size() < POOL) {
                staff.add(staff.size() % 2 == 0 ? logIn() : logIn("search_path", "two,public", "work_mem", "9MB"));
            }
        }

        @Override
        Wire logIn(String... parameters) throws IOException {
            return Wire.to(relay, parameters);
        }

        /** A connection that no client accounts for has leaked, and this then fails. */
        @Override
        void settle(int clients) {
            Await.until("each connection is idle or has a reason not to be", () -> {
                List<Client> present = List.copyOf(pooled.clients());
                long holders = present.stream()
                        .filter(client -> client.activity() != Client.Activity.IDLE
                                || !(client.pinReason().isEmpty()
                                        || client.pinReason().contains("catalog")))
                        .count();
                return present.size() == clients + POOL
                        && pooled.backend().snapshot().idle() >= POOL - holders;
            });
        }

        @Override
        void stir() throws IOException {
            Collections.rotate(staff.subList(1, POOL), 1);
            List<Wire> holding =
                    staff.subList(POOL - pooled.backend().snapshot().idle(), POOL);
            for (Wire member : holding) {
                assertThat(member.query("begin; select 1").untilReady()).endsWith("Z T");
            }
            for (Wire member : holding) {
                member.query("commit").untilReady();
            }
        }

        @Override
        public void close() throws IOException {
            super.close();
            relay.close();
        }
    }
}
