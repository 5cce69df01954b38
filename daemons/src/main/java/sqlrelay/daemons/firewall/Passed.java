package sqlrelay.daemons.firewall;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Texts that a user's rules have allowed as one plain statement, so that preparing them again takes no reading. */
final class Passed {
    private static final int MOST = 1000;
    private static final int LONGEST = 2000;

    private final Set<String> texts = ConcurrentHashMap.newKeySet();

    boolean has(String sql) {
        return sql.length() <= LONGEST && texts.contains(sql);
    }

    /** Only what every session reads alike is kept. */
    void add(String sql) {
        if (sql.length() <= LONGEST && sql.chars().noneMatch(c -> c == '\\' || c >= 0x80)) {
            if (texts.size() >= MOST) {
                texts.clear();
            }
            texts.add(sql);
        }
    }
}
