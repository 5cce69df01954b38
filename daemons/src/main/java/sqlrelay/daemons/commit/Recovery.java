package sqlrelay.daemons.commit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;

/**
 * Finishes the prepared transactions that a relay has left behind, and prunes the decisions that nobody needs any more.
 * Any number of relays may do so at once. Call {@link #sweep} about once a second, each after the last has ended.
 */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final int PRUNED_AT_ONCE = 5000;
    private static final Pattern DECISION = Pattern.compile("[\\w.]+");

    /** A participant, by its destination's id, and a way to query it in autocommit. */
    public record Site(String name, Queries queries) {}

    private record Branch(Site site, String text, BranchName name) {}

    private final CommitLog log;
    private final boolean firstDecides;
    private final AtomicLong finished = new AtomicLong();
    private final Set<String> reported = new HashSet<>();
    private Set<String> seenBefore = Set.of();
    private volatile int inDoubt;

    /** Decisions are looked up at each transaction's own lead. */
    public Recovery(CommitLog log) {
        this(log, false);
    }

    /** With {@code firstDecides}, the first site has every decision, as the lead or as the successor of all earlier ones. */
    public Recovery(CommitLog log, boolean firstDecides) {
        this.log = log;
        this.firstDecides = firstDecides;
    }

    /** The prepared parts that have outlasted a sweep and could not be finished. */
    public int inDoubt() {
        return inDoubt;
    }

    /** The parts that it has committed or rolled back. */
    public long finished() {
        return finished.get();
    }

    /**
     * Finishes what was already prepared at the last sweep, and prunes. The future never fails.
     *
     * @param sites all participants, be they up or down
     */
    public CompletableFuture<Void> sweep(List<Site> sites) {
        // Decisions are read first: whatever was prepared for one of them is then in the lists, or is finished.
        Map<Site, List<String>> decisions = new HashMap<>();
        List<Branch> prepared = new ArrayList<>();
        Set<Site> silent = new HashSet<>();
        return Steps.each(sites, site -> decisionsAt(site).thenAccept(ids -> decisions.put(site, ids)))
                .thenCompose(read -> Steps.each(
                        sites,
                        site -> preparedAt(site).thenApply(prepared::addAll).exceptionally(down -> silent.add(site))))
                .thenCompose(listed -> {
                    List<Branch> stale = prepared.stream()
                            .filter(branch -> seenBefore.contains(branch.text()))
                            .toList();
                    seenBefore = Set.copyOf(prepared.stream().map(Branch::text).toList());
                    reported.retainAll(seenBefore);
                    return finish(stale, sites).thenAccept(left -> inDoubt = left);
                })
                .thenCompose(done -> silent.isEmpty() ? prune(decisions, prepared) : Steps.done())
                .exceptionally(failure -> null);
    }

    /** Finishes all that is prepared on these sites now, and tells how much of it could not be. It fails if one is down. */
    public CompletableFuture<Integer> finishNow(List<Site> sites) {
        List<Branch> prepared = new ArrayList<>();
        return Steps.each(sites, site -> preparedAt(site).thenAccept(prepared::addAll))
                .thenCompose(listed -> finish(prepared, sites));
    }

    private CompletableFuture<Integer> finish(List<Branch> branches, List<Site> sites) {
        int[] left = {0};
        return Steps.each(
                        branches,
                        branch -> finish(branch, sites).exceptionally(failure -> {
                            left[0]++;
                            if (reported.add(branch.text())) {
                                LOG.warn(
                                        "transaction {} stays prepared on {} for now: {}",
                                        branch.text(),
                                        branch.site().name(),
                                        RelayError.from(failure).getMessage());
                            }
                            return null;
                        }))
                .thenApply(done -> left[0]);
    }

    private CompletableFuture<Void> finish(Branch branch, List<Site> sites) {
        Site lead = sites.stream()
                .filter(site -> firstDecides
                        || log.tag(site.name()).equals(branch.name().lead()))
                .findFirst()
                .orElse(null);
        if (lead == null) {
            return CompletableFuture.failedFuture(
                    new RelayError(ErrorKind.DATABASE_DOWN, "its lead does not answer, or is no longer configured"));
        }
        // A successor that still has its own part prepared is proof that no survivor has committed.
        CompletableFuture<Boolean> decision = lead.equals(branch.site()) && firstDecides
                ? CompletableFuture.completedFuture(false)
                : lead.queries()
                        .run(log.dialect().settle(log.table(), branch.name().decision()))
                        .thenApply(rows -> rows.get(0)[0].equals("1"));
        return decision.thenCompose(commit -> branch.site()
                .queries()
                .run(log.dialect().finish(branch.text(), commit))
                .thenAccept(rows -> {
                    finished.incrementAndGet();
                    LOG.info(
                            "{} transaction {}, which was left prepared on {}",
                            commit ? "committed" : "rolled back",
                            branch.text(),
                            branch.site().name());
                }));
    }

    private CompletableFuture<List<Branch>> preparedAt(Site site) {
        return site.queries()
                .run(log.dialect().listPrepared())
                .thenApply(rows -> rows.stream()
                        .map(row -> row[row.length - 1])
                        .flatMap(text -> BranchName.parse(text).map(name -> new Branch(site, text, name)).stream())
                        .filter(branch -> branch.name().scope().equals(log.scope())
                                && branch.name().site().equals(log.tag(site.name())))
                        .toList());
    }

    private CompletableFuture<List<String>> decisionsAt(Site site) {
        return site.queries()
                .run("SELECT id FROM %s WHERE id LIKE '%s%s.%%' LIMIT %d"
                        .formatted(log.table(), BranchName.PREFIX, log.scope(), PRUNED_AT_ONCE))
                .thenApply(rows -> rows.stream().map(row -> row[0]).toList())
                .exceptionally(down -> List.of());
    }

    private CompletableFuture<Void> prune(Map<Site, List<String>> decisions, List<Branch> prepared) {
        Set<String> needed = Set.copyOf(
                prepared.stream().map(branch -> branch.name().decision()).toList());
        return Steps.each(decisions.keySet(), site -> {
            String ids = decisions.getOrDefault(site, List.of()).stream()
                    .filter(id -> !needed.contains(id) && DECISION.matcher(id).matches())
                    .map(id -> "'" + id + "'")
                    .collect(joining(","));
            return ids.isEmpty()
                    ? Steps.done()
                    : site.queries().run(log.dialect().prune(log.table(), ids));
        });
    }
}
