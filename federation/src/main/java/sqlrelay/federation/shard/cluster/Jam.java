package sqlrelay.federation.shard.cluster;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import sqlrelay.daemons.pool.Occupancy;

/**
 * Finds the clients that wait for a connection in vain. Any holder could give one back, so that is a deadlock only if every
 * holder waits in vain too, itself or behind the locks of one that does.
 */
final class Jam {
    /** For each client or unknown process, those whose locks it waits for; and the reverse. */
    private final Map<Object, Set<Object>> lockWaits = new HashMap<>();

    private final Map<Object, Set<Object>> behind = new HashMap<>();

    /** For each client that waits for a full pool, who has its connections. */
    private final Map<Object, Set<Object>> poolWaits = new HashMap<>();

    /**
     * Takes what held of one shard both before and after its server answered.
     *
     * @param rows its answer to {@link WaitGraph#QUERY}
     */
    void add(Occupancy before, List<String[]> rows, Occupancy after) {
        Map<String, Object> owners = new HashMap<>();
        after.holders().stream()
                .filter(before.holders()::contains)
                .forEach(holder -> owners.put(Long.toString(holder.process()), holder.party()));
        Function<String, Object> party = process -> owners.computeIfAbsent(process, unknown -> new Object());
        WaitGraph.blockers(rows).forEach((process, blockers) -> {
            Object waiter = party.apply(process);
            blockers.stream().map(party).forEach(blocker -> {
                lockWaits.computeIfAbsent(waiter, any -> new HashSet<>()).add(blocker);
                behind.computeIfAbsent(blocker, any -> new HashSet<>()).add(waiter);
            });
        });
        if (after.holders().equals(before.holders())) {
            Set<Object> holders =
                    after.holders().stream().map(Occupancy.Holder::party).collect(Collectors.toSet());
            after.starved().stream()
                    .filter(before.starved()::contains)
                    .forEach(client -> poolWaits.put(client, holders));
        }
    }

    /**
     * Those that wait in vain for a connection or a seat, and are themselves a cause of that.
     *
     * @param seated the clients that have a seat
     * @param wishing those that wait for one
     * @param denied gives those that would get none even if all but the given clients left
     */
    Set<Object> causes(Set<Object> seated, Set<Object> wishing, UnaryOperator<Set<Object>> denied) {
        Set<Object> starved = new HashSet<>(poolWaits.keySet());
        starved.addAll(wishing);
        Set<Object> stuck;
        Set<Object> hopeless;
        do {
            stuck = withThoseBehind(starved);
            hopeless = new HashSet<>(denied.apply(stuck));
            for (Map.Entry<Object, Set<Object>> wait : poolWaits.entrySet()) {
                if (stuck.containsAll(wait.getValue())) {
                    hopeless.add(wait.getKey());
                }
            }
        } while (starved.retainAll(hopeless));

        Map<Object, Set<Object>> waits = new HashMap<>();
        for (Object client : stuck) {
            Set<Object> awaited = new HashSet<>(lockWaits.getOrDefault(client, Set.of()));
            if (starved.contains(client)) {
                awaited.addAll(poolWaits.getOrDefault(client, seated));
            }
            awaited.retainAll(stuck);
            awaited.remove(client);
            waits.put(client, awaited);
        }
        Set<Object> awaited = waits.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        starved.removeIf(client -> !awaited.contains(client)
                || !WaitGraph.reach(Set.of(client), waits).contains(client));
        return starved;
    }

    private Set<Object> withThoseBehind(Set<Object> starved) {
        Set<Object> stuck = WaitGraph.reach(starved, behind);
        stuck.addAll(starved);
        return stuck;
    }
}
