package sqlrelay.federation.shard.cluster;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import sqlrelay.daemons.commit.CommitLog;
import sqlrelay.daemons.commit.Recovery;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.route.Destination;

/**
 * Finishes, every second, the commits that dead relays have left prepared. It goes round a shard's pool where it can, since
 * that may be full of statements which wait for those commits' locks.
 */
final class Sweeper {
    private final Recovery recovery;
    private final EventLoop loop;
    private final List<SessionQueries> sessions = new ArrayList<>();
    private final List<Recovery.Site> sites = new ArrayList<>();
    private volatile boolean isClosed;

    Sweeper(CommitLog log, List<Destination> shards, EventLoop loop) {
        recovery = new Recovery(log);
        this.loop = loop;
        for (Destination shard : shards) {
            SessionQueries session = new SessionQueries(shard::openSession, loop);
            sessions.add(session);
            sites.add(new Recovery.Site(
                    shard.id(), sql -> shard.besidePool().orElse(session).run(sql)));
        }
    }

    void start() {
        loop.schedule(
                () -> {
                    if (!isClosed) {
                        recovery.sweep(sites).thenRun(this::start);
                    }
                },
                1,
                TimeUnit.SECONDS);
    }

    Recovery recovery() {
        return recovery;
    }

    void close() {
        isClosed = true;
        sessions.forEach(SessionQueries::close);
    }
}
