package sqlrelay.federation.shard.cluster;

import com.google.common.base.Suppliers;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Likeness;
import sqlrelay.daemons.commit.Recovery;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation;

/**
 * Does the shards' upkeep, on a thread of its own: it admits a shard once that matches the map and has no commit left half
 * done, and notices DDL that came another way.
 */
final class Keeper {
    private static final Logger LOG = LoggerFactory.getLogger(Keeper.class);
    private static final int SETTLING_ATTEMPTS = 3;

    private final Cluster cluster;
    private final Recovery recovery;
    private final List<SessionQueries> sessions;
    private final List<Recovery.Site> sites = new ArrayList<>();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(Cluster.threads("shard-keeper"));

    /** For each shard, 0 if it is admitted; otherwise a number that each new doubt changes. */
    private final AtomicIntegerArray doubts;

    private final @Nullable Edition[] lastEditions = new Edition[2];
    /** Why each shard that does not serve does not, as of the last look. */
    private volatile Map<Integer, String> problems = Map.of();

    Keeper(Cluster cluster, EventLoop loop) {
        this.cluster = cluster;
        recovery = new Recovery(cluster.log());
        sessions = cluster.destinations().stream()
                .map(destination -> new SessionQueries(destination::openSession, loop))
                .toList();
        doubts = new AtomicIntegerArray(sessions.size());
        for (int shard : cluster.all()) {
            sites.add(new Recovery.Site(cluster.name(shard), sessions.get(shard)));
            doubt(shard);
        }
    }

    /** Fails if a shard that answers does not match the map. One that is down is checked when it is back. */
    CompletableFuture<Void> start() {
        return CompletableFuture.runAsync(
                () -> {
                    Supplier<List<String[]>> wanted = Suppliers.memoize(() -> settings(0));
                    // Nothing is recorded until all have passed, so a refused map leaves no trace.
                    List<Integer> checked = cluster.all().stream()
                            .filter(shard -> unlessDown(shard, () -> check(shard, wanted)))
                            .toList();
                    checked.forEach(shard -> unlessDown(shard, () -> admit(shard, doubts.get(shard))));
                    cluster.edition().ifPresent(edition -> warnOfFaults(edition.catalog()));
                    thread.scheduleWithFixedDelay(this::tend, 1, 1, TimeUnit.SECONDS);
                },
                thread);
    }

    boolean isAdmitted(int shard) {
        return doubts.get(shard) == 0;
    }

    /** As of the last look. */
    boolean answers(int shard) {
        return isAdmitted(shard) && !problems.containsKey(shard);
    }

    /** Keeps clients off the shard until it has been checked again. */
    void doubt(int shard) {
        doubts.incrementAndGet(shard);
    }

    /** Completes, on any thread, once the shard is admitted; or fails with the reason why it can't be now. */
    CompletableFuture<Void> admitted(int shard) {
        return isAdmitted(shard)
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(() -> review(shard), thread);
    }

    String problem() {
        return String.join("; ", problems.values());
    }

    /** The prepared parts that it has finished. */
    long finished() {
        return recovery.finished();
    }

    void close() {
        thread.shutdownNow();
        sessions.forEach(SessionQueries::close);
    }

    private void tend() {
        quietly(this::refresh);
        Map<Integer, String> found = new TreeMap<>();
        for (int shard : cluster.all()) {
            try {
                query(shard, "SELECT 1");
                review(shard);
            } catch (RelayError error) {
                found.put(shard, cluster.name(shard) + ": " + error.getMessage());
                if (!problems.containsKey(shard) && error.kind() == ErrorKind.CONFIGURATION) {
                    LOG.error("{}", error.fullText());
                }
            }
        }
        problems = found;
        Edition edition = cluster.edition().orElse(null);
        // Twice for each edition, since the first look may come before its DDL has reached every shard.
        if (edition != null && !(edition.equals(lastEditions[0]) && edition.equals(lastEditions[1]))) {
            List<Integer> answering =
                    cluster.all().stream().filter(this::answers).toList();
            boolean isLearnt = quietly(() -> edition.learnObjectIds(answering, this::onPrimary)) && problems.isEmpty();
            lastEditions[1] = lastEditions[0];
            lastEditions[0] = isLearnt ? edition : null;
        }
    }

    private Edition refresh() {
        return cluster.refresh(sql -> query(0, sql));
    }

    private void review(int shard) {
        int doubt = doubts.get(shard);
        if (doubt != 0) {
            if (shard > 0 && cluster.edition().isEmpty()) {
                review(0);
            }
            check(shard, () -> settings(0));
            admit(shard, doubt);
        }
    }

    /** @param wanted the first shard's {@link #settings} */
    private void check(int shard, Supplier<List<String[]>> wanted) {
        if (Integer.parseInt(query(shard, "SHOW server_version_num").get(0)[0]) < 140_000) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION, "shard \"" + cluster.name(shard) + "\" needs PostgreSQL 14 or later");
        }
        if (shard > 0) {
            Likeness.firstDifference(settings(shard), wanted.get()).ifPresent(difference -> {
                throw unlike(cluster.name(shard), difference);
            });
        }
        await(cluster.log().setUp(cluster.name(shard), sessions.get(shard)));
        settle(shard);
        new StoredMap(cluster.config(), refresh().catalog(), this::onPrimary).check(shard);
    }

    private List<String[]> settings(int shard) {
        return query(shard, Likeness.POSTGRESQL);
    }

    private static RelayError unlike(String shard, Likeness.Difference difference) {
        boolean isLocale = difference.setting().equals(Likeness.LOCALE);
        return new RelayError(
                ErrorKind.CONFIGURATION,
                isLocale
                        ? "shard \"%s\" would compare text otherwise than the first".formatted(shard)
                        : "shard \"%s\" has another default for %s than the first"
                                .formatted(shard, difference.setting()),
                "it has the %s %s, and the first shard %s"
                        .formatted(difference.setting(), difference.own(), difference.wanted()),
                isLocale
                        ? "Dump its database, and restore it into one that is created like the first shard's, on a system with the same version of that locale."
                        : "Make them agree with ALTER DATABASE ... SET " + difference.setting() + ".");
    }

    private void admit(int shard, int doubt) {
        Edition edition = refresh();
        new StoredMap(cluster.config(), edition.catalog(), this::onPrimary).record(shard);
        edition.learnObjectIds(List.of(shard), this::onPrimary);
        doubts.compareAndSet(shard, doubt, 0);
    }

    /** A part that stays prepared here may have been committed elsewhere, and readers would see half of it. */
    private void settle(int shard) {
        Set<String> left = prepared(shard);
        for (int attempt = 0; !left.isEmpty(); attempt++) {
            if (attempt == SETTLING_ATTEMPTS) {
                throw new RelayError(
                        ErrorKind.DATABASE_DOWN,
                        "shard \"" + cluster.name(shard) + "\" has a transaction whose outcome is not known yet",
                        "",
                        "It is finished once every shard answers. Try again then.");
            }
            await(recovery.finishNow(IntStream.range(0, sites.size())
                    .filter(other -> quietly(() -> prepared(other)))
                    .mapToObj(sites::get)
                    .toList()));
            left.retainAll(prepared(shard));
        }
    }

    private Set<String> prepared(int shard) {
        Set<String> names = new HashSet<>();
        onPrimary(shard, cluster.log().dialect().listPrepared() + " AND gid LIKE 'sqlrelay%'")
                .forEach(row -> names.add(row[0]));
        return names;
    }

    /** The setting also keeps the query off the shard's replicas and out of its cache. */
    private List<String[]> onPrimary(int shard, String sql) {
        return query(shard, "SET LOCAL statement_timeout = 0; " + sql);
    }

    private List<String[]> query(int shard, String sql) {
        return await(sessions.get(shard).run(sql));
    }

    private boolean unlessDown(int shard, Runnable step) {
        try {
            step.run();
            return true;
        } catch (RelayError error) {
            if (error.kind() == ErrorKind.CONFIGURATION
                    || (error.kind() == ErrorKind.DATABASE && error.sqlState().matches("(42|22|3F).*"))) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        error.getMessage(),
                        error.kind() == ErrorKind.DATABASE
                                ? "while checking shard \"" + cluster.name(shard) + "\" against the map"
                                : error.detail(),
                        error.hint());
            }
            LOG.warn("shard {} is not used until it has been checked: {}", cluster.name(shard), error.getMessage());
            return false;
        }
    }

    private static void warnOfFaults(Catalog catalog) {
        catalog.relations().stream()
                .map(Relation::writeFault)
                .filter(fault -> !fault.isEmpty() && !fault.equals(Catalog.VIEW_OF_MAPPED_TABLES))
                .distinct()
                .forEach(fault -> LOG.warn("statements will be refused, because {}", fault));
    }

    /** For steps that are tried again anyway, and whose failure clients are told when it concerns them. */
    private static boolean quietly(Runnable step) {
        try {
            step.run();
            return true;
        } catch (RelayError failure) {
            LOG.debug("shard upkeep is put off: {}", failure.getMessage());
            return false;
        }
    }

    private static <T> T await(CompletableFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw RelayError.from(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RelayError(ErrorKind.SHUTTING_DOWN, "the relay is stopping");
        }
    }
}
