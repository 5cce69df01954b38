package sqlrelay.daemons.route;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Link;

/** A client's latest unnamed statements, so that what is known of a text serves when it is sent again. */
public final class TextCache {
    private static final int MOST_TEXTS = 32;
    private static final int LONGEST_TEXT = 2048;

    private final Map<String, Text> texts = new LinkedHashMap<>(4, 0.75f, true);
    private Link.@Nullable Reading readAs;

    /** Null if the text holds several statements. */
    public @Nullable Text single(String sql, Link.Reading reading) {
        if (!reading.equals(readAs)) {
            texts.clear();
            readAs = reading;
        }
        Text text = sql.length() > LONGEST_TEXT ? null : texts.get(sql);
        if (text != null) {
            return text;
        }
        List<Text> statements = Text.split(sql, reading);
        if (statements.size() > 1) {
            return null;
        }
        if (sql.length() <= LONGEST_TEXT) {
            if (texts.size() == MOST_TEXTS) {
                texts.remove(texts.keySet().iterator().next());
            }
            texts.put(sql, statements.get(0));
        }
        return statements.get(0);
    }
}
