package sqlrelay.daemons.firewall;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.daemons.classify.Shape;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Link.Reading;

/**
 * What a user's rules have allowed as one {@linkplain Script#isPlain plain} statement, and so need not judge again: the
 * texts that were prepared, which recur, and the shapes of those that were run, whose values vary.
 */
final class Passed {
    private static final int MOST = 1000;
    private static final int LONGEST = 2000;

    private final Set<String> texts = ConcurrentHashMap.newKeySet();
    private final Set<Shape> shapes = ConcurrentHashMap.newKeySet();
    private final boolean shapeDecides;
    private final Room room;

    Passed(boolean shapeDecides, Room room) {
        this.shapeDecides = shapeDecides;
        this.room = room;
    }

    /** Filters look into literals and comments, and other servers may disagree with the lexer on where those end. */
    static Passed under(Filters filters, Database database, Room room) {
        return new Passed(filters.isEmpty() && (database == Database.POSTGRESQL || database == Database.MYSQL), room);
    }

    boolean hasText(String sql) {
        return sql.length() <= LONGEST && texts.contains(sql);
    }

    /** Only what every session reads alike is kept. What a double quote means on MySQL depends on the session. */
    void addText(String sql, Reading reading) {
        boolean isMysql = reading.rules().family() == Family.MYSQL;
        if (sql.length() <= LONGEST && sql.chars().noneMatch(c -> c == '\\' || c >= 0x80 || (isMysql && c == '"'))) {
            room.add(texts, sql, sql.length());
        }
    }

    boolean hasShapeOf(String sql, Reading reading) {
        return shapeDecides
                && sql.length() <= LONGEST
                && !Readings.hasDisputedBackslash(sql, reading.characterSet())
                && shapes.contains(shapeOf(sql, reading));
    }

    void addShapeOf(String sql, Reading reading) {
        if (shapeDecides && sql.length() <= LONGEST) {
            Shape shape = shapeOf(sql, reading);
            if (!shape.isIrregular()) {
                room.add(shapes, shape.snapshot(), sql.length());
            }
        }
    }

    private static Shape shapeOf(String sql, Reading reading) {
        return Shape.of(SecondBytes.mask(sql, reading.characterSet(), reading.rules()), reading.rules(), 0);
    }

    /** The memory that an instance's users share, under their present and former rules. When it is full, all forget. */
    static final class Room {
        private static final long MOST_BYTES = 32L << 20;
        private static final int ENTRY_BYTES = 200;

        private final Set<Set<?>> filled = Collections.newSetFromMap(new IdentityHashMap<>());
        private long bytes;

        private synchronized <T> void add(Set<T> kept, T next, int length) {
            if (bytes >= MOST_BYTES) {
                filled.forEach(Set::clear);
                filled.clear();
                bytes = 0;
            } else if (kept.size() >= MOST) {
                kept.clear();
            }
            kept.add(next);
            filled.add(kept);
            bytes += ENTRY_BYTES + (long) Character.BYTES * length;
        }
    }
}
