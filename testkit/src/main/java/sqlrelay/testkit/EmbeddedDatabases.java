package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** Scratch databases of the engines that run inside the JVM. */
public final class EmbeddedDatabases {
    private static final Scratch FILES = new Scratch("embedded", "TERM");
    private static final AtomicInteger COUNT = new AtomicInteger();

    private EmbeddedDatabases() {}

    public static TestDatabase sqlite() {
        Path file = FILES.folder().resolve("test" + COUNT.incrementAndGet() + ".sqlite");
        return new ScratchDatabase("sqlite", "db=" + file, "jdbc:sqlite:" + file + "?busy_timeout=5000", "", "");
    }

    /** An in-memory database, which only a relay in this JVM can reach. */
    public static TestDatabase h2() {
        String name = "mem:test" + COUNT.incrementAndGet();
        TestDatabase database = ScratchDatabase.of("h2", "db=" + name, "jdbc:h2:" + name, "tester", "tester-secret");
        database.execute("set db_close_delay -1");
        return database;
    }
}
