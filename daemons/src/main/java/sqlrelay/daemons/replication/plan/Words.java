package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** A text's tokens by number, for looking back and ahead. Numbers out of range stand for an empty token. */
final class Words {
    private static final int LONGEST_POSTGRES_NAME = 63;
    private static final String[] SYMBOLS = new String[256];

    static {
        Arrays.setAll(SYMBOLS, symbol -> String.valueOf((char) symbol));
    }

    /** The tokens from one number up to another. */
    record Span(int from, int to) {
        int size() {
            return to - from;
        }
    }

    private final String sql;
    private final LexicalRules rules;
    private final List<TokenKind> kinds = new ArrayList<>();
    private final List<String> words = new ArrayList<>();
    private int[] bounds = new int[64];

    Words(String sql, LexicalRules rules) {
        this.sql = sql;
        this.rules = rules;
        Lexer lexer = new Lexer(sql, rules);
        for (TokenKind kind; (kind = lexer.next()) != TokenKind.END; ) {
            if (kind != TokenKind.EXECUTABLE_MARK && !(kinds.isEmpty() && lexer.isSymbol(';'))) {
                add(lexer, kind);
            }
        }
        while (is(size() - 1, ";")) {
            kinds.remove(size() - 1);
        }
    }

    static Set<String> setOf(String spaced) {
        return Set.of(spaced.strip().split("\\s+"));
    }

    String sql() {
        return sql;
    }

    int size() {
        return kinds.size();
    }

    TokenKind kind(int at) {
        return at >= 0 && at < size() ? kinds.get(at) : TokenKind.END;
    }

    /** An unquoted word in lower case, or a symbol; otherwise empty. */
    String word(int at) {
        return at >= 0 && at < size() ? words.get(at) : "";
    }

    boolean is(int at, String word) {
        return word(at).equals(word);
    }

    boolean isName(int at) {
        return kind(at) == TokenKind.WORD || kind(at) == TokenKind.QUOTED_IDENTIFIER;
    }

    /** An identifier as the catalog is searched for it; otherwise empty. */
    String name(int at) {
        if (!isName(at)) {
            return "";
        }
        String name = kind(at) == TokenKind.WORD ? word(at) : Unquote.identifierInView(lexerAt(at));
        if (rules.family() == LexicalRules.Family.MYSQL) {
            return Unquote.lowerCase(name);
        }
        int length = Math.min(name.length(), LONGEST_POSTGRES_NAME);
        while (length > 0 && length < name.length() && (name.charAt(length) & 0xc0) == 0x80) {
            length--;
        }
        return name.substring(0, length);
    }

    /** Whether PostgreSQL may read this token as the present time. */
    boolean isMoment(int at) {
        return kind(at) == TokenKind.STRING && ClockWords.areIn(string(at));
    }

    String string(int at) {
        return Unquote.stringInView(lexerAt(at));
    }

    int start(int at) {
        return at < size() ? bounds[2 * at] : end(size() - 1);
    }

    int end(int at) {
        return at < 0 || size() == 0 ? 0 : bounds[2 * Math.min(at, size() - 1) + 1];
    }

    String text(int from, int to) {
        return from < to ? sql.substring(start(from), end(to - 1)) : "";
    }

    /** Past the dotted name that starts here. */
    int afterPath(int at) {
        int next = at + 1;
        while (is(next, ".") && isName(next + 1)) {
            next += 2;
        }
        return next;
    }

    /** Past any of these words. */
    int skip(int at, Set<String> skipped) {
        int next = at;
        while (skipped.contains(word(next))) {
            next++;
        }
        return next;
    }

    /** The first of these words outside further brackets; failing that, the bracket that closes this level, or the end. */
    int find(int from, Set<String> stops) {
        int depth = 0;
        for (int at = from; at < size(); at++) {
            if (depth == 0 && stops.contains(word(at)) && !is(at - 1, ".")) {
                return at;
            }
            depth += nesting(at);
            if (depth < 0) {
                return at;
            }
        }
        return size();
    }

    /** The bracket that closes the one here. */
    int closer(int opener) {
        return find(opener + 1, Set.of());
    }

    /** The bracket that is still open before this token, or -1. */
    int opener(int at) {
        int depth = 0;
        int back = at - 1;
        while (back >= 0 && (depth += nesting(back)) <= 0) {
            back--;
        }
        return back;
    }

    /** The parts of a range between separators that are outside brackets. */
    List<Span> split(int from, int to, String separator) {
        List<Span> parts = new ArrayList<>();
        Set<String> stop = Set.of(separator);
        for (int at = from; at < to; ) {
            int next = Math.min(to, find(at, stop));
            parts.add(new Span(at, next));
            at = next + 1;
        }
        return parts;
    }

    /** At any depth. */
    boolean hasAny(int from, int to, Set<String> wanted) {
        for (int at = from; at < to; at++) {
            if (wanted.contains(word(at))) {
                return true;
            }
        }
        return false;
    }

    boolean has(String word) {
        return words.contains(word);
    }

    int nesting(int at) {
        return is(at, "(") || is(at, "[") ? 1 : is(at, ")") || is(at, "]") ? -1 : 0;
    }

    private void add(Lexer lexer, TokenKind kind) {
        int slot = 2 * size();
        if (slot == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * slot);
        }
        bounds[slot] = lexer.start();
        bounds[slot + 1] = lexer.end();
        kinds.add(kind);
        if (kind == TokenKind.SYMBOL) {
            words.add(lexer.end() - lexer.start() == 1 ? SYMBOLS[sql.charAt(lexer.start()) & 0xff] : lexer.text());
        } else {
            words.add(kind == TokenKind.WORD ? Unquote.lowerCase(lexer.text()) : "");
        }
    }

    private Lexer lexerAt(int at) {
        Lexer lexer = new Lexer(sql, rules).seek(start(at));
        lexer.next();
        return lexer;
    }
}
