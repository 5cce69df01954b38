package sqlrelay.daemons.topology;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pool.Standing.Role;
import sqlrelay.daemons.topology.Memory.Kind;
import sqlrelay.daemons.topology.Report.Descent;
import sqlrelay.daemons.topology.Report.Upstream;

/**
 * Works out who may take writes, from what the servers say now and what they said before. It elects nobody: it only
 * recognises a promotion that has been made. Servers are known by their addresses.
 */
final class Roles {
    /**
     * A server's latest word.
     *
     * @param report null while it doesn't answer
     * @param askedNanos when the question was sent
     */
    record Sighting(String address, @Nullable Report report, long askedNanos) {}

    private final Map<String, Memory> memories;
    private final Map<String, Descent> descents = new HashMap<>();

    /** For each former replica that would take writes and has not been judged, since when. */
    private final Map<String, Long> claims = new HashMap<>();

    private final Set<String> writable = new HashSet<>();
    private Map<String, Sighting> sightings = Map.of();
    private boolean onlyReplicas;

    Roles(Map<String, Memory> remembered) {
        memories = new HashMap<>(remembered);
    }

    Map<String, Memory> memories() {
        return Map.copyOf(memories);
    }

    /** Takes one sighting for each configured server. */
    void review(List<Sighting> all, long now) {
        sightings = new HashMap<>();
        all.forEach(sighting -> sightings.put(sighting.address(), sighting));
        // A superseded server must not be cleared by taking it out of the file and putting it back.
        memories.entrySet()
                .removeIf(entry -> !sightings.containsKey(entry.getKey())
                        && entry.getValue().kind() != Kind.SUPERSEDED);
        descents.keySet().retainAll(sightings.keySet());
        List<Sighting> answering =
                all.stream().filter(sighting -> sighting.report() != null).toList();
        answering.forEach(this::identify);
        writable.clear();
        answering.stream().filter(this::offersWrites).forEach(sighting -> writable.add(sighting.address()));
        claims.keySet().retainAll(writable);
        for (Sighting sighting : answering) {
            if (writable.contains(sighting.address())) {
                onWritable(sighting.address(), requireNonNull(sighting.report()), now);
            } else {
                onFollowing(sighting.address(), requireNonNull(sighting.report()));
            }
        }
        for (String writer : writers()) {
            if (remembered(writer).term() > 0
                    && remembered(writer).term() < highestTermBeside(writer, remembered(writer))) {
                change(writer, Kind.SUPERSEDED);
            }
        }
        // A server that has never answered may be the primary, unless it only joins replicas that serve already.
        onlyReplicas = sightings.keySet().stream()
                .map(this::kindOf)
                .allMatch(kind -> kind == null ? onlyReplicas : kind != Kind.WRITER && kind != Kind.SUPERSEDED);
    }

    Role roleOf(String address) {
        Memory memory = memories.get(address);
        if (memory == null) {
            return Role.NONE;
        }
        return switch (memory.kind()) {
            case WRITER -> writers().size() == 1 ? Role.PRIMARY : Role.PEER;
            case SUPERSEDED -> Role.SUPERSEDED;
            case GUARDED_REPLICA, OPEN_REPLICA, READ_ONLY -> onlyReplicas ? Role.READ_ONLY : Role.REPLICA;
        };
    }

    /** Whether the server has just said that it takes writes of its own. */
    boolean isWritable(String address) {
        return writable.contains(address);
    }

    /** Whether what one server applies comes from the other's present history, perhaps by way of more replicas. */
    boolean follows(String replica, String primary) {
        Descent from = descents.getOrDefault(replica, Descent.UNKNOWN);
        Descent to = descents.getOrDefault(primary, Descent.UNKNOWN);
        if (!from.lineage().isEmpty()) {
            return from.lineage().equals(to.lineage()) && from.term() == to.term();
        }
        Descent step = from;
        for (int hops = 0; step != null && !step.source().isEmpty() && hops < descents.size(); hops++) {
            if (step.source().equals(to.node())) {
                return true;
            }
            step = node(step.source());
        }
        return false;
    }

    /** A server that has been set up afresh at a known address has no past. */
    private void identify(Sighting sighting) {
        Report report = requireNonNull(sighting.report());
        descents.put(sighting.address(), report.descent());
        Memory memory = memories.get(sighting.address());
        if (memory != null && !memory.mayShareLineageWith(seen(Kind.WRITER, sighting.address(), report))) {
            memories.remove(sighting.address());
        }
    }

    /** MySQL's replicas may be writable, and its primaries may have a source. */
    private boolean offersWrites(Sighting sighting) {
        String address = sighting.address();
        Report report = requireNonNull(sighting.report());
        if (report.readOnly() || report.upstream() == Upstream.NONE) {
            return !report.readOnly();
        }
        Kind kind = kindOf(address);
        boolean stopped = report.upstream() == Upstream.STOPPED;
        if (stopped && (kind == Kind.WRITER || kind == Kind.GUARDED_REPLICA || kind == Kind.SUPERSEDED)) {
            return true;
        }
        if (!stopped && node(report.descent().source()) != null) {
            return follows(address, address);
        }
        // It heads the servers that the relay knows, and is fed from outside them or not at all.
        return kind == Kind.WRITER || (kind == null && isOnlyHead(address));
    }

    private boolean isOnlyHead(String address) {
        return sightings.keySet().stream()
                .filter(other -> !other.equals(address))
                .allMatch(other -> {
                    Report report = reportOf(other);
                    return report != null && (report.readOnly() || follows(other, address));
                });
    }

    private void onFollowing(String address, Report report) {
        Kind kind = kindOf(address);
        boolean running = report.upstream() == Upstream.RUNNING;
        if (kind == Kind.WRITER && (!running || writers().size() == 1)) {
            return; // It keeps its claim until another is promoted.
        }
        if (report.upstream() == Upstream.NONE || (kind == Kind.SUPERSEDED && !running)) {
            memories.putIfAbsent(address, seen(Kind.READ_ONLY, address, report));
        } else {
            memories.put(address, seen(report.readOnly() ? Kind.GUARDED_REPLICA : Kind.OPEN_REPLICA, address, report));
        }
    }

    private void onWritable(String address, Report report, long now) {
        Memory before = memories.get(address);
        Memory asWriter = seen(Kind.WRITER, address, report);
        List<String> rivals = writers().stream()
                .filter(writer -> !writer.equals(address) && remembered(writer).mayShareLineageWith(asWriter))
                .toList();
        if (before == null) {
            admitNewcomer(address, report, rivals);
        } else if (before.kind() == Kind.WRITER) {
            memories.put(address, asWriter);
        } else if (before.kind() == Kind.SUPERSEDED) {
            if (asWriter.term() > Math.max(before.term(), highestTermBeside(address, asWriter))
                    || (asWriter.term() == 0 && isFollowedByAll(address, rivals))) {
                promote(address, asWriter, rivals);
            }
        } else if (report.descent().term() > 0) {
            if (rivals.stream().allMatch(rival -> remembered(rival).term() < asWriter.term())) {
                promote(address, asWriter, rivals);
            } else {
                memories.put(address, asWriter.as(Kind.SUPERSEDED));
            }
        } else if (before.kind() == Kind.GUARDED_REPLICA && report.upstream() != Upstream.STOPPED) {
            promote(address, asWriter, rivals);
        } else {
            judgeClaim(address, report, rivals, claims.computeIfAbsent(address, absent -> now));
        }
    }

    /** Its successor has been made its replica, while the relay wasn't looking. */
    private boolean isFollowedByAll(String address, List<String> rivals) {
        return !rivals.isEmpty()
                && rivals.stream().allMatch(rival -> {
                    Report report = reportOf(rival);
                    return report != null
                            && report.upstream() == Upstream.RUNNING
                            && !writable.contains(rival)
                            && follows(rival, address)
                            && !follows(address, rival);
                });
    }

    private void admitNewcomer(String address, Report report, List<String> rivals) {
        memories.put(address, seen(Kind.WRITER, address, report));
        if (report.upstream() == Upstream.RUNNING) {
            return;
        }
        for (String rival : rivals) {
            Descent other = descents.getOrDefault(rival, Descent.UNKNOWN);
            if (report.descent().isAfter(other)) {
                change(rival, Kind.SUPERSEDED);
            } else if (other.isAfter(report.descent())) {
                change(address, Kind.SUPERSEDED);
            }
        }
    }

    /** What may be a promotion, or a replica under repair, is a promotion only if the primary has stopped writing. */
    private void judgeClaim(String address, Report report, List<String> rivals, long sinceNanos) {
        List<String> active = rivals.stream().filter(writable::contains).toList();
        if (active.isEmpty()) {
            promote(address, seen(Kind.WRITER, address, report), rivals);
        } else if (active.stream()
                .anyMatch(rival -> requireNonNull(sightings.get(rival)).askedNanos() - sinceNanos > 0)) {
            claims.remove(address);
            if (kindOf(address) == Kind.READ_ONLY || report.upstream() == Upstream.RUNNING) {
                change(address, Kind.WRITER);
            } else {
                change(address, report.upstream() == Upstream.STOPPED ? Kind.OPEN_REPLICA : Kind.SUPERSEDED);
            }
        }
    }

    private void promote(String address, Memory asWriter, List<String> rivals) {
        claims.remove(address);
        rivals.forEach(rival -> change(rival, Kind.SUPERSEDED));
        memories.put(address, asWriter);
    }

    private long highestTermBeside(String address, Memory memory) {
        long highest = 0;
        for (String other : sightings.keySet()) {
            Memory known = memories.get(other);
            if (known != null && !other.equals(address) && known.lineage().equals(memory.lineage())) {
                highest = Math.max(highest, known.term());
            }
        }
        return highest;
    }

    private List<String> writers() {
        return sightings.keySet().stream()
                .filter(address -> kindOf(address) == Kind.WRITER)
                .toList();
    }

    private Memory seen(Kind kind, String address, Report report) {
        Memory before = memories.get(address);
        return report.descent().lineage().isEmpty() && before != null
                ? before.as(kind)
                : new Memory(kind, report.descent().lineage(), report.descent().term());
    }

    private void change(String address, Kind kind) {
        memories.put(address, remembered(address).as(kind));
    }

    private Memory remembered(String address) {
        return requireNonNull(memories.get(address));
    }

    private @Nullable Kind kindOf(String address) {
        Memory memory = memories.get(address);
        return memory == null ? null : memory.kind();
    }

    private @Nullable Report reportOf(String address) {
        return requireNonNull(sightings.get(address)).report();
    }

    private @Nullable Descent node(String id) {
        return descents.values().stream()
                .filter(descent -> !id.isEmpty() && descent.node().equals(id))
                .findAny()
                .orElse(null);
    }
}
