package sqlrelay.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** PostgreSQL from this machine's binaries. */
final class LocalPostgres implements PostgresHost {
    private final Scratch scratch = new Scratch("pg", "QUIT");
    private final Path data = scratch.folder().resolve("data");
    private final Path postgres = PostgresServer.binary("postgres");
    private final int port;

    LocalPostgres(int port) {
        this.port = port;
        Templates.fill(data, postgres, this::initialise);
    }

    /** A standby of the server on the other port. */
    LocalPostgres(int port, int primaryPort) {
        this.port = port;
        copyFrom(primaryPort);
    }

    /** Prefers the newest version in Debian's layout, whose server programs are not on PATH. */
    static Optional<Path> find(String name) {
        String[] versions = new File("/usr/lib/postgresql").list((folder, version) -> version.matches("\\d+"));
        return Command.find(
                name,
                Stream.of(versions == null ? new String[0] : versions)
                        .sorted(Comparator.<String, Integer>comparing(Integer::valueOf)
                                .reversed())
                        .map(version -> "/usr/lib/postgresql/" + version + "/bin")
                        .toArray(String[]::new));
    }

    Path socketFolder() {
        return scratch.folder();
    }

    Scratch scratch() {
        return scratch;
    }

    /** Replaces the stopped server's data with a base backup, from which it starts as a standby. */
    void copyFrom(int primaryPort) {
        Command.of("rm", "-rf", data).output();
        Command.of(Scratch.unprivileged(List.of(
                        postgres.resolveSibling("pg_basebackup"),
                        "--no-sync",
                        "--no-manifest",
                        "--checkpoint=fast",
                        "--write-recovery-conf",
                        "--host=127.0.0.1",
                        "--port=" + primaryPort,
                        "--username=" + PostgresServer.USER,
                        "--pgdata=" + data)))
                .env("PGPASSWORD", PostgresServer.PASSWORD)
                .env("PGSSLMODE", "disable")
                .in(scratch.folder())
                .output();
    }

    void killAll() {
        scratch.killAll();
        Command.of("rm", "-f", data.resolve("postmaster.pid")).output(); // It would still say "ready".
    }

    private void initialise(Path target) {
        Command.of(Scratch.unprivileged(List.of(
                        postgres.resolveSibling("initdb"),
                        "--no-sync",
                        "--wal-segsize=4",
                        "--encoding=UTF8",
                        "--locale=C.UTF-8",
                        "--auth=scram-sha-256",
                        "--username=" + PostgresServer.USER,
                        "--pwfile=" + scratch.write("password", PostgresServer.VERIFIER),
                        target)))
                .in(scratch.folder())
                .output();
    }

    @Override
    public Path write(String name, String text) {
        return scratch.write(name, text);
    }

    @Override
    public void start(List<String> arguments) {
        List<Object> words =
                new ArrayList<>(List.of(postgres, "-D", data, "-h", "127.0.0.1", "-p", port, "-k", socketFolder()));
        words.addAll(arguments);
        // The last line of this file is the server's own word on its state, as pg_ctl reads it.
        scratch.start(
                words,
                Map.of(),
                () -> Files.readString(data.resolve("postmaster.pid")).matches("(?s).*\n(ready|standby) *\n"));
    }

    @Override
    public void stop(String signal) {
        scratch.stop(signal);
    }

    @Override
    public String log() {
        return scratch.log();
    }

    @Override
    public void close() {
        scratch.close();
    }
}
