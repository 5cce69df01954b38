package sqlrelay.client.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where cached results live, and the cache manager's work there. */
public final class CacheFolder {
    private CacheFolder() {}

    /** {@code $SQLRELAY_STATE_DIR/cache}, or else {@code sqlrelay} in the XDG cache folder. */
    public static Path standard() {
        String state = System.getenv("SQLRELAY_STATE_DIR");
        if (state != null && !state.isEmpty()) {
            return Path.of(state, "cache").toAbsolutePath();
        }
        String xdg = System.getenv("XDG_CACHE_HOME");
        Path base = xdg == null || xdg.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(xdg);
        return base.resolve("sqlrelay").toAbsolutePath();
    }

    /**
     * Removes the expired cache files directly in a folder, and nothing else: it knows them by their content, and follows
     * no links. A missing folder is empty, and files that it may not read or remove are left.
     *
     * @return how many it removed
     */
    public static int removeExpired(Path folder) throws IOException {
        int removed = 0;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                removed += removeIfExpired(file) ? 1 : 0;
            }
        } catch (NoSuchFileException noFolder) {
            return 0;
        }
        return removed;
    }

    /** Null if this is no cache file. */
    static @Nullable CacheHeader headerOf(Path file) throws IOException {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return null;
        }
        try (InputStream stream = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            return CacheHeader.read(stream);
        }
    }

    private static boolean removeIfExpired(Path file) {
        try {
            CacheHeader header = headerOf(file);
            return header != null && header.hasExpired() && Files.deleteIfExists(file);
        } catch (IOException notOurs) {
            return false;
        }
    }
}
