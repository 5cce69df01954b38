package sqlrelay.daemons.backend.mysql.state;

import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.Words;

/**
 * What FOUND_ROWS() answers, as far as the last query's text and rows tell. Few clients ask, so the server is not asked in
 * advance, and the text is read only on demand.
 */
public final class FoundRows {
    public static final long UNKNOWN = -1;
    private static final int LONGEST_KEPT = 4096;

    /** After these the server may have counted rows that the client was not sent. */
    private static final String[] COUNTING = {"select", "join", "call", "execute"};

    private static final String[] SHOWING = {"select", "with", "describe", "desc", "call", "execute"};

    /** A SHOW of these is a query of the information schema. Most others leave the count alone. */
    private static final String[] LISTINGS =
            ("tables table columns fields index indexes keys databases schemas variables"
                            + " status triggers events procedure function collation character charset engines plugins open count")
                    .split(" ");

    private long rows;
    private long boundOffset;

    /** Empty if the rows are the count. */
    private String query = "";

    private MyTextRules rules = MyTextRules.DEFAULT;

    public void set(long count) {
        rows = count;
        query = "";
    }

    public long value() {
        if (!query.isEmpty()) {
            long count = UNKNOWN;
            for (Words words = new Words(query, rules.lexical()); words.hasToken(); words.take(';')) {
                count = afterStatement(words, count);
            }
            set(count);
        }
        return rows;
    }

    /** The last result of this text had so many rows. */
    public void onRows(String sql, MyTextRules read, Facts facts, long count, long offset) {
        if (facts.count() == Facts.Count.ROWS_SENT) {
            set(count);
            return;
        }
        rows = count;
        boundOffset = offset;
        query = sql;
        rules = read;
        if (sql.length() > LONGEST_KEPT) {
            value();
        }
    }

    /** Whether the count is still the same after a text that had no result. */
    public static boolean survives(Facts facts) {
        return facts.count() == Facts.Count.KEPT || facts.relations().isEmpty();
    }

    /** Which of a query's placeholders, from 0, is its own offset; or -1. */
    static int offsetParameter(Words words, int parameterCount) {
        if (!words.is("select", "with")) {
            return -1;
        }
        int found = -1;
        int passed = 0;
        int depth = 0;
        while (words.hasToken()) {
            boolean isOffset = words.is("offset");
            boolean isOwn = depth == 0 && words.is("limit", "offset");
            depth += depthChange(words);
            words.next();
            if (isPlaceholder(words)) {
                words.next();
                found = isOwn && (isOffset || words.token().isSymbol(',')) ? passed : found;
                passed++;
            }
        }
        return passed == parameterCount ? found : -1;
    }

    private long afterStatement(Words words, long before) {
        if (words.take("set") && words.is("statement") && words.find("for")) {
            words.next();
        }
        if (words.take("show")) {
            words.take("full", "global", "session", "local");
            return words.is(LISTINGS) ? afterQuery(words) : afterOther(words, before);
        }
        if (words.is(SHOWING) || words.token().isSymbol('(')) {
            return afterQuery(words);
        }
        return afterOther(words, before);
    }

    private static long afterOther(Words words, long before) {
        long count = before;
        for (; isInStatement(words); words.next()) {
            count = words.is(COUNTING) ? UNKNOWN : count;
        }
        return count;
    }

    /** The rows that an offset skips count too. Those of a union's parts may, or may not. */
    private long afterQuery(Words words) {
        boolean hasParts = words.token().isSymbol('(');
        boolean isLimited = false;
        boolean skipsInside = false;
        long skipped = 0;
        int depth = 0;
        while (isInStatement(words)) {
            if (words.is("limit", "offset", "fetch")) {
                long offset = takeOffset(words, depth);
                isLimited |= depth == 0;
                skipsInside |= depth > 0 && offset != 0;
                skipped = depth == 0 && offset != 0 ? offset : skipped;
                continue;
            }
            hasParts |= depth == 0 && words.is("union", "except", "intersect");
            skipped = depth == 0 && isLimited && words.is("ties") ? UNKNOWN : skipped;
            depth += depthChange(words);
            words.next();
        }
        boolean isPastTheEnd = skipped > 0 && rows == 0;
        return skipped < 0 || isPastTheEnd || (hasParts && (isLimited || skipsInside)) ? UNKNOWN : skipped + rows;
    }

    /** Passes a word of a limit and its value. Gives the rows that they skip, or {@link #UNKNOWN}. */
    private long takeOffset(Words words, int depth) {
        boolean isOffset = words.is("offset");
        boolean isLimit = words.is("limit");
        words.next();
        if (isPlaceholder(words)) {
            words.next();
            return !(isOffset || words.take(',')) ? 0 : depth == 0 ? boundOffset : UNKNOWN;
        }
        long number = words.takeNumber();
        return isOffset || (isLimit && words.take(',')) ? Math.max(0, number) : 0;
    }

    private static int depthChange(Words words) {
        return words.token().isSymbol('(') ? 1 : words.token().isSymbol(')') ? -1 : 0;
    }

    private static boolean isPlaceholder(Words words) {
        return words.hasToken() && words.token().sql().charAt(words.position()) == '?';
    }

    private static boolean isInStatement(Words words) {
        return words.hasToken() && !words.token().isSymbol(';');
    }
}
