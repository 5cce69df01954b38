package sqlrelay.daemons.cache;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps tables out of the cache while they may change: nothing that depends on them is served or stored, and what was
 * stored or begun before the release never counts again.
 *
 * <p>A writer takes it before its statement is sent and releases it when its transaction is over. So it doesn't matter
 * when exactly the server commits, or who learns of that first.
 */
public final class Hold {
    private final ResultCache cache;
    private final TableClock clock;
    private final Set<Integer> slots = new HashSet<>();

    Hold(ResultCache cache, TableClock clock) {
        this.cache = cache;
        this.clock = clock;
    }

    public Hold add(Collection<String> tables) {
        for (String table : tables) {
            addSlot(TableClock.slotOf(table));
        }
        return this;
    }

    public Hold addEverything() {
        addSlot(TableClock.EVERYTHING);
        return this;
    }

    /** It can then be used again. */
    public synchronized void release() {
        if (!slots.isEmpty()) {
            slots.forEach(clock::endChange);
            slots.clear();
            cache.countInvalidation();
        }
    }

    synchronized void addSlot(int slot) {
        if (slots.add(slot)) {
            clock.beginChange(slot);
        }
    }

    synchronized Set<Integer> slots() {
        return Set.copyOf(slots);
    }
}
