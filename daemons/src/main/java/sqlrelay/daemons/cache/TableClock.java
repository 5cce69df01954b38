package sqlrelay.daemons.cache;

import java.util.Collection;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * When each table last changed, on a clock that ticks with every change. An answer is good for as long as none of its
 * tables has changed since its query began, so invalidating touches no answer and costs the same however many there are.
 *
 * <p>Names share a fixed number of slots. That bounds the memory, and a collision only invalidates too much.
 */
final class TableClock {
    /** The slot on which every answer depends. */
    static final int EVERYTHING = 0;

    private static final int SLOT_BITS = 16;
    private static final int SLOTS = 1 + (1 << SLOT_BITS);
    private static final long CHANGING = Long.MAX_VALUE;

    private final AtomicLongArray changedAt = new AtomicLongArray(SLOTS);
    private final int[] writers = new int[SLOTS];
    private volatile long now;

    static int slotOf(String table) {
        return 1 + ((table.hashCode() * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS));
    }

    /** What an answer from these tables depends on. */
    static int[] slotsOf(Collection<String> tables) {
        int[] slots = new int[1 + tables.size()];
        int at = 0;
        slots[at++] = EVERYTHING;
        for (String table : tables) {
            slots[at++] = slotOf(table);
        }
        return slots;
    }

    long now() {
        return now;
    }

    boolean unchangedSince(long time, int[] slots) {
        for (int slot : slots) {
            if (changedAt.get(slot) > time) {
                return false;
            }
        }
        return true;
    }

    synchronized void beginChange(int slot) {
        writers[slot]++;
        changedAt.set(slot, CHANGING);
    }

    synchronized void endChange(int slot) {
        if (--writers[slot] == 0) {
            long next = now + 1;
            changedAt.set(slot, next);
            now = next;
        }
    }
}
