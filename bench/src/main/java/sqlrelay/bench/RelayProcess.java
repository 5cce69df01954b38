package sqlrelay.bench;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.TestDatabase;

/** A relay started through {@code bin/relayctl}, as an operator would. Clients log in as the database's own user. */
final class RelayProcess implements AutoCloseable {
    static final Path BIN = Path.of(System.getProperty("sqlrelay.checkout"), "bin");
    static final int POOL = 16;

    private final Path folder;
    private final Process process;

    /** Starts a relay on this configuration, and waits until the port is open. */
    RelayProcess(String xml, int port, String javaOptions) throws IOException {
        folder = Files.createTempDirectory("sqlrelay-bench-");
        Files.writeString(config(), xml);
        ProcessBuilder builder = new ProcessBuilder(
                        List.of(BIN.resolve("relayctl").toString(), "run", "--config", config().toString()))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile());
        builder.environment().putAll(environment());
        builder.environment().merge("SQLRELAY_JAVA_OPTS", javaOptions, (inherited, more) -> inherited + " " + more);
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        Await.until("the relay listens", () -> {
            if (!process.isAlive()) {
                throw new AssertionError(Files.readString(folder.resolve("log")));
            }
            return Ports.isListening(port);
        });
    }

    /** One instance with default settings, a pool of 16, and these listener elements. */
    static String xml(TestDatabase database, String listeners) {
        return """
                <instances><instance id="bench" dbase="%s" connections="%d" maxconnections="%2$d">
                <listeners>%s</listeners>
                <users><user user="%s" password="%s"/></users>
                <connections><connection string="%s"/></connections>
                </instance></instances>
                """.formatted(
                database.dbase(), POOL, listeners, database.user(), database.password(), database.connectString());
    }

    static String listener(String protocol, int port) {
        return "<listener protocol='%s' port='%d'/>".formatted(protocol, port);
    }

    Path config() {
        return folder.resolve("sqlrelay.conf");
    }

    /** What points {@code relayctl} at this relay. */
    Map<String, String> environment() {
        return Map.of("SQLRELAY_STATE_DIR", folder.resolve("state").toString());
    }

    /** Runs {@code relayctl} on this relay, and gives its output. */
    String relayctl(Object... arguments) {
        List<Object> words = new ArrayList<>(List.of(BIN.resolve("relayctl")));
        words.addAll(List.of(arguments));
        return Command.of(words).env(environment()).output();
    }

    /** One of the tools, with the five words that reach a relay on this port, and then its arguments. */
    static List<String> tool(String name, int port, TestDatabase login, String... arguments) {
        List<String> words = new ArrayList<>(List.of(
                BIN.resolve(name).toString(), "127.0.0.1", Integer.toString(port), "", login.user(), login.password()));
        words.addAll(List.of(arguments));
        return words;
    }

    long pid() {
        return process.pid();
    }

    /** A figure from the process's status, such as VmRSS, in megabytes. */
    long megabytes(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc", Long.toString(pid()), "status")).stream()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
                .sum();
    }

    /** The time that its living threads have had on a processor, counting those whose names hold this text. */
    long cpuNanos(String threadName) throws IOException {
        long nanos = 0;
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc", Long.toString(pid()), "task"))) {
            for (Path thread : threads) {
                try {
                    if (Files.readString(thread.resolve("comm")).contains(threadName)) {
                        nanos += Long.parseLong(
                                Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
                    }
                } catch (IOException ended) {
                    // It has just ended.
                }
            }
        }
        return nanos;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
        Command.of("rm", "-rf", folder).output();
    }
}
