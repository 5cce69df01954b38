package sqlrelay.federation.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * The different values of one type that a query has met, each with its place in their order. They spill, so there may be
 * any number. An entry is known by its address, which is never 0.
 */
final class Ranks implements AutoCloseable {
    static final int UNRANKED = 0;

    // An entry's fields.
    private static final int LINK = 0;
    private static final int RANK = 8;
    private static final int LENGTH = 12;
    private static final int BYTES = 16;

    private static final long FIRST = Long.BYTES;
    private static final int FIRST_SLOTS = 1024;
    /** A slot has an address in these bits, and part of the value's hash in the others. */
    private static final long ADDRESS = (1L << 44) - 1;

    private final SpillFolder folder;
    private final Pages entries;
    private long end = FIRST;
    private long count;
    private Pages slots;
    private long slotCount;

    Ranks(SpillFolder folder) {
        this.folder = folder;
        this.entries = new Pages(folder);
        this.slots = new Pages(folder);
    }

    /** A value that is new is added, without a rank. */
    int rankOf(String value) {
        if (count * 2 >= slotCount) {
            rehash();
        }
        byte[] bytes = value.getBytes(UTF_8);
        long hash = hash(bytes);
        long at = firstSlot(hash);
        for (long slot = slots.getLong(at); slot != 0; slot = slots.getLong(at)) {
            if ((slot & ~ADDRESS) == (hash & ~ADDRESS) && Arrays.equals(bytes(slot & ADDRESS), bytes)) {
                return entries.getInt((slot & ADDRESS) + RANK);
            }
            at = nextSlot(at);
        }
        entries.growTo(end + BYTES + bytes.length);
        entries.putInt(end + LENGTH, bytes.length);
        entries.put(end + BYTES, bytes);
        slots.putLong(at, (hash & ~ADDRESS) | end);
        end = after(end);
        count++;
        return UNRANKED;
    }

    void forEach(LongConsumer action) {
        for (long entry = FIRST; entry < end; entry = after(entry)) {
            action.accept(entry);
        }
    }

    String value(long entry) {
        return new String(bytes(entry), UTF_8);
    }

    int length(long entry) {
        return entries.getInt(entry + LENGTH);
    }

    void setRank(long entry, int rank) {
        entries.putInt(entry + RANK, rank);
    }

    /** Whoever sorts the entries may chain them by this. */
    long link(long entry) {
        return entries.getLong(entry + LINK);
    }

    void setLink(long entry, long next) {
        entries.putLong(entry + LINK, next);
    }

    @Override
    public void close() {
        slots.close();
        entries.close();
    }

    private void rehash() {
        slots.close();
        slots = new Pages(folder);
        long wanted = Math.max(FIRST_SLOTS, slotCount * 2);
        slots.growTo(wanted * Long.BYTES);
        slotCount = wanted;
        forEach(entry -> {
            long hash = hash(bytes(entry));
            long at = firstSlot(hash);
            while (slots.getLong(at) != 0) {
                at = nextSlot(at);
            }
            slots.putLong(at, (hash & ~ADDRESS) | entry);
        });
    }

    private long firstSlot(long hash) {
        return (hash & (slotCount - 1)) * Long.BYTES;
    }

    private long nextSlot(long at) {
        return (at + Long.BYTES) & (slotCount * Long.BYTES - 1);
    }

    private long after(long entry) {
        return (entry + BYTES + length(entry) + Long.BYTES - 1) & -Long.BYTES;
    }

    private byte[] bytes(long entry) {
        return entries.get(entry + BYTES, length(entry));
    }

    private static long hash(byte[] bytes) {
        return Hashing.farmHashFingerprint64().hashBytes(bytes).asLong();
    }
}
