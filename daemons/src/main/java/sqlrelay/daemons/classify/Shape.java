package sqlrelay.daemons.classify;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * A text with each literal and comment replaced by a mark of its class: the key under which classifications are
 * cached. Each thread fills one again and again to look up, so only a {@link #snapshot} may be stored.
 */
public final class Shape {
    // The marks lie above any view of bytes.
    private static final char RULES = 0x200;
    private static final char LITERAL = 0x110;
    private static final char COMMENT = 0x120;
    private static final char HINT = 0x121;
    private static final char VALUE = 0x122;
    /** Unknown to clients, so that they can't choose texts that collide. */
    private static final long MULTIPLIER = ThreadLocalRandom.current().nextLong() | 1;

    private char[] chars = {};
    private int length;
    private int hash;
    private int[] starts = {};
    private int[] ends = {};
    private int[] literals = {};
    private int literalCount;
    private boolean irregular;

    void read(String sql, LexicalRules rules, int variant, ToIntFunction<Lexer> literalClass) {
        if (chars.length < 3 * sql.length() + 1) { // Room for every value to be added again.
            chars = new char[4 * sql.length() + 1];
        }
        chars[0] = (char)
                (RULES + (rules.backslashEscapes() ? 1 : 0) + (rules.doubleQuotedStrings() ? 2 : 0) + 4 * variant);
        length = 1;
        literalCount = 0;
        irregular = false;
        Lexer lexer = new Lexer(sql, rules);
        int copied = 0;
        for (TokenKind kind; (kind = lexer.nextWithComments()) != TokenKind.END; ) {
            if (lexer.unterminated()) {
                irregular = true;
            } else if (kind == TokenKind.NUMBER || kind == TokenKind.STRING || kind == TokenKind.COMMENT) {
                append(sql, copied, lexer.start());
                chars[length++] = mark(lexer, literalClass);
                copied = lexer.end();
            } else if (kind == TokenKind.QUOTED_IDENTIFIER) {
                irregular |= Character.isLetter(sql.charAt(lexer.start()));
            }
        }
        append(sql, copied, sql.length());
        rehash();
    }

    /** Narrows the key to texts that also share the values of these literals. */
    void addValues(String sql, int[] ordinals) {
        for (int ordinal : ordinals) {
            chars[length++] = VALUE;
            append(sql, starts[ordinal], ends[ordinal]);
        }
        rehash();
    }

    Shape snapshot() {
        Shape copy = new Shape();
        copy.chars = Arrays.copyOf(chars, length);
        copy.length = length;
        copy.hash = hash;
        return copy;
    }

    public int length() {
        return length;
    }

    public int literalCount() {
        return literalCount;
    }

    public int literalClass(int ordinal) {
        return literals[ordinal];
    }

    public int start(int ordinal) {
        return starts[ordinal];
    }

    public String literal(String sql, int ordinal) {
        return sql.substring(starts[ordinal], ends[ordinal]);
    }

    /** Whether the text has a planner's hint, a name that a literal's UESCAPE could change, or an unclosed token. */
    public boolean isIrregular() {
        return irregular;
    }

    /** The ordinals of the literals whose values matter: all of them if the facts may hang on one, or else these. */
    public int[] significantLiterals(boolean factsDependOnLiterals, int... otherwise) {
        return factsDependOnLiterals || irregular
                ? IntStream.range(0, literalCount).toArray()
                : otherwise;
    }

    private char mark(Lexer lexer, ToIntFunction<Lexer> literalClass) {
        if (lexer.kind() == TokenKind.COMMENT) {
            boolean hint = lexer.sql().startsWith("/*+", lexer.start());
            irregular |= hint;
            return hint ? HINT : COMMENT;
        }
        if (literalCount == starts.length) {
            starts = Arrays.copyOf(starts, 2 * literalCount + 8);
            ends = Arrays.copyOf(ends, starts.length);
            literals = Arrays.copyOf(literals, starts.length);
        }
        int literal = literalClass.applyAsInt(lexer);
        starts[literalCount] = lexer.start();
        ends[literalCount] = lexer.end();
        literals[literalCount++] = literal;
        return (char) (LITERAL + literal);
    }

    private void append(String sql, int from, int to) {
        sql.getChars(from, to, chars, length);
        length += to - from;
    }

    private void rehash() {
        long sum = length;
        int at = 0;
        for (; at + 4 <= length; at += 4) {
            long four =
                    chars[at] | (long) chars[at + 1] << 16 | (long) chars[at + 2] << 32 | (long) chars[at + 3] << 48;
            sum = Long.rotateLeft((sum + four) * MULTIPLIER, 29);
        }
        for (; at < length; at++) {
            sum = Long.rotateLeft((sum + chars[at]) * MULTIPLIER, 29);
        }
        hash = Long.hashCode(sum);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Shape shape && Arrays.equals(chars, 0, length, shape.chars, 0, shape.length);
    }
}
