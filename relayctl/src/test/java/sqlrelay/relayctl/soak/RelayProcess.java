package sqlrelay.relayctl.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.testkit.Await;

/** The relay under test, in a JVM of its own so that what it holds can be counted. */
final class RelayProcess implements AutoCloseable {
    /** What the relay logs of a leak, a dead thread, or an exception that nothing expected. */
    private static final Pattern ALARM = Pattern.compile("LEAK:|^thread .* ended|internal error"
            + "|(NullPointer|Illegal\\w+|\\w*IndexOutOfBounds|ClassCast|ConcurrentModification|NoSuchElement)Exception"
            + "|AssertionError|StackOverflowError");

    private final Path folder;
    private final StateDisk disk;
    private final List<Site> sites;
    private final Journal journal;
    private volatile Process process;

    RelayProcess(Path folder, StateDisk disk, List<Site> sites, Journal journal) throws IOException {
        this.folder = folder;
        this.disk = disk;
        this.sites = sites;
        this.journal = journal;
        configure(0);
        start();
    }

    /** Also after {@link #close}. */
    void start() {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-ea",
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dsqlrelay.loops=2",
                "-Dio.netty.allocator.numDirectArenas=2",
                "-Dio.netty.leakDetection.level=paranoid",
                "-Dio.netty.leakDetection.acquireAndReleaseOnly=true",
                Probe.class.getName(),
                "run",
                "--config=" + file());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().put(StateDirectory.VARIABLE, disk.folder().toString());
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        BufferedReader log = process.errorReader(UTF_8);
        Threads.start(
                "relay's log",
                () -> log.lines().forEach(line -> {
                    System.out.println("  | " + line);
                    if (ALARM.matcher(line).find()) {
                        journal.found("the relay logged: " + line.replaceFirst("^\\d\\S+ ", ""));
                    }
                }));
        Await.until("the relay serves", Teller.LONGEST_WAIT.multipliedBy(2), () -> {
            if (!process.isAlive()) {
                throw new AssertionError("the relay exited; its log is in the output");
            }
            return !status().isEmpty();
        });
    }

    long pid() {
        return process.pid();
    }

    ControlClient control() {
        return new ControlClient(new StateDirectory(disk.folder()).controlSocket(pid()));
    }

    List<InstanceStatus> status() {
        return control().status("", 100, 0).instances();
    }

    /** Writes the configuration file; a negative edition is one that the relay must refuse. */
    void configure(int edition) throws IOException {
        StringBuilder xml = new StringBuilder("<instances>\n");
        for (Site site : sites) {
            xml.append(site.xml(folder, disk.folder(), Math.abs(edition)));
        }
        Files.writeString(
                file(), xml + (edition < 0 ? "<instance id='odd' connections='many'/>" : "") + "</instances>\n");
    }

    /** What the {@link Probe} counts, less the sockets that the pools account for. */
    Holdings holdings() {
        try {
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, Long> held = new TreeMap<>();
        process.inputReader(UTF_8)
                .lines()
                .takeWhile(line -> !line.isEmpty())
                .map(line -> line.split(" ", 2))
                .forEach(words -> held.put(words[1], Long.valueOf(words[0])));
        long pooled = status().stream()
                .filter(instance -> List.of("postgresql", "mysql").contains(instance.dbase()))
                .mapToLong(instance -> instance.pool().open())
                .sum();
        held.merge(Probe.DESCRIPTORS + "socket:[]", -pooled, Long::sum);
        return new Holdings(held);
    }

    @Override
    public void close() {
        process.toHandle().destroyForcibly(); // Unlike the Process's own, it leaves the end of the log to be read.
        process.onExit().join();
    }

    private Path file() {
        return folder.resolve("sqlrelay.conf");
    }
}
