package sqlrelay.daemons.classify.mysql;

import java.util.Arrays;
import java.util.List;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;

/** Turns a client's text into one of the same length that the lexer reads as the server reads the original. */
public final class PlainText {
    private static final String OLDEST_VERSION = "5.6.99";

    private PlainText() {}

    static String of(String sql, MyTextRules rules, ServerVersion server) {
        String text = SecondBytes.mask(sql, rules.characterSet(), rules.lexical());
        return text.indexOf('!') < 0 ? text : resolveComments(text, rules.lexical(), server, false);
    }

    /**
     * Blanks only what stands in the comments that the server skips, so that a statement's bounds still take in its marks.
     *
     * @param version as in the server's greeting
     */
    public static String withoutSkipped(String sql, LexicalRules rules, String version) {
        return sql.indexOf('!') < 0 ? sql : withoutSkipped(sql, rules, ServerVersion.of(version));
    }

    static String withoutSkipped(String sql, LexicalRules rules, ServerVersion server) {
        return resolveComments(sql, rules, server, true);
    }

    /**
     * For those who split a text without knowing its server's version.
     *
     * @throws RelayError if its statements end in other places on a server that skips the comments for newer ones
     */
    public static void requireOneSplit(String sql, LexicalRules rules) {
        if (rules.family() != LexicalRules.Family.MYSQL || sql.indexOf(';') < 0) {
            return;
        }
        String skipping = withoutSkipped(sql, rules, OLDEST_VERSION);
        if (!skipping.equals(sql) && !ends(skipping, rules).equals(ends(sql, rules))) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "where these statements end depends on whether the server skips a versioned comment",
                    "",
                    "Take quotes and semicolons out of the comment.");
        }
    }

    private static List<Integer> ends(String sql, LexicalRules rules) {
        return StatementSplitter.split(sql, rules).stream()
                .map(StatementSplitter.Statement::next)
                .toList();
    }

    /** Blanks the marks of the executable comments that the server runs, and the whole of the others. */
    private static String resolveComments(String sql, LexicalRules rules, ServerVersion server, boolean keepsMarks) {
        if (!sql.contains("/*!") && !sql.contains("/*M!")) {
            return sql;
        }
        char[] text = sql.toCharArray();
        Lexer lexer = new Lexer(sql, rules);
        boolean running = false;
        while (lexer.nextWithComments() != TokenKind.END) {
            int start = lexer.start();
            int end = start;
            if (lexer.kind() == TokenKind.EXECUTABLE_MARK) {
                boolean forMariaDb = sql.charAt(start + 2) == 'M';
                int digits = start + (forMariaDb ? 4 : 3);
                end = lexer.end();
                if (server.runs(end == digits ? 0 : Integer.parseInt(sql, digits, end, 10), forMariaDb)) {
                    running = true;
                } else {
                    end = skippedEnd(sql, end, server.mariaDb() || !forMariaDb);
                }
            } else if (running && sql.startsWith("*/", start)) {
                running = false;
                end = start + 2;
            }
            if (end > start) {
                if (!keepsMarks) {
                    Arrays.fill(text, start, end, ' ');
                    if (sql.startsWith("--", start - 2)) {
                        text[start] = '+'; // Before a blank, two minus signs would start a comment.
                    }
                } else if (lexer.kind() == TokenKind.EXECUTABLE_MARK && end - 2 > lexer.end()) {
                    Arrays.fill(text, lexer.end(), end - 2, ' ');
                }
                lexer = new Lexer(sql, rules).seek(end);
            }
        }
        return new String(text);
    }

    /** Quotes mean nothing in a skipped comment, and it may hold ordinary ones. */
    private static int skippedEnd(String sql, int from, boolean nests) {
        boolean inner = false;
        for (int at = from; at < sql.length(); at++) {
            if (nests && !inner && sql.startsWith("/*", at)) {
                inner = true;
                at++;
            } else if (sql.startsWith("*/", at)) {
                if (!inner) {
                    return at + 2;
                }
                inner = false;
                at++;
            }
        }
        return sql.length();
    }
}
