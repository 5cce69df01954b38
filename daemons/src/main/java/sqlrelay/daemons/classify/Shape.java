package sqlrelay.daemons.classify;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * A text with each literal and comment replaced by a mark of its class: the key under which classifications and
 * the firewall's verdicts are cached. Each thread fills one again and again to look up, so only a {@link #snapshot} may
 * be stored.
 */
public final class Shape {
    // The marks lie above any view of bytes.
    private static final char LITERAL = 0x110;
    private static final char COMMENT = 0x120;
    private static final char HINT = 0x121;
    private static final char VALUE = 0x122;
    /** Unknown to clients, so that they can't choose texts that collide. */
    private static final long MULTIPLIER = ThreadLocalRandom.current().nextLong() | 1;

    private static final ThreadLocal<Shape> OF_THREAD = ThreadLocal.withInitial(Shape::new);

    /** The text that it is the shape of, unless values have been added. */
    private @Nullable String source;

    private LexicalRules rules = LexicalRules.STANDARD;
    private int variant;
    private char[] chars = {};
    private int length;
    private int hash;
    private int[] starts = {};
    private int[] ends = {};
    private Literal[] literals = {};
    private int literalCount;
    private boolean irregular;

    private Shape() {}

    /**
     * This thread's one shape, filled again. The text that it had last is not lexed again, so the firewall and the
     * classifier behind it share one reading.
     *
     * @param variant tells apart whatever else changes how the text is read
     */
    public static Shape of(String sql, LexicalRules rules, int variant) {
        Shape shape = OF_THREAD.get();
        if (!sql.equals(shape.source) || !rules.equals(shape.rules)) {
            shape.rules = rules;
            shape.read(sql);
        }
        shape.variant = variant;
        return shape;
    }

    private void read(String sql) {
        if (chars.length < 3 * sql.length()) { // Room for every value to be added again.
            chars = new char[4 * sql.length()];
        }
        source = null;
        length = 0;
        literalCount = 0;
        irregular = false;
        Lexer lexer = new Lexer(sql, rules);
        int copied = 0;
        for (TokenKind kind; (kind = lexer.nextWithComments()) != TokenKind.END; ) {
            if (lexer.unterminated() || kind == TokenKind.EXECUTABLE_MARK) {
                irregular = true;
            } else if (kind == TokenKind.NUMBER || kind == TokenKind.STRING || kind == TokenKind.COMMENT) {
                append(sql, copied, lexer.start());
                chars[length++] = mark(lexer);
                copied = lexer.end();
            } else if (kind == TokenKind.QUOTED_IDENTIFIER) {
                irregular |= Character.isLetter(sql.charAt(lexer.start()));
            }
        }
        append(sql, copied, sql.length());
        rehash();
        source = sql;
    }

    /** Narrows the key to texts that also share the values of these literals. */
    void addValues(String sql, int[] ordinals) {
        source = null;
        for (int ordinal : ordinals) {
            chars[length++] = VALUE;
            append(sql, starts[ordinal], ends[ordinal]);
        }
        rehash();
    }

    public Shape snapshot() {
        Shape copy = new Shape();
        copy.chars = Arrays.copyOf(chars, length);
        copy.rules = rules;
        copy.variant = variant;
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

    public Literal literalClass(int ordinal) {
        return literals[ordinal];
    }

    public int start(int ordinal) {
        return starts[ordinal];
    }

    public String literal(String sql, int ordinal) {
        return sql.substring(starts[ordinal], ends[ordinal]);
    }

    /**
     * Whether the text has a planner's hint, an executable comment, a name that a literal's UESCAPE could change, or an
     * unclosed token.
     */
    public boolean isIrregular() {
        return irregular;
    }

    /** The ordinals of the literals whose values matter: all of them if the facts may hang on one, or else these. */
    public int[] significantLiterals(boolean factsDependOnLiterals, int... otherwise) {
        return factsDependOnLiterals || irregular
                ? IntStream.range(0, literalCount).toArray()
                : otherwise;
    }

    @SuppressWarnings("EnumOrdinal") // The mark never leaves this process.
    private char mark(Lexer lexer) {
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
        Literal literal = Literal.of(lexer);
        starts[literalCount] = lexer.start();
        ends[literalCount] = lexer.end();
        literals[literalCount++] = literal;
        return (char) (LITERAL + literal.ordinal());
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
        return other instanceof Shape shape
                && variant == shape.variant
                && rules.equals(shape.rules)
                && Arrays.equals(chars, 0, length, shape.chars, 0, shape.length);
    }
}
