package sqlrelay.daemons.replication;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.plan.Catalog;

/** The lead's catalog, which a writer reads while it holds the gate and then shares with the others. */
final class Catalogs {
    /** The version of a catalog that was read without the gate, and serves no writer. */
    static final long UNGATED = -1;

    private static final int VARIANTS = 8;

    /** @param epoch the monitor's, which notices DDL that bypasses the relay */
    record Key(Copy lead, long version, long epoch, String user, String characterSet) {}

    /** What the last writer was told; the next one plans by it, and then finds out whether it still holds. */
    volatile Engine.@Nullable Context lastContext;

    private final Engine engine;
    private final Cache<Key, CompletableFuture<Catalog>> shared = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(VARIANTS)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    Catalogs(Engine engine) {
        this.engine = engine;
    }

    static CompletableFuture<List<String[]>> rows(Engine engine, Queries session) {
        List<String[]> all = new ArrayList<>();
        return Steps.each(engine.catalog(), sql -> session.run(sql).thenAccept(all::addAll))
                .thenApply(read -> all);
    }

    @Nullable
    Catalog ifRead(Key key) {
        CompletableFuture<Catalog> known = shared.getIfPresent(key);
        return known == null || known.isCompletedExceptionally() ? null : known.getNow(null);
    }

    CompletableFuture<Catalog> readAlone(Queries session) {
        return rows(engine, session).thenApply(Catalog::new);
    }

    /** @param afresh whether one that was read earlier won't do */
    CompletableFuture<Catalog> read(Key key, boolean afresh, Queries session, EventLoop loop) {
        CompletableFuture<Catalog> known = afresh ? null : shared.getIfPresent(key);
        if (known != null && !known.isCompletedExceptionally()) {
            return known.whenCompleteAsync((catalog, failure) -> {}, loop)
                    .exceptionallyCompose(failure -> readAlone(session));
        }
        shared.asMap()
                .keySet()
                .removeIf(old ->
                        old.epoch() != key.epoch() || (old.version() != UNGATED && old.version() < key.version()));
        CompletableFuture<Catalog> reading = readAlone(session);
        shared.put(key, reading);
        return reading;
    }
}
