package sqlrelay.relayctl;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.RelayStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Starts processes that outlive this one and its terminal, and waits for others to end. */
record Background(StateDirectory state, Path directory, PrintWriter out, PrintWriter err) {
    private static final Duration START_TIME = Duration.ofMinutes(5);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    Background(StateDirectory state, BaseCommand command) {
        this(state, Path.of("").toAbsolutePath(), command.out(), command.err());
    }

    /** Starts {@code relayctl run}, and returns the exit status: 0 once it serves. */
    int startRelay(List<String> runArguments) {
        List<String> arguments = new ArrayList<>(List.of("relayctl", "run", RunCommand.DETACHED));
        arguments.addAll(runArguments);
        return start(arguments, pid -> statusOf(pid).map(this::announce));
    }

    /**
     * Runs one of the jar's commands, and passes on what it has written by the time that it is ready or has failed.
     *
     * @param whenReady asked with the pid until it gives a name for the file that takes the process's further output
     */
    int start(List<String> arguments, LongFunction<Optional<String>> whenReady) {
        state.create();
        try {
            Path output = Files.createTempFile(state.path(), "start", ".out");
            ProcessBuilder builder = new ProcessBuilder(commandLine(arguments))
                    .directory(directory.toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().put(StateDirectory.VARIABLE, state.path().toString());
            Process child = builder.start();
            List<String> name = new ArrayList<>();
            waitUntil(
                    START_TIME,
                    () -> !child.isAlive()
                            || name.addAll(whenReady.apply(child.pid()).stream().toList()));
            err.print(new String(Files.readAllBytes(output), Charset.defaultCharset()));
            if (!name.isEmpty()) {
                Files.move(output, state.file(name.get(0), ".out"), StandardCopyOption.REPLACE_EXISTING);
                return 0;
            }
            Files.delete(output);
            if (child.isAlive()) {
                child.destroyForcibly();
                throw new RelayError(
                        ErrorKind.INTERNAL,
                        "it did not start within " + START_TIME.toMinutes() + " minutes",
                        "",
                        "See \"relayctl logs\" and \"relayctl check --connect\".");
            }
            return Math.max(1, child.exitValue());
        } catch (IOException e) {
            throw state.unusable(e);
        }
    }

    /** Whether the process ended in time. One that nobody has reaped is still listed, but has no command. */
    static boolean awaitEnd(ProcessHandle process, Duration limit) {
        return waitUntil(
                limit, () -> !process.isAlive() || process.info().command().isEmpty());
    }

    private static boolean waitUntil(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        return true;
    }

    private Optional<RelayStatus> statusOf(long pid) {
        try {
            return Optional.of(new ControlClient(state.controlSocket(pid)).status("", 0, 0));
        } catch (RelayError notYet) {
            return Optional.empty();
        }
    }

    private String announce(RelayStatus relay) {
        for (InstanceStatus instance : relay.instances()) {
            out.printf("%s: started (pid %d), %s%n", instance.id(), relay.pid(), instance.reach());
            for (ServerStatus server : instance.servers()) {
                if (server.health() == ServerStatus.Health.DOWN) {
                    err.printf(
                            "%s: warning: server \"%s\" is down, and the relay keeps trying: %s%n",
                            instance.id(), server.id(), server.lastError());
                }
            }
        }
        return relay.instances().get(0).id();
    }

    private static List<String> commandLine(List<String> arguments) {
        List<String> words = new ArrayList<>();
        // A session of its own keeps the terminal's Ctrl-C and hang-up from reaching it. Only Linux has the program.
        Stream.of("/usr/bin/setsid", "/bin/setsid")
                .filter(setsid -> Files.isExecutable(Path.of(setsid)))
                .limit(1)
                .forEach(words::add);
        words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        Stream.of(System.getProperty("sqlrelay.relayOptions", "").split("\\s+"))
                .filter(option -> !option.isEmpty())
                .forEach(words::add);
        words.add("-Dsqlrelay.home=" + System.getProperty("sqlrelay.home", ""));
        words.add("-jar");
        words.add(
                Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString());
        words.addAll(arguments);
        return words;
    }
}
