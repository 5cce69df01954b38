package sqlrelay.daemons.backend.mysql.neutral;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.mywire.Words;

/**
 * {@code INSERT INTO table [(columns)] VALUES (?, ...)} and nothing more, so each execution that succeeds adds one row.
 *
 * @param table as written
 * @param name the table's, without quotes, after its database's if that is given
 * @param columns in lower case; none if it names none
 */
record PlainInsert(String table, List<String> name, List<String> columns) {
    /** For {@link #keyParameter}: the table has no AUTO_INCREMENT column. */
    static final int NO_KEY = -1;

    /** For {@link #keyParameter}: the server gives every row its key. */
    static final int GENERATED_KEY = -2;

    static @Nullable PlainInsert of(String sql, LexicalRules rules) {
        Words words = new Words(sql, rules);
        if (sql.contains("/*!") || sql.contains("/*M!") || !words.take("insert") || !words.take("into")) {
            return null;
        }
        int start = words.position();
        List<String> name = takeNames(words, '.');
        String table = words.since(start);
        List<String> columns = List.of();
        if (words.take('(')) {
            columns = takeNames(words, ',').stream().map(PlainInsert::lowerCase).toList();
            words.take(')');
        }
        if (name.isEmpty() || !words.take("values") || !words.take('(')) {
            return null;
        }
        do {
            if (!words.take('?')) {
                return null;
            }
        } while (words.take(','));
        return words.take(')') && words.takeEnd() ? new PlainInsert(table, name, columns) : null;
    }

    /** The table's name in lower case, without its database. */
    String bareName() {
        return lowerCase(name.get(name.size() - 1));
    }

    /** An expression for whether the table has an insert trigger. */
    String hasTrigger() {
        return "EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = %s AND event_object_table = %s"
                        .formatted(
                                name.size() > 1 ? literal(name.get(0)) : "DATABASE()",
                                literal(name.get(name.size() - 1)))
                + " AND event_manipulation = 'INSERT')";
    }

    /**
     * Which parameter goes to the AUTO_INCREMENT column, by the text of SHOW CREATE TABLE. It is empty if that can't be
     * told, or if the table is not InnoDB's.
     */
    OptionalInt keyParameter(String definition, LexicalRules rules) {
        Words words = new Words(definition, rules);
        String column = "";
        String key = null;
        int depth = 0;
        while (words.hasToken() && !(depth == 0 && words.is("engine"))) {
            key = depth == 1 && words.is("auto_increment") ? column : key;
            depth += words.token().isSymbol('(') ? 1 : words.token().isSymbol(')') ? -1 : 0;
            if (depth == 1 && (words.take('(') || words.take(','))) {
                column = words.isIdentifier() ? lowerCase(takeName(words)) : "";
            } else {
                words.next();
            }
        }
        if (!words.take("engine") || !words.take('=') || !words.is("innodb") || (key != null && columns.isEmpty())) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(key == null ? NO_KEY : columns.contains(key) ? columns.indexOf(key) : GENERATED_KEY);
    }

    private static List<String> takeNames(Words words, char separator) {
        List<String> names = new ArrayList<>();
        while (words.isIdentifier()) {
            names.add(takeName(words));
            if (!words.take(separator)) {
                break;
            }
        }
        return names;
    }

    private static String takeName(Words words) {
        return String.valueOf(words.takeValue());
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    private static String literal(String name) {
        return MySettings.literal(Utf8View.of(name));
    }
}
