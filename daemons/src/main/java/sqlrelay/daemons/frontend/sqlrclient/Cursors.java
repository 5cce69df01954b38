package sqlrelay.daemons.frontend.sqlrclient;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session's cursors. Clients go on using an id after freeing it, even to run its SQL again; so ids are handed out in
 * rotation, and the latest freed ones keep their SQL.
 */
final class Cursors {
    private static final int IDS = 1 << 16;
    private static final int MOST_FREED = 1024;
    private static final long MOST_FREED_CHARS = 4L << 20;

    private final SessionAccess access;
    private final Profile profile;
    private final Map<Integer, Cursor> allocated = new HashMap<>();
    private final Map<Integer, Cursor> freed = new LinkedHashMap<>();
    private long freedChars;
    private int nextId;

    Cursors(SessionAccess access, Profile profile) {
        this.access = access;
        this.profile = profile;
    }

    /** A cursor that holds no result: a new one, or the one with this id, revived if need be. */
    Cursor claim(int id) {
        Cursor cursor = allocated.get(id);
        if (cursor != null) {
            close(cursor);
            return cursor;
        }
        if (allocated.size() >= profile.maxCursors()) {
            throw Errors.noCursor(
                    "all " + profile.maxCursors() + " cursors of this session are in use",
                    "Close some, or raise maxcursors.");
        }
        int chosen = id == Message.NEW_CURSOR ? unusedId() : id;
        Cursor remembered = forget(chosen);
        cursor = remembered != null && chosen == id ? remembered : new Cursor(chosen);
        allocated.put(chosen, cursor);
        return cursor;
    }

    /** The cursor with this id if it holds a result, or null. */
    @Nullable
    Cursor findOpen(int id) {
        Cursor cursor = allocated.get(id);
        return cursor != null && cursor.isOpen() ? cursor : null;
    }

    /** What the cursor's SQL was rewritten to; empty if it has none, or there are no translations. */
    String translatedSql(int id) {
        Cursor cursor = allocated.getOrDefault(id, freed.get(id));
        String sql = cursor == null ? null : cursor.sql();
        return sql == null || profile.translator().isEmpty() ? "" : sql;
    }

    void close(Cursor cursor) {
        cursor.close(access, profile.rules());
    }

    void free(int id) {
        Cursor cursor = allocated.remove(id);
        if (cursor == null) {
            return;
        }
        close(cursor);
        freed.put(id, cursor);
        freedChars += chars(cursor);
        while (freed.size() > MOST_FREED || (freedChars > MOST_FREED_CHARS && freed.size() > 1)) {
            forget(freed.keySet().iterator().next());
        }
    }

    void freeUnlessSuspended() {
        for (Cursor cursor : List.copyOf(allocated.values())) {
            if (!cursor.isSuspended()) {
                free(cursor.id());
            }
        }
    }

    void closeAll() {
        allocated.values().forEach(this::close);
    }

    private int unusedId() {
        int id;
        do {
            id = nextId;
            nextId = (nextId + 1) % IDS;
        } while (allocated.containsKey(id));
        return id;
    }

    private @Nullable Cursor forget(int id) {
        Cursor cursor = freed.remove(id);
        freedChars -= cursor == null ? 0 : chars(cursor);
        return cursor;
    }

    private static int chars(Cursor cursor) {
        String sql = cursor.sql();
        return sql == null ? 0 : sql.length();
    }
}
