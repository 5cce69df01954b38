package sqlrelay.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A scratch PostgreSQL server on a free loopback port, with SCRAM logins. It never outlives this JVM. */
public final class PostgresServer implements DatabaseServer {
    /** The superuser. */
    public static final String USER = "tester";

    public static final String PASSWORD = "tester-secret";

    /** The password, hashed once. The usual 4,096 rounds take most of a login's time, and tests log in all the time. */
    static final String VERIFIER = "SCRAM-SHA-256$1:c3FscmVsYXktdGVzdGtpdA==$"
            + "V8UKuH0cuBfbSpoXrCJsMsgNXhCCzb4mmZ/+6ys6bG8=:Pv44RjmDTteEwhTndWruzoXzjoMtqoBYF1cYc9eL+1I=";

    private static final List<String> DEFAULTS = List.of(
            "fsync=off",
            "full_page_writes=off",
            "max_connections=200",
            "shared_buffers=32MB",
            "dynamic_shared_memory_type=mmap",
            "jit=off",
            "timezone=UTC");
    private static @Nullable PostgresServer shared;

    private final int port = Ports.free();
    private final PostgresHost host;
    private final List<String> arguments = new ArrayList<>();
    private final AtomicInteger databases = new AtomicInteger();

    private PostgresServer(
            CertificateAuthority.@Nullable Identity tls, @Nullable PostgresServer primary, String... settings) {
        if (primary != null) {
            host = new LocalPostgres(port, primary.port);
        } else if (LocalPostgres.find("postgres").isPresent()) {
            host = new LocalPostgres(port);
        } else if (Docker.isAvailable()) {
            host = new ContainerPostgres(port);
        } else {
            throw new AssertionError("PostgreSQL is not installed and Docker is not running: ./test installs it");
        }
        DEFAULTS.forEach(this::set);
        set("hba_file=" + writeHba());
        if (tls != null) {
            set("ssl=on");
            set("ssl_cert_file=" + install(tls.certificate()));
            set("ssl_key_file=" + install(tls.key()));
        }
        List.of(settings).forEach(this::set);
        host.start(arguments);
    }

    /** The one server that this JVM's tests share. Do not stop or reconfigure it; take a database of your own. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    /** A server of the caller's own. Each setting is {@code name=value}. */
    public static PostgresServer start(String... settings) {
        return new PostgresServer(null, null, settings);
    }

    /** A server of the caller's own that also accepts TLS. */
    public static PostgresServer startWithTls(CertificateAuthority.Identity identity, String... settings) {
        return new PostgresServer(identity, null, settings);
    }

    /** A new server that streams from this one. */
    public PostgresServer startStandby(String... settings) {
        return new PostgresServer(null, this, settings);
    }

    /** Makes a login cost what it does in real use, as a benchmark needs. */
    public PostgresServer withUsualLogins() {
        database("postgres").execute("alter role %s password '%s'".formatted(USER, PASSWORD));
        return this;
    }

    /** The path of one of PostgreSQL's programs, such as psql or pgbench. */
    public static Path binary(String name) {
        return LocalPostgres.find(name)
                .orElseThrow(() -> new AssertionError(name + " is not installed: ./test installs it"));
    }

    @Override
    public int port() {
        return port;
    }

    /** The folder that holds the server's Unix socket. */
    public Path socketFolder() {
        return local().socketFolder();
    }

    /** A new, empty database, logged in to as the superuser. {@code -Dsqlrelay.locale} names an installed locale for it. */
    @Override
    public PostgresDatabase createDatabase() {
        return createDatabase("test" + databases.incrementAndGet());
    }

    public PostgresDatabase createDatabase(String name) {
        String locale = System.getProperty("sqlrelay.locale");
        database("postgres")
                .execute("create database \"" + name + "\""
                        + (locale == null ? "" : " template template0 locale '" + locale + "'"));
        return database(name);
    }

    /** A database that exists already, such as {@code postgres}. */
    public PostgresDatabase database(String name) {
        return new PostgresDatabase(this, name, USER, PASSWORD);
    }

    /** Puts these pg_hba.conf lines ahead of the default ones, and restarts the server so that they hold. */
    public void setHba(String... lines) {
        writeHba(lines);
        stop();
        resume();
    }

    /** Copies a file to where the server can read it, and returns the path to use in a setting. */
    public Path install(Path file) {
        try {
            return host.write(file.getFileName().toString(), Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Changes a {@code name=value} setting for the next {@link #resume}. */
    public void set(String setting) {
        arguments.add("-c");
        arguments.add(setting);
    }

    /** A fast shutdown: clients are told, and transactions roll back. */
    @Override
    public void stop() {
        host.stop("INT");
    }

    /** A crash: every server process ends at once, and the next start recovers from the log. */
    public void kill() {
        host.stop("QUIT");
    }

    /** SIGKILL for every server process, so that no client is told. */
    @Override
    public void killHard() {
        local().killAll();
    }

    /** SIGSTOP for every server process: sockets stay open and nothing answers, until {@link #thaw}. */
    @Override
    public void freeze() {
        local().scratch().freeze();
    }

    @Override
    public void thaw() {
        local().scratch().thaw();
    }

    /** Starts the stopped server again on the same port, as a fresh standby of another. */
    public void resumeAsStandbyOf(PostgresServer primary) {
        local().copyFrom(primary.port);
        resume();
    }

    /** Starts the stopped server again, with the same port and data. */
    @Override
    public void resume() {
        host.start(arguments);
    }

    public String log() {
        return host.log();
    }

    @Override
    public void close() {
        host.close();
    }

    private LocalPostgres local() {
        if (host instanceof LocalPostgres local) {
            return local;
        }
        throw new AssertionError("this can't be done with a server in a container: install PostgreSQL");
    }

    private Path writeHba(String... lines) {
        return host.write("pg_hba.conf", String.join("\n", lines) + """

                local all all scram-sha-256
                host all all all scram-sha-256
                host replication all all scram-sha-256
                """);
    }
}
