package sqlrelay.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs a program to its end, under a time limit, and captures what it wrote. */
public final class Command {
    private final ProcessBuilder builder;
    private String input = "";
    private Duration timeout = Duration.ofSeconds(60);

    public record Result(int exitCode, String stdout, String stderr) {}

    private Command(List<String> words) {
        builder = new ProcessBuilder(words);
    }

    /** Each word is turned to text, so paths and numbers can be passed as they are. */
    public static Command of(Object... words) {
        return of(Arrays.asList(words));
    }

    public static Command of(List<?> words) {
        return new Command(words.stream().map(String::valueOf).toList());
    }

    /** Looks for a program in the given folders, then on PATH. */
    public static Optional<Path> find(String name, String... folders) {
        String path = System.getenv().getOrDefault("PATH", "");
        return Stream.concat(Stream.of(folders), Stream.of(path.split(File.pathSeparator)))
                .map(folder -> Path.of(folder, name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** As {@link #find}, but a missing program is a failure. */
    public static Path require(String name, String... folders) {
        return find(name, folders)
                .orElseThrow(() -> new AssertionError(name + " is not installed: ./test installs it"));
    }

    public Command env(String name, String value) {
        return env(Map.of(name, value));
    }

    public Command env(Map<String, String> variables) {
        builder.environment().putAll(variables);
        return this;
    }

    public Command in(Path folder) {
        builder.directory(folder.toFile());
        return this;
    }

    public Command input(String text) {
        input = text;
        return this;
    }

    public Command timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    /** Returns the standard output, and fails unless the exit status is 0. */
    public String output() {
        Result result = run();
        if (result.exitCode() != 0) {
            throw new AssertionError("%s exited with %d:%n%s%s"
                    .formatted(builder.command(), result.exitCode(), result.stdout(), result.stderr()));
        }
        return result.stdout();
    }

    public Result run() {
        try {
            Path folder = Files.createTempDirectory("sqlrelay-command");
            try {
                return run(
                        Files.writeString(folder.resolve("in"), input), folder.resolve("out"), folder.resolve("err"));
            } finally {
                Scratch.delete(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Result run(Path in, Path out, Path err) throws IOException {
        Process process = builder.redirectInput(in.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new AssertionError("%s ran for over %d ms:%n%s%s"
                        .formatted(builder.command(), timeout.toMillis(), read(out), read(err)));
            }
            return new Result(process.exitValue(), read(out), read(err));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted while running " + builder.command(), e);
        } finally {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        }
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8);
    }
}
