package sqlrelay.testkit;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A scratch Firebird server on a free loopback port. It never outlives this JVM. */
public final class FirebirdServer {
    public static final String USER = "SYSDBA";
    public static final String PASSWORD = "tester-secret";

    private static @Nullable FirebirdServer shared;

    private final Scratch scratch = new Scratch("firebird", "KILL");
    private final int port = Ports.free();
    private final AtomicInteger databases = new AtomicInteger();

    private FirebirdServer() {
        Path folder = scratch.folder();
        Path security = folder.resolve("security.fdb");
        Map<String, String> environment = Map.of(
                "FIREBIRD", folder.toString(), "FIREBIRD_LOCK", folder.toString(), "FIREBIRD_TMP", folder.toString());
        scratch.write("firebird.conf", """
                RemoteBindAddress = 127.0.0.1
                RemoteServicePort = %d
                SecurityDatabase = %s
                """.formatted(port, security));
        scratch.write("databases.conf", "");
        scratch.write("plugins.conf", "");
        Command.of(Scratch.unprivileged(List.of(Command.require("isql-fb"), "-quiet", "-bail", "-user", USER)))
                .env(environment)
                .in(folder)
                .input("create database '%s'; create user %s password '%s'; commit;\n"
                        .formatted(security, USER, PASSWORD))
                .output();
        scratch.start(List.of(Command.require("firebird", "/usr/sbin")), environment, () -> Ports.isListening(port));
    }

    /** The one server that this JVM's tests share. */
    public static synchronized FirebirdServer shared() {
        if (shared == null) {
            shared = new FirebirdServer();
        }
        return shared;
    }

    public TestDatabase createDatabase() {
        Path file = scratch.folder().resolve("test" + databases.incrementAndGet() + ".fdb");
        String url = "jdbc:firebird://127.0.0.1:%d/%s?encoding=UTF8".formatted(port, file);
        try {
            DriverManager.getConnection(
                            url + "&createDatabaseIfNotExist=true&set_db_charset@create=UTF8&force_write@create=0",
                            USER,
                            PASSWORD)
                    .close();
        } catch (SQLException e) {
            throw new AssertionError("could not create " + file + "\n" + scratch.log(), e);
        }
        return ScratchDatabase.of("firebird", "db=127.0.0.1/%d:%s".formatted(port, file), url, USER, PASSWORD);
    }
}
