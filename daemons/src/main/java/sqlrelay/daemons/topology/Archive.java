package sqlrelay.daemons.topology;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.sharing.connect.Dialer;
import sqlrelay.daemons.topology.Memory.Kind;

/** Saves the roles off the event loop, and says who must wait for that. Confined to the loop. */
final class Archive {
    private static final Logger LOG = LoggerFactory.getLogger(Archive.class);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final @Nullable RoleFile file;
    private final Executor loop;
    private final Runnable onSaved;
    private Map<String, Memory> saved;
    private boolean saving;
    private long failedNanos;
    private String failure = "";

    /** It reads the file, which blocks. With no file, nothing outlasts the process. */
    Archive(@Nullable RoleFile file, Executor loop, Runnable onSaved) {
        this.file = file;
        this.loop = loop;
        this.onSaved = onSaved;
        this.saved = file == null ? Map.of() : file.read();
    }

    Map<String, Memory> saved() {
        return saved;
    }

    boolean isSaving() {
        return saving;
    }

    /** Peers alone leave nothing worth a file. */
    void keep(Map<String, Memory> memories, long now) {
        RoleFile target = file;
        if (target == null
                || saving
                || memories.equals(saved)
                || (!failure.isEmpty() && now - failedNanos < RETRY_NANOS)
                || (saved.isEmpty() && memories.values().stream().allMatch(memory -> memory.kind() == Kind.WRITER))) {
            return;
        }
        saving = true;
        Dialer.BLOCKING.execute(() -> {
            try {
                target.write(memories);
                loop.execute(() -> onWritten(memories, ""));
            } catch (IOException | RelayError e) {
                loop.execute(() -> onWritten(saved, "can't write " + target.path() + " (" + e + ")"));
            }
        });
    }

    /**
     * Why this writer must wait, or empty. It waits while a server that it has superseded is not on record as such: after
     * a restart, the relay could otherwise go back to that one and leave acknowledged writes behind.
     */
    String hindrance(String writer, Map<String, Memory> memories) {
        Memory onRecord = saved.get(writer);
        boolean promoted = onRecord == null
                ? memories.values().stream().anyMatch(memory -> memory.kind() == Kind.SUPERSEDED)
                : onRecord.kind() != Kind.WRITER;
        boolean deposed = memories.entrySet().stream().anyMatch(entry -> {
            Memory before = saved.get(entry.getKey());
            return entry.getValue().kind() != Kind.WRITER && before != null && before.kind() == Kind.WRITER;
        });
        if (file == null || !(promoted || deposed)) {
            return "";
        }
        return failure.isEmpty() ? "its promotion is being recorded" : "its promotion is not recorded: " + failure;
    }

    private void onWritten(Map<String, Memory> onDisk, String newFailure) {
        saving = false;
        saved = onDisk;
        if (!newFailure.isEmpty() && !newFailure.equals(failure)) {
            LOG.error("{}; a promoted server gets no work until this succeeds", newFailure);
        }
        failure = newFailure;
        failedNanos = System.nanoTime();
        onSaved.run();
    }
}
