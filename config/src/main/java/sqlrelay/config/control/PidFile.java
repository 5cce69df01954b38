package sqlrelay.config.control;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * A process's claim to a name: a file with its pid, which it keeps locked. The kernel drops the lock when the process
 * dies, so the number in a locked file is verified, and any other file is stale whatever it says.
 *
 * <p>Closing any descriptor of a file drops the process's locks on it, so a process must not ask about its own.
 */
public final class PidFile implements AutoCloseable {
    private static final int ATTEMPTS = 10;
    private static final long RETRY_NANOS = 10_000_000;

    private final Path path;
    private final FileChannel channel;

    private PidFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    /**
     * Takes the file for this process, replacing a stale one.
     *
     * @param what its subject, for the error if another process has it
     * @param hint that error's next step
     */
    public static PidFile claim(StateDirectory state, Path path, String what, String hint) {
        state.create();
        try {
            // Another process may hold the lock for a moment, to ask about the file or to remove it.
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE, NOFOLLOW_LINKS);
                if (channel.tryLock() != null && Files.exists(path)) {
                    read(channel).ifPresent(dead -> removeSocketOf(dead, state));
                    String pid = ProcessHandle.current().pid() + "\n";
                    channel.truncate(0).write(ByteBuffer.wrap(pid.getBytes(US_ASCII)), 0);
                    return new PidFile(path, channel);
                }
                channel.close();
                LockSupport.parkNanos(RETRY_NANOS);
            }
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "%s is already running (pid %d)"
                            .formatted(what, holder(path).orElse(0)),
                    "",
                    hint);
        } catch (IOException e) {
            throw state.unusable(e);
        }
    }

    /** The live process that holds the file, if there is one. */
    public static OptionalLong holder(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            return channel.tryLock(0, Long.MAX_VALUE, true) == null ? read(channel) : OptionalLong.empty();
        } catch (NoSuchFileException e) {
            return OptionalLong.empty();
        }
    }

    @Override
    public void close() {
        try (channel) {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            // The file is stale now, and the next start replaces it.
        }
    }

    private static OptionalLong read(FileChannel channel) throws IOException {
        ByteBuffer content = ByteBuffer.allocate(18);
        channel.read(content, 0);
        String text = US_ASCII.decode(content.flip()).toString().strip();
        return text.matches("[0-9]+") ? OptionalLong.of(Long.parseLong(text)) : OptionalLong.empty();
    }

    private static void removeSocketOf(long pid, StateDirectory state) {
        if (ProcessHandle.of(pid).isEmpty()) {
            state.controlSocket(pid).toFile().delete();
        }
    }
}
