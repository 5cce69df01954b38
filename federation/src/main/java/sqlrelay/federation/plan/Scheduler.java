package sqlrelay.federation.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.algebra.Rex;
import sqlrelay.federation.algebra.Types;
import sqlrelay.federation.plan.KeyFlows.Flow;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.EngineTarget;
import sqlrelay.federation.write.SqlWriter;

/** Puts a plan's remote queries in order, small ones first, and has each large one wait for the keys of small ones. */
final class Scheduler {
    private static final int MOST_KEYS = 10_000;
    /** Oracle's limit on a list. */
    private static final int MOST_STANDARD_KEYS = 1000;
    /** So few keys cost the other side nothing, even if they match all its rows. */
    private static final int FEW_KEYS = 100;

    private static final int LEAST_GAIN = 2;

    private final RelNode plan;
    private final Supplier<Locality> locality;
    private final KeyFlows found;
    private final Map<Remote, Estimate> estimates = new HashMap<>();
    private final Map<Remote, Integer> numbers = new HashMap<>();
    private final List<Plan.Fetch> fetches = new ArrayList<>();
    private int links;

    Scheduler(RelNode plan, Supplier<Locality> locality) {
        this.plan = plan;
        this.locality = locality;
        this.found = new KeyFlows(plan);
    }

    Plan plan(boolean isStored) {
        List<Remote> waiting =
                new ArrayList<>(found.remotes().stream().distinct().toList());
        waiting.forEach(remote -> estimates.put(remote, Estimate.of(remote.query())));
        while (!waiting.isEmpty()) {
            Remote next = Collections.min(
                    waiting,
                    Comparator.comparingDouble(remote -> estimate(remote).rows()));
            waiting.remove(next);
            add(next);
            for (Flow flow : found.flows()) {
                if (flow.from().remote().equals(next)
                        && waiting.contains(flow.to().remote())) {
                    Estimate before = estimate(flow.to().remote());
                    double share = estimate(next).share();
                    estimates.put(flow.to().remote(), new Estimate(before.rows() * share, before.share() * share));
                }
            }
        }
        EngineTarget engine = new EngineTarget(locality, this::number);
        String sql = plan instanceof Remote && !isStored ? "" : engine.write(plan);
        return new Plan(List.copyOf(fetches), sql, List.copyOf(engine.callouts()), Types.of(plan));
    }

    private void add(Remote remote) {
        RelNode query = remote.query();
        List<Plan.Link> taken = new ArrayList<>();
        // A subquery that the plan has in two places must serve both.
        boolean isShared = Collections.frequency(found.remotes(), remote) > 1;
        for (Flow flow : found.flows()) {
            Optional<Estimate.Origin> column = Estimate.origin(
                    remote.query(),
                    flow.to().remote().equals(remote) ? flow.to().column() : -1);
            if (isShared
                    || column.isEmpty()
                    || !numbers.containsKey(flow.from().remote())
                    || !isSmall(flow.from().remote(), column.get())) {
                continue;
            }
            RelNode filtered = Rules.pushFilters(Rel.filter(
                    query,
                    List.of(Rex.call(
                            new Meaning.KeyFilter(links),
                            Type.BOOL,
                            Rex.column(query, flow.to().column())))));
            if (SqlWriter.write(filtered, remote.site(), locality).isPresent()) {
                query = filtered;
                taken.add(new Plan.Link(
                        links++,
                        number(flow.from().remote()),
                        flow.from().column(),
                        flow.from().type(),
                        mostKeys(flow, column.get())));
            }
        }
        Location location = Location.of(remote.query());
        List<Plan.Pin> pins = location.pins().stream()
                .map(pin -> new Plan.Pin(requireNonNull(Rex.meaning(pin)), Rex.type(pin)))
                .toList();
        String sql = SqlWriter.write(query, remote.site(), locality).orElseThrow();
        Plan.Fetch fetch = new Plan.Fetch(remote.site(), sql, Types.of(remote), location.partitioning(), pins, taken);
        if (!fetches.contains(fetch) || Rel.contains(query, part -> Rex.is(part, Operation.Trait.VOLATILE))) {
            fetches.add(fetch);
        }
        numbers.put(remote, fetches.lastIndexOf(fetch));
    }

    private boolean isSmall(Remote source, Estimate.Origin target) {
        double rows = estimate(source).rows();
        return rows * LEAST_GAIN <= target.scan().size() && rows <= 10 * MOST_KEYS;
    }

    /** Most of a table's keys would match most of the rows that refer to it, and only tempt the server to use an index. */
    private static int mostKeys(Flow flow, Estimate.Origin target) {
        int most = flow.to().remote().site().dialect() == Dialect.STANDARD ? MOST_STANDARD_KEYS : MOST_KEYS;
        double useful = Estimate.origin(
                        flow.from().remote().query(), flow.from().column())
                .filter(source -> !target.isUnique())
                .map(source -> source.scan().size() / 3)
                .orElse((double) most);
        return (int) Math.max(FEW_KEYS, Math.min(most, useful));
    }

    private Estimate estimate(Remote remote) {
        return requireNonNull(estimates.get(remote));
    }

    private int number(Remote remote) {
        return requireNonNull(numbers.get(remote));
    }
}
