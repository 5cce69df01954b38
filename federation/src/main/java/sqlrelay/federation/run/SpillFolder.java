package sqlrelay.federation.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The folder for an engine's spill files, which only this user can read. It is made on first use. */
final class SpillFolder {
    private static final Logger LOG = LoggerFactory.getLogger(SpillFolder.class);
    private static final Pattern NAME = Pattern.compile("sqlrelay-spill-(\\d{1,10})-\\d+");

    private final Path parent;
    private final long mostBytes;
    private volatile @Nullable Path folder;

    /** A limit of 0 leaves it to the free space. */
    SpillFolder(Path parent, int mostMegabytes) {
        this.parent = parent;
        this.mostBytes = mostMegabytes == 0 ? Long.MAX_VALUE : (long) mostMegabytes << 20;
    }

    synchronized Path path() {
        Path made = folder;
        if (made == null) {
            made = make();
            folder = made;
        }
        return made;
    }

    long bytes() {
        return entries(folder).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    boolean hasRoomFor(long more) {
        return bytes() + more <= mostBytes && more <= path().toFile().getUsableSpace() / 10;
    }

    /** DuckDB marks a folder that it has spilled to, against others that share it. None does. */
    void removeMarks() {
        entries(folder).stream()
                .filter(file -> file.toString().endsWith("_owner"))
                .forEach(file -> file.toFile().delete());
    }

    void remove() {
        Path made = folder;
        if (made != null) {
            delete(made);
        }
    }

    /** Those that dead relays left are removed. */
    private Path make() {
        for (Path old : entries(parent)) {
            Matcher name = NAME.matcher(old.getFileName().toString());
            if (name.matches()
                    && !Files.isSymbolicLink(old)
                    && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
                delete(old);
            }
        }
        try {
            return Files.createTempDirectory(
                    Files.createDirectories(parent),
                    "sqlrelay-spill-" + ProcessHandle.current().pid() + "-");
        } catch (IOException failure) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "can't make a spill folder in " + parent,
                    failure.toString(),
                    "Set spilldirectory to a folder that the relay may write.");
        }
    }

    private static void delete(Path spill) {
        if (!entries(spill).stream().allMatch(file -> file.toFile().delete())
                || !spill.toFile().delete()) {
            LOG.debug("could not remove {}", spill);
        }
    }

    private static List<Path> entries(@Nullable Path parent) {
        String[] names = parent == null ? null : parent.toFile().list();
        return parent == null || names == null
                ? List.of()
                : Arrays.stream(names).map(parent::resolve).toList();
    }
}
