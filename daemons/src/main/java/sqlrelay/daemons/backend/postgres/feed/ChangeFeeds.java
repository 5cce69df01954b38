package sqlrelay.daemons.backend.postgres.feed;

import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.NativeConnection;

/** While the configuration asks for it, keeps a {@link ChangeFeed} on each server that takes writes. */
public final class ChangeFeeds implements ResultCache.Feed {
    private static final long TICK_MILLIS = 50;

    private final String instance;
    private final ResultCache cache;
    private final EventLoop loop;
    private final Supplier<List<Server>> servers;
    private final Function<Server, CompletableFuture<? extends NativeConnection>> connector;
    private final Map<Server, ChangeFeed> feeds = new ConcurrentHashMap<>();
    private final Future<?> ticks;

    /** @param connector connects on the loop */
    public ChangeFeeds(
            String instance,
            ResultCache cache,
            EventLoop loop,
            Supplier<List<Server>> servers,
            Function<Server, CompletableFuture<? extends NativeConnection>> connector) {
        this.instance = instance;
        this.cache = cache;
        this.loop = loop;
        this.servers = servers;
        this.connector = connector;
        this.ticks = loop.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public boolean isWatching(Server server) {
        ChangeFeed feed = feeds.get(server);
        return feed != null && feed.isFresh();
    }

    @Override
    public String state() {
        return feeds.values().stream()
                .filter(feed -> !feed.isFresh())
                .map(ChangeFeed::problem)
                .findFirst()
                .orElse(feeds.isEmpty() ? "no server takes writes" : CacheStatus.WATCHING);
    }

    @Override
    public void close() {
        ticks.cancel(false);
        loop.execute(() -> watch(List.of()));
    }

    private void tick() {
        watch(servers.get().stream()
                .filter(server -> cache.wantsFeed() && server.isInService() && !server.isReplica())
                .toList());
    }

    private void watch(List<Server> wanted) {
        for (Server server : List.copyOf(feeds.keySet())) {
            if (!wanted.contains(server)) {
                feeds.remove(server).close();
            }
        }
        for (Server server : wanted) {
            String name = instance + ": server " + server.id();
            feeds.computeIfAbsent(server, absent -> new ChangeFeed(name, cache, () -> connector.apply(server)))
                    .tick();
        }
    }
}
