package sqlrelay.daemons.backend.postgres.connection;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The named statements that the relay keeps on one connection, under names of its own. */
public final class ServerStatements {
    private static final int CAPACITY = 1000;

    private static final SecureRandom RANDOM = new SecureRandom();

    /** One statement on the server, or on its way there. */
    public static final class Entry {
        private final String name;
        private @Nullable Object key;
        private boolean retired;
        private boolean rejected;

        private Entry(String name) {
            this.name = name;
        }

        public String name() {
            return name;
        }

        /** Whether it is no longer to be used for new work. */
        public boolean isRetired() {
            return retired;
        }

        /** Whether it turned out not to exist or not to be what was wanted, so that its answers don't count. */
        public boolean isRejected() {
            return rejected;
        }
    }

    /** Random, so that no client can name one of these statements. */
    private final String prefix = "relay_" + Long.toString(RANDOM.nextLong() >>> 8, 36) + "_";

    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final List<String> toClose = new ArrayList<>();
    private long serial;
    private long epoch;
    private @Nullable Object unnamed;

    /** A name that no statement or portal has between two messages. */
    public String spareName() {
        return prefix;
    }

    /** A fresh name. It must later be either kept or retired. */
    public Entry create() {
        return new Entry(prefix + ++serial);
    }

    public @Nullable Entry find(Object key) {
        return entries.get(key);
    }

    /** Makes the entry the one to use for this key. */
    public Entry keep(Object key, Entry entry) {
        entry.key = key;
        Entry replaced = entries.put(key, entry);
        if (replaced != null) {
            retire(replaced);
        }
        if (entries.size() > CAPACITY) {
            Iterator<Entry> leastRecentlyUsed = entries.values().iterator();
            retire(leastRecentlyUsed.next());
        }
        return entry;
    }

    public void retire(Entry entry) {
        if (!entry.retired) {
            entry.retired = true;
            if (entry.key != null) {
                entries.remove(entry.key, entry);
            }
            closeLater(entry.name);
        }
    }

    public void reject(Entry entry) {
        entry.rejected = true;
        retire(entry);
    }

    public void closeLater(String name) {
        toClose.add(name);
    }

    public void retireAll() {
        List.copyOf(entries.values()).forEach(this::retire);
    }

    /** The server has dropped every named statement. */
    public void forgetAll() {
        retireAll();
        toClose.clear();
    }

    /** Drops what was prepared before the catalog last changed: a new table can shadow another without the server noticing. */
    public void enterEpoch(long current) {
        if (epoch != current) {
            epoch = current;
            retireAll();
        }
    }

    /** Whose unnamed statement the server holds, if that is known. */
    public @Nullable Object unnamed() {
        return unnamed;
    }

    public void setUnnamed(@Nullable Object statement) {
        unnamed = statement;
    }

    List<String> takeNamesToClose() {
        if (toClose.isEmpty()) {
            return List.of();
        }
        List<String> names = List.copyOf(toClose);
        toClose.clear();
        return names;
    }
}
