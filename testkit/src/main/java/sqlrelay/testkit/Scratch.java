package sqlrelay.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A temporary folder with at most one server process in it. A small shell holds a pipe from this JVM; when the pipe
 * closes, however the JVM ended, it stops the server and removes the folder.
 */
final class Scratch implements AutoCloseable {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");
    private static final String WATCHDOG = """
            trap '' HUP INT TERM
            while read -r line; do pid=$line; done
            if [ -n "$pid" ]; then
              kill -"$2" "$pid"
              kill -CONT "$pid"
              for _ in $(seq 50); do kill -0 "$pid" || break; sleep 0.1; done
            fi
            rm -rf "$1"
            """;

    private final Path folder;
    private final String stopSignal;
    private final Process watchdog;
    private @Nullable Process server;
    private boolean frozen;

    Scratch(String name, String stopSignal) {
        this.stopSignal = stopSignal;
        try {
            folder = Files.createTempDirectory("sqlrelay-" + name + "-");
            watchdog = new ProcessBuilder("sh", "-c", WATCHDOG, "sh", folder.toString(), stopSignal)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (ROOT) {
            Command.of("chown", "nobody", folder).output();
        }
    }

    long pid() {
        return Objects.requireNonNull(server).pid();
    }

    Path folder() {
        return folder;
    }

    /** Servers refuse to run as root, so root runs them as nobody. */
    static List<String> unprivileged(List<?> words) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        }
        words.forEach(word -> command.add(word.toString()));
        return command;
    }

    /** Writes a file that only the server's user can read. */
    Path write(String name, String text) {
        Path file = folder.resolve(name);
        try {
            Files.writeString(file, text);
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            Files.setOwner(file, Files.getOwner(folder));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file;
    }

    /** Copies a text file to where the server's user can read it. */
    Path copy(Path file) {
        try {
            return write(file.getFileName().toString(), Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the server and waits until it is ready. If it exits instead, its log is the failure's message. */
    void start(List<?> words, Map<String, String> environment, Callable<Boolean> ready) {
        ProcessBuilder builder = new ProcessBuilder(unprivileged(words))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile().toFile()));
        builder.environment().putAll(environment);
        try {
            Process started = builder.start();
            server = started;
            tellWatchdog(Long.toString(started.pid()));
            Await.until(words.get(0) + " is ready", () -> {
                if (!started.isAlive()) {
                    throw new AssertionError(words.get(0) + " exited at start:\n" + log());
                }
                return ready.call();
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends the server a signal and waits until it has exited. */
    void stop(String signal) {
        Process running = server;
        if (running != null) {
            if (frozen) {
                thaw();
            }
            if (running.isAlive()) {
                Command.of("sh", "-c", "kill -" + signal + " " + running.pid()).run();
            }
            Await.until("the server has exited", () -> !running.isAlive());
            server = null;
            tellWatchdog("");
        }
    }

    void freeze() {
        frozen = true;
        signalAll("STOP");
    }

    void thaw() {
        frozen = false;
        signalAll("CONT");
    }

    /** As a power cut: no process has a chance to say anything. */
    void killAll() {
        frozen = false;
        signalAll("KILL");
        stop("KILL");
    }

    /** Sends a signal to the server and to every process that it has started. */
    private void signalAll(String signal) {
        ProcessHandle running = Objects.requireNonNull(server).toHandle();
        // Stopped first, so that it starts no process that the list would miss.
        Command.of("sh", "-c", "kill -STOP " + running.pid()).run();
        StringBuilder command = new StringBuilder("kill -" + signal);
        running.descendants().forEach(child -> command.append(' ').append(child.pid()));
        Command.of("sh", "-c", command + " " + running.pid()).run();
    }

    String log() {
        try {
            return new String(Files.readAllBytes(logFile()), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        stop(stopSignal);
        try {
            watchdog.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Await.until("the scratch folder is removed", () -> !watchdog.isAlive());
    }

    static void delete(Path tree) throws IOException {
        try (Stream<Path> paths = Files.walk(tree)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private Path logFile() {
        return folder.resolve("server.log");
    }

    private void tellWatchdog(String pid) {
        try {
            watchdog.getOutputStream().write((pid + "\n").getBytes(UTF_8));
            watchdog.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
