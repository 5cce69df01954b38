package sqlrelay.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** What the dashboard costs a loaded relay, and how the editor copes with a long file. Both run in tmux. */
public final class TextUiBench {
    private static final int WARM_UP_SECONDS = 10;
    private static final String INSTANCE = """
              <instance id="pool%d" dbase="postgresql" connections="16">
                <listeners><listener protocol="postgresql" port="%d"/></listeners>
                <users><user user="web" password="web"/></users>
                <connections><connection string="host=db%1$d;db=shop"/></connections>
              </instance>
            """;

    private final Path folder;

    private TextUiBench(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] arguments) throws Exception {
        TextUiBench bench = new TextUiBench(Files.createTempDirectory("sqlrelay-bench-"));
        try {
            if (Race.isChosen(arguments, "editor")) {
                bench.editor(2);
                bench.editor(200);
            }
            if (Race.isChosen(arguments, "top")) {
                bench.dashboard();
            }
        } finally {
            bench.tmux("kill-server").run();
            Command.of("rm", "-rf", bench.folder).output();
        }
    }

    private void editor(int instances) throws Exception {
        Path file = Files.writeString(
                folder.resolve("sqlrelay.conf"),
                IntStream.range(0, instances)
                        .mapToObj(n -> INSTANCE.formatted(n, 7000 + n))
                        .collect(Collectors.joining("", "<instances>\n", "</instances>\n")));
        long start = System.nanoTime();
        open(Map.of(), "config --config " + file, "pool1");
        double opening = millisSince(start);
        AtomicInteger turn = new AtomicInteger();
        Race<Double> race = new Race<Double>()
                .add("scroll", () -> {
                    double millis = press("End", "╭ " + (instances > 2 ? "instance pool199" : "connection"));
                    press("Home", "╭ instance pool0");
                    return millis;
                })
                .add("change", () -> {
                    press("r", "Enter accept");
                    tmux("send-keys", "-l", "pool0-" + turn.incrementAndGet()).output();
                    double millis = press("Enter", "╭ instance pool0-" + turn);
                    press("Left", "a add");
                    return millis;
                })
                .run();
        System.out.printf(
                "editor, %d instances: opens in %.0f ms, scrolls in %.0f ms, checks a change in %.0f ms%n",
                instances, opening, race.median("scroll", millis -> millis), race.median("change", millis -> millis));
    }

    private void dashboard() throws Exception {
        PostgresDatabase database = PostgresServer.shared().withUsualLogins().createDatabase();
        Pgbench.initialise(database, 1);
        int port = Ports.free();
        try (RelayProcess relay =
                new RelayProcess(RelayProcess.xml(database, RelayProcess.listener("postgresql", port)), port, "")) {
            ProcessHandle shell = ProcessHandle.of(open(relay.environment(), "top", "serving"))
                    .orElseThrow();
            long top = shell.children().findFirst().orElseThrow().pid();
            throughput(database, port, WARM_UP_SECONDS);
            Race<Double> race = new Race<>();
            // The dashboard is suspended and not ended, so that no turn pays for the start of a JVM.
            for (String signal : List.of("STOP", "CONT")) {
                race.add(signal, () -> {
                    Command.of("sh", "-c", "kill -" + signal + " " + top).output();
                    return throughput(database, port, Race.SECONDS);
                });
            }
            double alone = race.run().median("STOP", tps -> tps);
            double watched = race.median("CONT", tps -> tps);
            System.out.printf("top: %.0f tps alone, %.0f watched: %.2fx%n", alone, watched, watched / alone);
        }
    }

    private static double throughput(PostgresDatabase database, int port, int seconds) {
        return Pgbench.selects(database, port, 64, "simple", seconds);
    }

    /** Starts a screen in a new session, and returns the id of the shell above it. */
    private long open(Map<String, String> environment, String arguments, String expected) {
        String variables = environment.entrySet().stream()
                .map(each -> each.getKey() + "='" + each.getValue() + "' ")
                .collect(Collectors.joining());
        String program = variables + "'" + RelayProcess.BIN.resolve("relayctl") + "' " + arguments + "; true";
        String shell = tmux("new-session", "-dP", "-F", "#{pane_pid}", program).output();
        await(expected);
        return Long.parseLong(shell.strip());
    }

    private double press(String key, String expected) {
        long start = System.nanoTime();
        tmux("send-keys", key).output();
        await(expected);
        return millisSince(start);
    }

    /** Polls without pause, since a pause would be counted. */
    private void await(String text) {
        long start = System.nanoTime();
        while (!tmux("capture-pane", "-p").output().contains(text)) {
            if (millisSince(start) > 10_000) {
                throw new IllegalStateException("the screen never showed " + text);
            }
        }
    }

    private Command tmux(String... arguments) {
        List<Object> words = new ArrayList<>(List.of("tmux", "-u", "-S", folder.resolve("tmux")));
        words.addAll(List.of(arguments));
        return Command.of(words);
    }

    private static double millisSince(long start) {
        return (System.nanoTime() - start) / 1e6;
    }
}
