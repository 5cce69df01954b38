package sqlrelay.daemons.backend.jdbc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes an in-memory database one database for the whole pool, which lasts until the back end closes. */
final class MemoryDatabases implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryDatabases.class);
    private static final Pattern SQLITE = Pattern.compile("(?i)jdbc:sqlite:((file:)?:memory:.*|.*[?&]mode=memory.*|)");
    private static final String H2 = "jdbc:h2:mem:";

    private final Map<String, String> sharedUrls = new HashMap<>();
    private final List<Connection> keepers = new ArrayList<>();
    private final List<Path> folders = new ArrayList<>();

    interface Dialler {
        Connection dial(String url) throws SQLException;
    }

    /** The URL that each connection should use; any but an in-memory one is unchanged. */
    synchronized String share(String url, Dialler owner) throws SQLException {
        String shared = sharedUrls.get(url);
        if (shared != null) {
            return shared;
        } else if (SQLITE.matcher(url).matches()) {
            // SQLite's shared memory would lock out readers during a write, so a private file stands in.
            shared = "jdbc:sqlite:" + newFolder().resolve("memory.db") + "?journal_mode=WAL&synchronous=OFF";
        } else if (url.startsWith(H2)) {
            shared = url.replaceFirst("^" + H2 + "(?=;|$)", H2 + UUID.randomUUID());
        } else {
            return url;
        }
        keepers.add(owner.dial(shared));
        sharedUrls.put(url, shared);
        return shared;
    }

    private Path newFolder() throws SQLException {
        try {
            Path folder = Files.createTempDirectory("sqlrelay-memory-");
            folders.add(folder);
            return folder;
        } catch (IOException e) {
            throw new SQLException("cannot make a temporary folder for the database: " + e, e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            for (Connection keeper : keepers) {
                keeper.close();
            }
            for (Path folder : folders) {
                try (Stream<Path> files = Files.walk(folder)) {
                    for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                        Files.delete(file);
                    }
                }
            }
        } catch (SQLException | IOException e) {
            LOG.warn("could not remove an in-memory database: {}", e.toString());
        }
    }
}
