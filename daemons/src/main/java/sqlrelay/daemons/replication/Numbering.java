package sqlrelay.daemons.replication;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.plan.Catalog;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/** PostgreSQL copies number their tables and types differently. Clients know the lead's numbers. */
final class Numbering {
    private record Reading(Copy lead, long leadEpoch, long ownEpoch, CompletableFuture<ObjectIds> ids) {}

    private final Servers servers;
    private final Map<Copy, Reading> forReads = new ConcurrentHashMap<>();
    private final Cache<Catalog, Map<Copy, ObjectIds>> forWrites =
            Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

    Numbering(Servers servers) {
        this.servers = servers;
    }

    static CompletableFuture<ObjectIds> read(Queries lead, Queries follower) {
        return lead.run(ObjectIds.QUERY).thenCombine(follower.run(ObjectIds.QUERY), ObjectIds::new);
    }

    /** Null while they are being read, during which the lead must answer. */
    @Nullable
    ObjectIds forRead(Copy lead, Copy follower) {
        Knowledge<?> leads = servers.knowledge(lead);
        Knowledge<?> own = servers.knowledge(follower);
        Reading known = forReads.get(follower);
        if (!own.current()) {
            return null;
        }
        if (known == null
                || known.lead() != lead
                || known.leadEpoch() != leads.epoch()
                || known.ownEpoch() != own.epoch()
                || known.ids().isCompletedExceptionally()) {
            CompletableFuture<ObjectIds> ids =
                    Steps.done().thenCompose(begun -> read(lead.maintenance(), follower.maintenance()));
            forReads.put(follower, new Reading(lead, leads.epoch(), own.epoch(), ids));
            return null;
        }
        return known.ids().exceptionally(failure -> null).getNow(null);
    }

    /** Those read while this catalog held, for writers to look up and add to. */
    Map<Copy, ObjectIds> forWrites(Catalog catalog) {
        return forWrites.get(catalog, absent -> new ConcurrentHashMap<>());
    }
}
