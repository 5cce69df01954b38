package sqlrelay.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** What operating a relay costs. The cases are commands, scripts and metrics. */
public final class OperationsBench {
    private static final int RUNS_A_TURN = 3;
    private static final int SCRAPE_MILLIS = 200;

    private final PostgresDatabase database;
    private final int port = Ports.free();
    private final int shellPort = Ports.free();
    private final int metricsPort = Ports.free();

    private OperationsBench(PostgresDatabase database) {
        this.database = database;
    }

    public static void main(String[] arguments) throws Exception {
        try (PostgresServer server = PostgresServer.start().withUsualLogins()) {
            OperationsBench bench = new OperationsBench(server.createDatabase());
            String listeners = RelayProcess.listener("postgresql", bench.port)
                    + RelayProcess.listener("sqlrclient", bench.shellPort)
                    + RelayProcess.listener("metrics", bench.metricsPort);
            try (RelayProcess relay = new RelayProcess(RelayProcess.xml(bench.database, listeners), bench.port, "")) {
                if (Race.isChosen(arguments, "commands")) {
                    bench.commands(relay);
                }
                if (Race.isChosen(arguments, "scripts")) {
                    // The longer comes first, since its turns also warm the relay.
                    bench.script(10_000);
                    bench.script(1000);
                }
                if (Race.isChosen(arguments, "metrics")) {
                    bench.metrics();
                }
            }
        }
    }

    private void commands(RelayProcess relay) throws Exception {
        database.execute("create table orders (id integer, customer text)");
        List<String> lines = List.of(
                "relayctl status",
                "relayctl show pools",
                "relayctl show queries --json",
                "relayctl check --config FILE",
                "relayctl reload",
                "relayctl demo --command values(1)",
                "sqlr-status -id bench -config FILE",
                "sqlrsh LOGIN -c values(1)",
                "fields LOGIN orders");
        Race<Double> race = new Race<Double>().add("java", () -> millis(Command.of("java", "-version")));
        for (String line : lines) {
            List<Object> words = words(line.replace("FILE", relay.config().toString()));
            race.add(line, () -> millis(Command.of(words).env(relay.environment())));
        }
        double java = race.run().median("java", millis -> millis);
        System.out.printf("java -version: %.0f ms%n", java);
        for (String line : lines) {
            double millis = race.median(line, each -> each);
            System.out.printf("%s: %.0f ms, %.1fx%n", line, millis, millis / java);
        }
    }

    /** Small statements one at a time, by sqlrsh through the relay and by psql directly. */
    private void script(int statements) throws Exception {
        String script = IntStream.range(0, statements)
                .mapToObj(number -> "select " + number + " as n, 'row " + number + "' as label;\n")
                .collect(Collectors.joining());
        Race<Double> race = new Race<Double>()
                .add("sqlrsh", () -> millis(Command.of(words("sqlrsh LOGIN")).input(script)))
                .add(
                        "psql",
                        () -> millis(Command.of("psql", "-X")
                                .env(database.environment())
                                .input(script)))
                .run();
        double ours = race.median("sqlrsh", each -> each);
        double peer = race.median("psql", each -> each);
        System.out.printf(
                "%,d statements: sqlrsh %.0f ms, psql %.0f ms, %.2fx its speed%n", statements, ours, peer, peer / ours);
    }

    /** One of our commands, in which LOGIN stands for the five words that reach the relay. */
    private List<Object> words(String line) {
        String login = "127.0.0.1 %d  %s %s".formatted(shellPort, database.user(), database.password());
        List<Object> words =
                new ArrayList<>(List.of(line.replace("LOGIN", login).split(" ")));
        words.set(0, RelayProcess.BIN.resolve(words.get(0).toString()));
        return words;
    }

    private static double millis(Command command) {
        long start = System.nanoTime();
        for (int run = 0; run < RUNS_A_TURN; run++) {
            command.output();
        }
        return (System.nanoTime() - start) / 1e6 / RUNS_A_TURN;
    }

    private void metrics() throws Exception {
        Pgbench.initialise(database, 1);
        scraped();
        scraped();
        Race<Double> race = new Race<Double>()
                .add("alone", this::selects)
                .add("scraped", this::scraped)
                .run();
        double alone = race.median("alone", rate -> rate);
        double scraped = race.median("scraped", rate -> rate);
        System.out.printf(
                "pgbench -S: %.0f/s alone, %.0f/s scraped every %d ms, %.2fx%n",
                alone, scraped, SCRAPE_MILLIS, scraped / alone);
    }

    private double scraped() {
        LongAdder bytes = new LongAdder();
        ScheduledExecutorService scraper = Executors.newSingleThreadScheduledExecutor();
        Runnable scrape = () -> {
            try (InputStream page = URI.create("http://127.0.0.1:" + metricsPort + "/metrics")
                    .toURL()
                    .openStream()) {
                bytes.add(page.readAllBytes().length);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        try {
            Future<?> scraping = scraper.scheduleAtFixedRate(scrape, 0, SCRAPE_MILLIS, TimeUnit.MILLISECONDS);
            double rate = selects();
            if (scraping.isDone() || bytes.sum() == 0) {
                throw new IllegalStateException("the scrapes failed");
            }
            return rate;
        } finally {
            scraper.shutdownNow();
        }
    }

    private double selects() {
        return Pgbench.selects(database, port, 64, "simple", Race.SECONDS);
    }
}
