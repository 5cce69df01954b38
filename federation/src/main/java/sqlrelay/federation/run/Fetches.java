package sqlrelay.federation.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.federation.Placement;
import sqlrelay.federation.Shards;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.bind.Parameters;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Holes;

/**
 * Runs a plan's remote queries, on all servers at once. A server gets its own one after another if they share a snapshot
 * anyway, and otherwise as one {@link Joint} statement.
 */
final class Fetches {
    private static final int KEYS_SHOWN = 10;
    private static final int ATTEMPTS_WITH_KEYS = 3;

    /** Takes one server's rows for one fetch. */
    interface Taker {
        void take(int fetch, Keys[][] keys, Consumer<Consumer<Batch>> rows);
    }

    /** One fetch on one server, and how it went. */
    private static final class Part {
        final int fetch;
        final int server;
        long rows;
        long nanos = -1;

        Part(int fetch, int server) {
            this.fetch = fetch;
            this.server = server;
        }
    }

    private final Plan plan;
    private final Job job;
    private final List<Value> values;
    private final List<Part> parts = new ArrayList<>();
    private Map<Integer, Keys> keys;

    Fetches(Plan plan, Job job, List<Value> values) {
        this.plan = plan;
        this.job = job;
        this.values = values;
        for (int number = 0; number < plan.fetches().size(); number++) {
            for (int server : serversOf(plan.fetches().get(number))) {
                parts.add(new Part(number, server));
            }
        }
        keys = newKeys();
    }

    /** @param discard drops the rows that the taker has had for a fetch, which is going to run again */
    void run(Taker taker, IntConsumer discard) {
        Set<Integer> joint = byServer(any -> true).stream()
                .filter(this::isJoint)
                .flatMap(own -> own.stream().map(part -> part.fetch))
                .collect(Collectors.toSet());
        if (joint.isEmpty()) {
            runAll(any -> true, false, keys, taker);
            return;
        }
        for (int attempt = 1; !runJointly(joint, taker, discard); attempt++) {
            IntStream.range(0, plan.fetches().size()).forEach(discard);
            keys = newKeys();
            if (attempt == ATTEMPTS_WITH_KEYS) {
                keys.values().forEach(Keys::giveUp);
            }
        }
    }

    long rows() {
        return parts.stream().mapToLong(part -> part.rows).sum();
    }

    /** A line for what each server is sent, with what it gave if it has run. */
    List<String> explain() {
        List<String> lines = new ArrayList<>();
        for (Part part : parts) {
            String actual = part.nanos < 0 ? "" : " " + Execution.actual(part.rows, part.nanos);
            lines.add("Fetch %d on %s%s: %s"
                    .formatted(part.fetch + 1, serverName(part), actual, sql(part, part.nanos < 0 ? 0 : KEYS_SHOWN)));
        }
        byServer(any -> true).stream()
                .filter(this::isJoint)
                .forEach(own -> lines.add("The fetches on " + serverName(own.get(0)) + " are sent as one UNION ALL"));
        return lines;
    }

    /** What fills the holes of the engine's SQL. */
    Holes.Filling filling(long run) {
        return new Filling(run, Dialect.ENGINE, 0);
    }

    /**
     * A statement can't wait for keys from a part of itself, so the fetches that give keys run beforehand too.
     *
     * @return false if they then gave a key that the others were not asked for
     */
    private boolean runJointly(Set<Integer> joint, Taker taker, IntConsumer discard) {
        Set<Integer> early = keys.values().stream()
                .filter(Keys::isOpen)
                .map(each -> each.link().fetch())
                .collect(Collectors.toSet());
        runAll(early::contains, false, keys, taker);
        early.stream().filter(joint::contains).forEach(discard::accept);
        Map<Integer, Keys> found = newKeys();
        runAll(fetch -> joint.contains(fetch) || !early.contains(fetch), true, found, taker);
        return keys.values().stream()
                .filter(sent -> joint.contains(sent.link().fetch()))
                .allMatch(
                        sent -> sent.covers(requireNonNull(found.get(sent.link().id()))));
    }

    private void runAll(Predicate<Integer> fetches, boolean joins, Map<Integer, Keys> found, Taker taker) {
        job.inParallel(byServer(fetches).stream()
                .<Runnable>map(own -> () -> {
                    if (joins && isJoint(own)) {
                        runTogether(own, found, taker, new ArrayList<>());
                    } else {
                        own.forEach(part -> runAlone(part, found, taker));
                    }
                })
                .toList());
    }

    private void runAlone(Part part, Map<Integer, Keys> found, Taker taker) {
        String sql = sql(part, Integer.MAX_VALUE);
        take(part, found, taker, consumer -> channel(part).stream(sql, consumer));
    }

    /** Has the taker ready a consumer for one more part, and runs the statement once each has one. */
    private void runTogether(List<Part> own, Map<Integer, Keys> found, Taker taker, List<Consumer<Batch>> consumers) {
        if (consumers.size() < own.size()) {
            take(own.get(consumers.size()), found, taker, consumer -> {
                consumers.add(consumer);
                runTogether(own, found, taker, consumers);
            });
            return;
        }
        Joint joint = new Joint(
                own.stream().map(part -> sql(part, Integer.MAX_VALUE)).toList(),
                own.stream().map(this::width).toList());
        String sql = joint.sql(plan.fetches().get(own.get(0).fetch).site().dialect());
        channel(own.get(0)).stream(sql, batch -> joint.deal(batch, consumers));
    }

    private void take(Part part, Map<Integer, Keys> found, Taker taker, Consumer<Consumer<Batch>> rows) {
        List<Keys> wanted = found.values().stream()
                .filter(each -> each.link().fetch() == part.fetch)
                .toList();
        Keys[][] byColumn = IntStream.range(0, width(part))
                .mapToObj(column -> wanted.stream()
                        .filter(each -> each.link().column() == column)
                        .toArray(Keys[]::new))
                .toArray(Keys[][]::new);
        long start = System.nanoTime();
        part.rows = 0;
        taker.take(
                part.fetch,
                byColumn,
                consumer -> rows.accept(batch -> {
                    part.rows += batch.rows();
                    consumer.accept(batch);
                }));
        part.nanos = System.nanoTime() - start;
        wanted.forEach(Keys::onServerFinished);
    }

    private Map<Integer, Keys> newKeys() {
        Map<Integer, Keys> fresh = new HashMap<>();
        for (Plan.Fetch fetch : plan.fetches()) {
            for (Plan.Link link : fetch.links()) {
                fresh.put(link.id(), new Keys(link, (int) parts.stream()
                        .filter(part -> part.fetch == link.fetch())
                        .count()));
            }
        }
        job.stopped().thenRun(() -> fresh.values().forEach(Keys::giveUp));
        return fresh;
    }

    private Collection<List<Part>> byServer(Predicate<Integer> fetches) {
        return parts.stream()
                .filter(part -> fetches.test(part.fetch))
                .collect(Collectors.groupingBy(part -> List.of(source(part), part.server)))
                .values();
    }

    /** The other databases don't agree on NULLs in a union. */
    private boolean isJoint(List<Part> own) {
        return own.size() > 1
                && plan.fetches().get(own.get(0).fetch).site().dialect() != Dialect.STANDARD
                && !job.servers().shards().map(Shards::keepsSnapshot).orElse(false);
    }

    private Channel channel(Part part) {
        return job.channel(source(part), part.server);
    }

    private String serverName(Part part) {
        return job.servers().sources().get(source(part)).servers().get(part.server);
    }

    private int width(Part part) {
        return plan.fetches().get(part.fetch).types().size();
    }

    private String sql(Part part, int keysShown) {
        Plan.Fetch fetch = plan.fetches().get(part.fetch);
        return Holes.fill(
                fetch.sql(), fetch.site().dialect(), new Filling(0, fetch.site().dialect(), keysShown));
    }

    private int source(Part part) {
        return plan.fetches().get(part.fetch).site().source();
    }

    private Collection<Integer> serversOf(Plan.Fetch fetch) {
        Placement.Partitioned partitioning = fetch.partitioning();
        if (partitioning == null) {
            return List.of(0);
        }
        List<OptionalInt> pinned = fetch.pins().stream()
                .map(pin -> pin.value() instanceof Meaning.Parameter parameter
                        ? text(parameter.index(), pin.type())
                        : ((Meaning.Constant) pin.value()).text())
                .filter(Objects::nonNull)
                .map(partitioning.shardOf())
                .toList();
        return pinned.isEmpty() || pinned.contains(OptionalInt.empty())
                ? IntStream.range(
                                0,
                                job.servers()
                                        .sources()
                                        .get(fetch.site().source())
                                        .servers()
                                        .size())
                        .boxed()
                        .toList()
                : pinned.stream().map(OptionalInt::getAsInt).collect(Collectors.toCollection(TreeSet::new));
    }

    private @Nullable String text(int parameter, Type type) {
        String text = Parameters.text(values.get(parameter));
        return text == null ? null : Texts.read(text, type).orElseThrow();
    }

    private final class Filling implements Holes.Filling {
        private final long run;
        private final Dialect dialect;
        private final int keysShown;

        /** With no keys shown it does not wait for them. */
        Filling(long run, Dialect dialect, int keysShown) {
            this.run = run;
            this.dialect = dialect;
            this.keysShown = keysShown;
        }

        @Override
        public long run() {
            return run;
        }

        @Override
        public @Nullable String parameter(int index, Type type) {
            return text(index, type);
        }

        @Override
        public String keyFilter(int link, String column) {
            Keys found = requireNonNull(keys.get(link));
            return keysShown == 0
                    ? "(%s IN (<keys from fetch %d, if at most %d>))"
                            .formatted(
                                    column,
                                    found.link().fetch() + 1,
                                    found.link().mostKeys())
                    : found.condition(column, dialect, keysShown);
        }
    }
}
