package sqlrelay.federation.shard.cluster;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Who waits for whom on the shards.
 *
 * @param <T> a transaction
 */
final class WaitGraph<T> {
    /** Each process that waits, with those that it waits for directly. With a queue for one row, more would burden the server. */
    static final String QUERY = """
            SELECT pid, pg_catalog.array_to_string(pg_catalog.pg_blocking_pids(pid), ' ')
            FROM pg_catalog.pg_locks WHERE NOT granted""";

    private final class Shard {
        private final Map<String, T> owners;
        private final Map<String, List<String>> blockers;
        private final Set<T> awaited = new HashSet<>();

        Shard(Map<String, T> owners, List<String[]> rows) {
            this.owners = owners;
            blockers = blockers(rows);
            blockers.values().forEach(processes -> ownersOf(processes).forEach(awaited::add));
        }

        Stream<T> ownersOf(Collection<String> processes) {
            return processes.stream().map(owners::get).filter(Objects::nonNull);
        }
    }

    private final List<Shard> shards = new ArrayList<>();

    /**
     * @param owners the transactions, by the ids of their processes on one shard
     * @param rows that shard's answer to {@link #QUERY}
     */
    synchronized void add(Map<String, T> owners, List<String[]> rows) {
        shards.add(new Shard(owners, rows));
    }

    /** Those that close a circle through several shards with older ones that are spared. */
    synchronized List<T> victims(List<T> oldestFirst) {
        Map<T, Set<T>> crossing = crossingWaits();
        Map<T, Set<T>> spared = new HashMap<>();
        List<T> victims = new ArrayList<>();
        for (T each : oldestFirst) {
            spared.put(each, crossing.getOrDefault(each, Set.of()));
            if (reach(Set.of(each), spared).contains(each)) {
                spared.remove(each);
                victims.add(each);
            }
        }
        return victims;
    }

    /** All that each waits for on a shard, directly or not, if it is itself awaited on another. The rest only pass a wait on. */
    private Map<T, Set<T>> crossingWaits() {
        Map<T, Set<T>> waits = new HashMap<>();
        for (Shard shard : shards) {
            shard.owners.forEach((process, owner) -> {
                if (shards.stream().anyMatch(other -> !other.equals(shard) && other.awaited.contains(owner))) {
                    Set<String> reached = reach(Set.of(process), shard.blockers);
                    // A circle within one shard is its server's, which may undo it by reordering a queue.
                    if (!reached.contains(process)) {
                        shard.ownersOf(reached).forEach(waits.computeIfAbsent(owner, any -> new HashSet<>())::add);
                    }
                }
            });
        }
        return waits;
    }

    /** Reads an answer to {@link #QUERY}. */
    static Map<String, List<String>> blockers(List<String[]> rows) {
        Map<String, List<String>> blockers = new HashMap<>();
        rows.forEach(row -> blockers.put(row[0], List.of(row[1].split(" ", -1))));
        return blockers;
    }

    static <N> Set<N> reach(Set<N> starts, Map<N, ? extends Collection<N>> edges) {
        Set<N> reached = new HashSet<>();
        for (Deque<N> next = new ArrayDeque<>(starts); !next.isEmpty(); ) {
            Collection<N> ends = edges.get(next.pop());
            if (ends != null) {
                ends.stream().filter(reached::add).forEach(next::add);
            }
        }
        return reached;
    }
}
