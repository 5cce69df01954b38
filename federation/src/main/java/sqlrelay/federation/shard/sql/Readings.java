package sqlrelay.federation.shard.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds where SQL reads the time at which its transaction or statement began. */
public final class Readings {

    private static final String[] FUNCTIONS = {"now", "transaction_timestamp", "statement_timestamp"};
    private static final String[] KEYWORDS = {
        "current_timestamp", "current_date", "current_time", "localtimestamp", "localtime"
    };
    private static final Pattern ANY =
            Pattern.compile("(?i)\\b(" + String.join("|", FUNCTIONS) + "|" + String.join("|", KEYWORDS) + ")\\b");

    private Readings() {}

    public static boolean mayBeIn(String sql) {
        return ANY.matcher(sql).find();
    }

    public static List<Span> in(Span text) {
        List<Span> readings = new ArrayList<>();
        for (int at = 0; at < text.size(); at++) {
            boolean isQualified = text.has(at - 1, ".");
            boolean isCall = List.of(FUNCTIONS).contains(text.name(at))
                    && text.has(at + 1, "(", ")")
                    && (!isQualified || text.has(at - 2, "pg_catalog"));
            if (isCall || (text.isAny(at, KEYWORDS) && !text.isAny(at - 1, ".", "as"))) {
                readings.add(text.sub(isQualified ? at - 2 : at, text.has(at + 1, "(") ? text.next(at + 1) : at + 1));
            }
        }
        return readings;
    }
}
