package sqlrelay.core.sql;

import java.util.ArrayList;
import java.util.List;

/** What a statement's placeholders are called, before any value is bound. */
public final class Placeholders {
    private Placeholders() {}

    /**
     * One name for each, in order. That of a bare {@code ?} is its position from 1.
     *
     * @param marks the characters that may start a placeholder
     */
    public static List<String> names(String sql, LexicalRules rules, String marks) {
        List<String> names = new ArrayList<>();
        for (Placeholder found : Placeholder.find(sql, rules, marks)) {
            names.add(found.name().isEmpty() ? Integer.toString(names.size() + 1) : found.name());
        }
        return names;
    }
}
