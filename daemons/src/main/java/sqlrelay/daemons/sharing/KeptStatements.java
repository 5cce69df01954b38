package sqlrelay.daemons.sharing;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The prepared statements that the relay keeps on one connection.
 *
 * @param <H> what the server knows one by
 */
public class KeptStatements<H> {
    /**
     * The key of a plan that stands in for planning each time. It is made anew every second, because the server keeps a
     * scan that suited a small table until that table is next analysed, however it has grown.
     */
    public interface Perishable {}

    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** One statement on the server, or on its way there. */
    public static final class Entry<H> {
        private final H handle;
        private final long madeNanos = System.nanoTime();
        private @Nullable Object key;
        private boolean retired;
        private boolean rejected;

        /** It must later be either kept or retired. */
        public Entry(H handle) {
            this.handle = handle;
        }

        public H handle() {
            return handle;
        }

        /** Whether it is no longer to be used for new work. */
        public boolean isRetired() {
            return retired;
        }

        /** Whether it turned out not to exist or not to be what was wanted, so that its answers don't count. */
        public boolean isRejected() {
            return rejected;
        }
    }

    private final Map<Object, Entry<H>> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final List<H> toClose = new ArrayList<>();
    private final int capacity;
    private long epoch;

    public KeptStatements(int capacity) {
        this.capacity = capacity;
    }

    public @Nullable Entry<H> find(Object key) {
        Entry<H> entry = entries.get(key);
        if (entry != null && key instanceof Perishable && System.nanoTime() - entry.madeNanos > FRESH_NANOS) {
            retire(entry);
            return null;
        }
        return entry;
    }

    /** Makes the entry the one to use for this key. */
    public Entry<H> keep(Object key, Entry<H> entry) {
        entry.key = key;
        Entry<H> replaced = entries.put(key, entry);
        if (replaced != null) {
            retire(replaced);
        }
        if (entries.size() > capacity) {
            Iterator<Entry<H>> leastRecentlyUsed = entries.values().iterator();
            retire(leastRecentlyUsed.next());
        }
        return entry;
    }

    public void retire(Entry<H> entry) {
        if (!entry.retired) {
            entry.retired = true;
            if (entry.key != null) {
                entries.remove(entry.key, entry);
            }
            closeLater(entry.handle);
        }
    }

    public void reject(Entry<H> entry) {
        entry.rejected = true;
        retire(entry);
    }

    public void closeLater(H handle) {
        toClose.add(handle);
    }

    public void retireAll() {
        List.copyOf(entries.values()).forEach(this::retire);
    }

    /** The server has dropped every named statement. */
    public void forgetAll() {
        retireAll();
        toClose.clear();
    }

    /** Drops what was prepared before the catalog last changed: a new table can shadow another without the server noticing. */
    public void enterEpoch(long current) {
        if (epoch != current) {
            epoch = current;
            retireAll();
        }
    }

    public List<H> takeToClose() {
        if (toClose.isEmpty()) {
            return List.of();
        }
        List<H> handles = List.copyOf(toClose);
        toClose.clear();
        return handles;
    }
}
