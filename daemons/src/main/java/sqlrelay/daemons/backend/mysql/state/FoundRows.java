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

    private static final String[] SHOWING = {"select", "with", "show", "describe", "desc", "call", "execute"};

    private long rows;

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
    public void onRows(String sql, MyTextRules read, long count) {
        rows = count;
        query = sql;
        rules = read;
        if (sql.length() > LONGEST_KEPT) {
            value();
        }
    }

    /** The text had no result. Tells whether the count is still the same. */
    boolean survives(String sql, MyTextRules read, Facts facts) {
        String shortest = facts.fingerprint().endsWith("...") ? sql : facts.fingerprint();
        boolean counts = !facts.relations().isEmpty() && new Words(shortest, read.lexical()).find(COUNTING);
        if (counts) {
            set(UNKNOWN);
        }
        return !counts;
    }

    private long afterStatement(Words words, long before) {
        if (words.take("set") && words.is("statement") && words.find("for")) {
            words.next();
        }
        if (words.is(SHOWING) || words.token().isSymbol('(')) {
            return afterQuery(words);
        }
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
                long offset = takeOffset(words);
                isLimited |= depth == 0;
                skipsInside |= depth > 0 && offset != 0;
                skipped = depth == 0 && offset != 0 ? offset : skipped;
                continue;
            }
            hasParts |= depth == 0 && words.is("union", "except", "intersect");
            skipped = depth == 0 && isLimited && words.is("ties") ? UNKNOWN : skipped;
            depth += words.token().isSymbol('(') ? 1 : words.token().isSymbol(')') ? -1 : 0;
            words.next();
        }
        boolean isPastTheEnd = skipped > 0 && rows == 0;
        return skipped < 0 || isPastTheEnd || (hasParts && (isLimited || skipsInside)) ? UNKNOWN : skipped + rows;
    }

    /** Passes a word of a limit and its value. Gives the rows that they skip, or {@link #UNKNOWN} for a placeholder. */
    private static long takeOffset(Words words) {
        boolean isOffset = words.is("offset");
        boolean isLimit = words.is("limit");
        words.next();
        if (words.token().text().equals("?")) {
            words.next();
            return isOffset || words.take(',') ? UNKNOWN : 0;
        }
        long number = words.takeNumber();
        return isOffset || (isLimit && words.take(',')) ? Math.max(0, number) : 0;
    }

    private static boolean isInStatement(Words words) {
        return words.hasToken() && !words.token().isSymbol(';');
    }
}
