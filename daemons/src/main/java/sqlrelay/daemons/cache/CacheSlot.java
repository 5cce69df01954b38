package sqlrelay.daemons.cache;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Where a back end's cache is, once it has one. A reload may bring it while transactions are open whose writes nobody
 * has noted, so it serves nothing until the last of those has ended.
 */
public final class CacheSlot {
    private final AtomicInteger unwatched = new AtomicInteger();
    private volatile @Nullable ResultCache cache;
    private volatile @Nullable Hold untilAllAreWatched;

    public @Nullable ResultCache cache() {
        return cache;
    }

    /** Once only. */
    public void install(ResultCache made) {
        Hold hold = made.newHold().addEverything();
        cache = made;
        untilAllAreWatched = hold;
        if (unwatched.get() == 0) {
            hold.release();
        }
    }

    /** The cache that a transaction must tell of its writes. If there is none, it must call {@link #endUnwatched}. */
    public @Nullable ResultCache beginTransaction() {
        if (cache == null) {
            unwatched.incrementAndGet();
            if (cache == null) {
                return null;
            }
            endUnwatched();
        }
        return cache;
    }

    public void endUnwatched() {
        if (unwatched.decrementAndGet() == 0) {
            Hold hold = untilAllAreWatched;
            if (hold != null) {
                hold.release();
            }
        }
    }
}
