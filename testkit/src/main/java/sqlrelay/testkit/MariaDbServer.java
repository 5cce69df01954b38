package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A scratch MariaDB server on a free loopback port. It never outlives this JVM. */
public final class MariaDbServer implements DatabaseServer {
    /** A user with every privilege. */
    public static final String USER = "tester";

    public static final String PASSWORD = "tester-secret";

    private static final List<String> SMALL_AND_QUICK = List.of(
            "--innodb-log-file-size=8M",
            "--innodb-buffer-pool-size=32M",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-flush-method=nosync",
            "--innodb-use-native-aio=0",
            "--innodb-doublewrite=0",
            "--debug-no-sync",
            "--character-set-server=utf8mb4",
            "--skip-name-resolve");
    private static final AtomicInteger SERVER_IDS = new AtomicInteger();
    private static @Nullable MariaDbServer shared;

    private final Scratch scratch = new Scratch("mariadb", "KILL");
    private final int port = Ports.free();
    private final List<Object> command = new ArrayList<>();
    private final AtomicInteger databases = new AtomicInteger();

    private MariaDbServer(String... settings) {
        Path data = scratch.folder().resolve("data");
        Templates.fill(data, binary("mariadbd"), this::initialise);
        Path users = scratch.write(
                "users.sql",
                "set sql_log_bin = 0;\ngrant all on *.* to %s@'%%' identified by '%s' with grant option;\n"
                        .formatted(USER, PASSWORD));
        command.addAll(List.of(binary("mariadbd"), "--no-defaults", "--datadir=" + data, "--init-file=" + users));
        command.addAll(List.of("--bind-address=127.0.0.1", "--port=" + port, "--socket=" + socket()));
        command.add("--tmpdir=" + scratch.folder());
        command.addAll(SMALL_AND_QUICK);
        List.of(settings).forEach(setting -> command.add("--" + setting));
        resume();
    }

    /** The one server that this JVM's tests share. Do not stop it; take a database of your own. */
    public static synchronized MariaDbServer shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    /** A server of the caller's own. Each setting is {@code name=value}. */
    public static MariaDbServer start(String... settings) {
        return new MariaDbServer(settings);
    }

    /** A server of the caller's own that also accepts TLS. */
    public static MariaDbServer startWithTls(CertificateAuthority.Identity identity) {
        Scratch readable = new Scratch("mariadb-tls", "KILL");
        return start("ssl-cert=" + readable.copy(identity.certificate()), "ssl-key=" + readable.copy(identity.key()));
    }

    /** A server with a binary log and an id of its own, which others can {@link #follow}. */
    public static MariaDbServer startLogging(String... settings) {
        List<String> all = new ArrayList<>(List.of(
                "log-bin=log", "relay-log=relay", "log-slave-updates", "server-id=" + SERVER_IDS.incrementAndGet()));
        all.addAll(List.of(settings));
        return start(all.toArray(String[]::new));
    }

    /** Makes this server a read-only replica of another. */
    public void follow(MariaDbServer primary) {
        database("mysql")
                .execute(
                        "set global read_only = on",
                        "stop slave",
                        "change master to master_host = '127.0.0.1', master_port = %d, master_user = '%s',"
                                        .formatted(primary.port, USER)
                                + " master_password = '%s', master_use_gtid = current_pos, master_connect_retry = 1"
                                        .formatted(PASSWORD),
                        "start slave");
    }

    public static Path binary(String name) {
        return Command.require(name, "/usr/sbin");
    }

    @Override
    public int port() {
        return port;
    }

    public Path socket() {
        return scratch.folder().resolve("mariadb.sock");
    }

    @Override
    public TestDatabase createDatabase() {
        String name = "test" + databases.incrementAndGet();
        database("mysql").execute("create database " + name);
        return database(name);
    }

    @Override
    public void stop() {
        scratch.stop("TERM");
    }

    /** SIGKILL, so that no client is told. */
    @Override
    public void killHard() {
        scratch.killAll();
    }

    /** SIGSTOP: sockets stay open and nothing answers, until {@link #thaw}. */
    @Override
    public void freeze() {
        scratch.freeze();
    }

    @Override
    public void thaw() {
        scratch.thaw();
    }

    /** Starts the stopped server again, with the same port and data. */
    @Override
    public void resume() {
        scratch.start(command, Map.of(), () -> {
            database("mysql").connect().close();
            return true;
        });
    }

    @Override
    public void close() {
        scratch.close();
    }

    /** A database that exists already, such as {@code mysql}. */
    public TestDatabase database(String name) {
        return ScratchDatabase.of(
                "mysql",
                "host=127.0.0.1;port=%d;db=%s".formatted(port, name),
                "jdbc:mariadb://127.0.0.1:%d/%s".formatted(port, name),
                USER,
                PASSWORD);
    }

    private void initialise(Path data) {
        List<Object> words = new ArrayList<>(
                List.of(binary("mariadb-install-db"), "--no-defaults", "--datadir=" + data, "--skip-test-db"));
        words.addAll(SMALL_AND_QUICK);
        Command.of(Scratch.unprivileged(words)).in(scratch.folder()).output();
    }
}
