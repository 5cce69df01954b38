package sqlrelay.relayctl.soak;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import sqlrelay.testkit.Command;

/**
 * The disk under the relay's state folder: a small tmpfs where this user may mount one. Otherwise it is made to seem full
 * by a limit of no bytes on the size of the relay's files, which also stops SQLite's.
 */
final class StateDisk implements AutoCloseable {
    /** Unmounts when its input closes, however this JVM ends. */
    private static final String MOUNT = """
            trap '' HUP INT TERM
            mount -t tmpfs -o size=16m,mode=700 sqlrelay-soak "$1" || exit
            echo mounted
            read -r _
            umount -l "$1"
            """;

    private final Path folder;
    private final Process keeper;
    private final boolean isMounted;

    StateDisk(Path folder) throws IOException {
        this.folder = Files.createDirectory(folder);
        keeper = new ProcessBuilder("sh", "-c", MOUNT, "sh", folder.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        isMounted = keeper.getInputStream().read() >= 0;
    }

    Path folder() {
        return folder;
    }

    void fill(long relayPid) {
        if (!isMounted) {
            limitFiles(relayPid, "0");
            return;
        }
        try (OutputStream filler = Files.newOutputStream(folder.resolve("filler"))) {
            filler.write(new byte[17 << 20]);
        } catch (IOException full) {
            return;
        }
        throw new AssertionError("the disk did not fill");
    }

    void free(long relayPid) throws IOException {
        if (isMounted) {
            Files.delete(folder.resolve("filler"));
        } else {
            limitFiles(relayPid, "unlimited");
        }
    }

    @Override
    public void close() throws IOException {
        keeper.getOutputStream().close();
        keeper.onExit().join();
    }

    @Override
    public String toString() {
        return isMounted ? "a tmpfs" : "a limit on file size";
    }

    private static void limitFiles(long pid, String bytes) {
        Command.of("prlimit", "--pid", pid, "--fsize=" + bytes + ":").output();
    }
}
