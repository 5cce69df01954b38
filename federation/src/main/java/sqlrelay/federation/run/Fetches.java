package sqlrelay.federation.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.federation.Placement;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.bind.Parameters;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Holes;

/** Runs a plan's remote queries: all servers at once, and on each server one after another. */
final class Fetches {
    private static final int KEYS_SHOWN = 10;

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
    private final Map<Integer, Keys> keys = new HashMap<>();

    Fetches(Plan plan, Job job, List<Value> values) {
        this.plan = plan;
        this.job = job;
        this.values = values;
        for (int number = 0; number < plan.fetches().size(); number++) {
            Plan.Fetch fetch = plan.fetches().get(number);
            for (Plan.Link link : fetch.links()) {
                keys.put(link.id(), new Keys(link, (int) parts.stream()
                        .filter(part -> part.fetch == link.fetch())
                        .count()));
            }
            for (int server : serversOf(fetch)) {
                parts.add(new Part(number, server));
            }
        }
        job.stopped().thenRun(() -> keys.values().forEach(Keys::giveUp));
    }

    void run(Taker taker) {
        Map<List<Integer>, List<Part>> byServer =
                parts.stream().collect(Collectors.groupingBy(part -> List.of(source(part), part.server)));
        job.inParallel(byServer.values().stream()
                .<Runnable>map(own -> () -> own.forEach(part -> run(part, taker)))
                .toList());
    }

    long rows() {
        return parts.stream().mapToLong(part -> part.rows).sum();
    }

    /** A line for what each server is sent, with what it gave if it has run. */
    List<String> explain() {
        List<String> lines = new ArrayList<>();
        for (Part part : parts) {
            String server = job.servers().sources().get(source(part)).servers().get(part.server);
            String actual = part.nanos < 0 ? "" : " " + Execution.actual(part.rows, part.nanos);
            lines.add("Fetch %d on %s%s: %s"
                    .formatted(part.fetch + 1, server, actual, sql(part, part.nanos < 0 ? 0 : KEYS_SHOWN)));
        }
        return lines;
    }

    /** What fills the holes of the engine's SQL. */
    Holes.Filling filling(long run) {
        return new Filling(run, Dialect.ENGINE, 0);
    }

    private void run(Part part, Taker taker) {
        List<Keys> wanted = keys.values().stream()
                .filter(each -> each.link().fetch() == part.fetch)
                .toList();
        Keys[][] byColumn = IntStream.range(
                        0, plan.fetches().get(part.fetch).types().size())
                .mapToObj(column -> wanted.stream()
                        .filter(each -> each.link().column() == column)
                        .toArray(Keys[]::new))
                .toArray(Keys[][]::new);
        String sql = sql(part, Integer.MAX_VALUE);
        long start = System.nanoTime();
        taker.take(
                part.fetch,
                byColumn,
                consumer -> job.channel(source(part), part.server).stream(sql, batch -> {
                    part.rows += batch.rows();
                    consumer.accept(batch);
                }));
        part.nanos = System.nanoTime() - start;
        wanted.forEach(Keys::onServerFinished);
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
