package sqlrelay.federation.shard.cluster;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps transactions from deadlocking over the shards' pools. They come to shards in any order, so two full pools could
 * each be held by those that wait for the other. A seat is therefore given only if some transaction then has one on every
 * full shard: that one can always finish. Any thread may call it, and futures complete on any thread.
 */
final class Seats {
    private record Wish(Object owner, int shard, CompletableFuture<Void> granted) {}

    private final IntUnaryOperator capacity;
    private final int[] taken;
    private final Map<Object, BitSet> held = new HashMap<>();
    private final List<Wish> wishes = new ArrayList<>();

    Seats(int shards, IntUnaryOperator capacity) {
        this.capacity = capacity;
        taken = new int[shards];
    }

    synchronized CompletableFuture<Void> take(Object owner, int shard) {
        Wish wish = new Wish(owner, shard, new CompletableFuture<>());
        if (tryToSeat(wish)) {
            wish.granted.complete(null);
        } else {
            // Those that already hold seats go first, so as to give them back.
            int place = held.containsKey(owner)
                    ? (int) wishes.stream()
                            .filter(other -> held.containsKey(other.owner))
                            .count()
                    : wishes.size();
            wishes.add(place, wish);
        }
        return wish.granted;
    }

    synchronized boolean isFull(int shard) {
        return taken[shard] >= capacity.applyAsInt(shard);
    }

    /** Gives back the owner's seats, and forgets what it waits for. */
    void leave(Object owner) {
        List<Wish> seated = new ArrayList<>();
        synchronized (this) {
            BitSet seats = held.remove(owner);
            if (seats != null) {
                seats.stream().forEach(shard -> taken[shard]--);
            }
            wishes.removeIf(wish -> wish.owner.equals(owner));
            seatWaiters(seated);
        }
        seated.forEach(wish -> wish.granted.complete(null));
    }

    synchronized Set<Object> seated() {
        return Set.copyOf(held.keySet());
    }

    synchronized Set<Object> wishing() {
        return pending().map(Wish::owner).collect(Collectors.toSet());
    }

    /** Those who would still wait if all but these owners left. */
    synchronized Set<Object> deniedAmong(Set<Object> staying) {
        Seats rest = new Seats(taken.length, capacity);
        held.forEach((owner, seats) -> {
            if (staying.contains(owner)) {
                rest.held.put(owner, (BitSet) seats.clone());
                seats.stream().forEach(shard -> rest.taken[shard]++);
            }
        });
        return pending().filter(wish -> !rest.maySeat(wish)).map(Wish::owner).collect(Collectors.toSet());
    }

    /** Lets the first of these owners have a seat although that is not safe, or none is free. Returns false if none waits. */
    boolean waive(Set<Object> owners) {
        List<Wish> seated = new ArrayList<>();
        synchronized (this) {
            pending().filter(wish -> owners.contains(wish.owner)).findFirst().ifPresent(wish -> {
                seat(wish);
                seatWaiters(seated);
            });
        }
        seated.forEach(wish -> wish.granted.complete(null));
        return !seated.isEmpty();
    }

    private void seatWaiters(List<Wish> seated) {
        wishes.removeIf(wish -> wish.granted.isDone() || (tryToSeat(wish) && seated.add(wish)));
    }

    private Stream<Wish> pending() {
        return wishes.stream().filter(wish -> !wish.granted.isDone());
    }

    private boolean tryToSeat(Wish wish) {
        boolean isAllowed = maySeat(wish);
        if (isAllowed) {
            seat(wish);
        }
        return isAllowed;
    }

    private void seat(Wish wish) {
        BitSet own = held.computeIfAbsent(wish.owner, any -> new BitSet());
        taken[wish.shard] += own.get(wish.shard) ? 0 : 1;
        own.set(wish.shard);
    }

    private boolean maySeat(Wish wish) {
        BitSet own = held.getOrDefault(wish.owner, new BitSet());
        if (own.get(wish.shard) || isFull(wish.shard)) {
            return own.get(wish.shard);
        }
        own.set(wish.shard);
        taken[wish.shard]++;
        boolean isSafe =
                !isFull(wish.shard) || hasAllFull(own) || held.values().stream().anyMatch(this::hasAllFull);
        own.clear(wish.shard);
        taken[wish.shard]--;
        return isSafe;
    }

    private boolean hasAllFull(BitSet seats) {
        for (int shard = 0; shard < taken.length; shard++) {
            if (isFull(shard) && !seats.get(shard)) {
                return false;
            }
        }
        return true;
    }
}
