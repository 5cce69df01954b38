package sqlrelay.daemons.firewall;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.AllowListFile;
import sqlrelay.config.AllowListFile.Entry;
import sqlrelay.config.Restrictions;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;

/** The signatures that each user may send. A thread of its own saves what is learned, and follows edits of the file. */
final class AllowList {
    static final int MOST_LEARNED = 20_000;

    private static final Logger LOG = LoggerFactory.getLogger(AllowList.class);
    private static final int LONGEST_LEARNED = 64 << 10;
    private static final long POLL_MILLIS = 500;

    private final Path file;
    private final LexicalRules rules;
    private final Runnable onRead;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("allow-list", true));

    private volatile Map<String, Set<String>> byUser = new ConcurrentHashMap<>();
    private volatile boolean isFull;

    // Guarded by this, which is never held while the file is read or written.
    private final List<Entry> unsaved = new ArrayList<>();
    private int entries;
    private long bytes;

    // Guarded by the file's lock.
    private final Object fileLock = new Object();
    private String stamp = "";
    private String lastFault = "";

    AllowList(Path file, LexicalRules rules, Runnable onRead) {
        this.file = file;
        this.rules = rules;
        this.onRead = onRead;
        synchronize();
        thread.scheduleWithFixedDelay(this::synchronize, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    Path file() {
        return file;
    }

    boolean has(String user, String signature) {
        Map<String, Set<String>> lists = byUser;
        return lists.getOrDefault(user, Set.of()).contains(signature)
                || lists.getOrDefault(Restrictions.EVERYONE, Set.of()).contains(signature);
    }

    int sizeFor(String user) {
        return byUser.getOrDefault(user, Set.of()).size();
    }

    boolean isFull() {
        return isFull;
    }

    void learn(String user, String signature) {
        if (isFull || signature.length() > LONGEST_LEARNED) {
            return;
        }
        Entry entry = new Entry(user, Utf8View.toText(signature));
        if (!AllowListFile.canHold(entry) || !signaturesOf(entry.sql(), rules).equals(List.of(signature))) {
            return;
        }
        synchronized (this) {
            if (entries >= MOST_LEARNED || bytes >= AllowListFile.MOST_BYTES / 2) {
                isFull = true;
                LOG.warn("the allow-list {} is full, and learns no more; remove what is not needed", file);
            } else if (add(byUser, user, signature)) {
                unsaved.add(entry);
                entries++;
                bytes += signature.length() + user.length();
            }
        }
    }

    /** Saves what has been learned, and reads the file if it has changed. It blocks. */
    void synchronize() {
        synchronized (fileLock) {
            try {
                readIfChanged();
                save();
                lastFault = "";
            } catch (IOException | RelayError failure) {
                String fault = failure instanceof RelayError error ? error.fullText() : "can't save " + failure;
                if (!fault.equals(lastFault)) {
                    LOG.error("the allow-list stays as it was: {}", fault);
                }
                lastFault = fault;
            }
        }
    }

    CompletableFuture<Void> close() {
        CompletableFuture<Void> saved = CompletableFuture.runAsync(this::synchronize, thread);
        thread.shutdown();
        return saved;
    }

    /** A line may be a signature or a statement with its values. One that can't be read allows nothing. */
    static List<String> signaturesOf(String sql, LexicalRules rules) {
        try {
            return new Tokens(Utf8View.of(sql), rules, Set.of())
                    .statements().stream().map(Signature::of).toList();
        } catch (RelayError unreadable) {
            return List.of();
        }
    }

    private void readIfChanged() throws IOException {
        String now = stampNow();
        if (now.equals(stamp)) {
            return;
        }
        // An editor may take the file away for a moment.
        List<Entry> written = AllowListFile.read(file, stamp.isEmpty() || hasUnsaved());
        Map<String, Set<String>> read = new ConcurrentHashMap<>();
        for (Entry entry : written) {
            List<String> signatures = signaturesOf(entry.sql(), rules);
            signatures.forEach(signature -> add(read, entry.user(), signature));
            if (signatures.isEmpty()) {
                LOG.warn("the allow-list {} has a line under [{}] that is no statement", file, entry.user());
            }
        }
        long size = Files.exists(file) ? Files.size(file) : 0;
        synchronized (this) {
            unsaved.removeIf(entry -> !add(read, entry.user(), Utf8View.of(entry.sql())));
            entries = written.size() + unsaved.size();
            bytes = size
                    + unsaved.stream().mapToLong(entry -> entry.sql().length()).sum();
            byUser = read;
            isFull = false;
        }
        stamp = now;
        onRead.run();
    }

    private synchronized boolean hasUnsaved() {
        return !unsaved.isEmpty();
    }

    /** The file is read again afterwards, since someone may have edited it at the same moment. */
    private void save() throws IOException {
        List<Entry> saving;
        synchronized (this) {
            saving = new ArrayList<>(unsaved);
        }
        if (!saving.isEmpty()) {
            saving.sort(Comparator.comparing(Entry::user));
            AllowListFile.append(file, saving);
            synchronized (this) {
                unsaved.subList(0, saving.size()).clear();
            }
        }
    }

    private String stampNow() throws IOException {
        if (!Files.exists(file)) {
            return "missing";
        }
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        return attributes.lastModifiedTime() + " " + attributes.size() + " " + attributes.fileKey();
    }

    private static boolean add(Map<String, Set<String>> lists, String user, String signature) {
        return lists.computeIfAbsent(user, absent -> ConcurrentHashMap.newKeySet())
                .add(signature);
    }
}
