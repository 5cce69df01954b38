package sqlrelay.daemons.firewall;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Link.Reading;

/** The texts of a client's most recently used prepared statements, which must pass again when the rules change. */
final class Prepared {
    private static final int MOST_WEIGHT = 1 << 20;
    private static final int OVERHEAD = 150;

    /** {@code passed} is the rules under which it was last allowed. */
    record Text(String sql, Reading reading, Rules passed, boolean isControl) {}

    private final Map<String, Text> byName = new LinkedHashMap<>(4, 0.75f, true);
    private long weight;
    private @Nullable Rules oldestForgotten;

    @Nullable
    Text find(String name) {
        return byName.get(name);
    }

    void put(String name, Text text) {
        Text old = byName.put(name, text);
        weight += weightOf(name, text) - (old == null ? 0 : weightOf(name, old));
        Iterator<Map.Entry<String, Text>> oldest = byName.entrySet().iterator();
        while (weight > MOST_WEIGHT && byName.size() > 1) {
            Map.Entry<String, Text> dropped = oldest.next();
            weight -= weightOf(dropped.getKey(), dropped.getValue());
            oldestForgotten = oldestForgotten == null ? dropped.getValue().passed : oldestForgotten;
            oldest.remove();
        }
    }

    void remove(String name) {
        Text old = byName.remove(name);
        weight -= old == null ? 0 : weightOf(name, old);
    }

    /** Whether a name that is not here may be of a statement that never passed these rules. */
    @SuppressWarnings("ReferenceEquality") // New rules are a new object.
    boolean mayHaveForgottenUnder(Rules rules) {
        return oldestForgotten != null && oldestForgotten != rules;
    }

    private static int weightOf(String name, Text text) {
        return OVERHEAD + name.length() + text.sql.length();
    }
}
