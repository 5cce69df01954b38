package sqlrelay.federation.run;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * Ranks any number of values by a judge that takes only so many at a time. It is a sample sort: each lot is judged together
 * with the same few pivots, which splits the values into parts that are then ranked one after another. So the server only
 * reads, and may be a standby, or in a transaction that is to be prepared.
 */
final class Ranking {
    /** The size of a request, not counting pivots. */
    record Lot(int values, int bytes) {
        /** A server sorts this much within its default work_mem. */
        static final Lot USUAL = new Lot(16_000, 1 << 20);
    }

    /** So many parts for each lot's worth of values, as they come out uneven. */
    private static final int PARTS_FOR_A_LOT = 4;
    /** Pivots add at most about one in so many to a request. */
    private static final int PIVOT_SHARE = 4;

    private final Ranks ranks;
    private final Lot lot;
    private final Function<List<String>, int[]> judge;
    private int last = Ranks.UNRANKED;

    private Ranking(Ranks ranks, Lot lot, Function<List<String>, int[]> judge) {
        this.ranks = ranks;
        this.lot = lot;
        this.judge = judge;
    }

    /** The judge gives the dense ranks, from 1, of the values that it is shown. */
    static void rankAll(Ranks ranks, Lot lot, Function<List<String>, int[]> judge) {
        Ranking ranking = new Ranking(ranks, lot, judge);
        Chain all = ranking.new Chain();
        ranks.forEach(all::add);
        ranking.rank(all);
    }

    private void rank(Chain chain) {
        if (chain.count > 1 && (chain.count > lot.values() || chain.bytes > lot.bytes())) {
            Chain[] parts = split(chain, pivots(chain));
            for (int at = 0; at < parts.length; at++) {
                if (at % 2 == 0) {
                    rank(parts[at]);
                } else {
                    rankAlike(parts[at]);
                }
            }
        } else if (chain.count == 1) {
            rankAlike(chain);
        } else if (chain.count > 0) {
            List<Long> entries = chain.takeLot();
            int[] places = judged(entries);
            for (int at = 0; at < places.length; at++) {
                ranks.setRank(entries.get(at), Math.addExact(last, places[at]));
            }
            last += Arrays.stream(places).max().orElseThrow();
        }
    }

    private void rankAlike(Chain chain) {
        if (chain.count > 0) {
            last = Math.incrementExact(last);
            chain.forEach(entry -> ranks.setRank(entry, last));
        }
    }

    /** At least one, and evenly spaced. */
    private List<Long> pivots(Chain chain) {
        double lots = Math.max((double) chain.count / lot.values(), (double) chain.bytes / lot.bytes());
        long wanted = (long) Math.max(1, Math.min(lots * PARTS_FOR_A_LOT, chain.count / lots / PIVOT_SHARE));
        long step = Math.max(1, chain.count / (wanted + 1));
        List<Long> pivots = new ArrayList<>();
        long bytes = 0;
        long entry = chain.head;
        for (long passed = 0; entry != 0 && pivots.size() < wanted && bytes <= lot.bytes(); passed++) {
            if (passed > 0 && passed % step == 0) {
                pivots.add(entry);
                bytes += ranks.length(entry);
            }
            entry = ranks.link(entry);
        }
        return pivots;
    }

    /** The parts in order. Each odd one equals a pivot, so every other is smaller than the whole. */
    private Chain[] split(Chain chain, List<Long> pivots) {
        Chain[] parts = new Chain[2 * pivots.size() + 1];
        Arrays.setAll(parts, any -> new Chain());
        while (chain.count > 0) {
            List<Long> entries = new ArrayList<>(pivots);
            entries.addAll(chain.takeLot());
            int[] places = judged(entries);
            int[] bounds =
                    Arrays.stream(places, 0, pivots.size()).sorted().distinct().toArray();
            for (int at = pivots.size(); at < places.length; at++) {
                int found = Arrays.binarySearch(bounds, places[at]);
                parts[found >= 0 ? 2 * found + 1 : 2 * (-found - 1)].add(entries.get(at));
            }
        }
        return parts;
    }

    private int[] judged(List<Long> entries) {
        return judge.apply(entries.stream().map(ranks::value).toList());
    }

    /** Entries that are linked where they are stored, and so take no room on the heap. */
    private final class Chain {
        long head;
        long count;
        long bytes;

        void add(long entry) {
            ranks.setLink(entry, head);
            head = entry;
            count++;
            bytes += ranks.length(entry);
        }

        List<Long> takeLot() {
            List<Long> taken = new ArrayList<>();
            for (long before = bytes; count > 0 && taken.size() < lot.values() && before - bytes <= lot.bytes(); ) {
                taken.add(head);
                count--;
                bytes -= ranks.length(head);
                head = ranks.link(head);
            }
            return taken;
        }

        void forEach(LongConsumer action) {
            for (long entry = head; entry != 0; entry = ranks.link(entry)) {
                action.accept(entry);
            }
        }
    }
}
