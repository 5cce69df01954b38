package sqlrelay.daemons.firewall;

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

    Passed(boolean shapeDecides) {
        this.shapeDecides = shapeDecides;
    }

    /** Filters look into literals and comments, and other servers may disagree with the lexer on where those end. */
    static Passed under(Filters filters, Database database) {
        return new Passed(filters.isEmpty() && (database == Database.POSTGRESQL || database == Database.MYSQL));
    }

    boolean hasText(String sql) {
        return sql.length() <= LONGEST && texts.contains(sql);
    }

    /** Only what every session reads alike is kept. What a double quote means on MySQL depends on the session. */
    void addText(String sql, Reading reading) {
        boolean isMysql = reading.rules().family() == Family.MYSQL;
        if (sql.length() <= LONGEST && sql.chars().noneMatch(c -> c == '\\' || c >= 0x80 || (isMysql && c == '"'))) {
            add(texts, sql);
        }
    }

    boolean hasShapeOf(String sql, Reading reading) {
        return shapeDecides && sql.length() <= LONGEST && shapes.contains(shapeOf(sql, reading));
    }

    void addShapeOf(String sql, Reading reading) {
        if (shapeDecides && sql.length() <= LONGEST) {
            Shape shape = shapeOf(sql, reading);
            if (!shape.isIrregular()) {
                add(shapes, shape.snapshot());
            }
        }
    }

    private static Shape shapeOf(String sql, Reading reading) {
        return Shape.of(SecondBytes.mask(sql, reading.characterSet(), reading.rules()), reading.rules(), 0);
    }

    private static <T> void add(Set<T> kept, T next) {
        if (kept.size() >= MOST) {
            kept.clear();
        }
        kept.add(next);
    }
}
