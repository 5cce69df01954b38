package sqlrelay.federation.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.federation.value.Errors;

/** A statement's tokens, a place among them, and the limits on its size. */
final class Tokens {
    private static final int MOST_CHARACTERS = 4 << 20;
    private static final int MOST_TOKENS = 200_000;
    private static final int MOST_DEPTH = 400;
    private static final int LONGEST_NAME = 63;

    /** Words that can't name a column or a table, nor be an alias without AS. */
    private static final Set<String> RESERVED = Set.of("""
            all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate
            collation column concurrently constraint create cross current_catalog current_date current_role
            current_schema current_time current_timestamp current_user default deferrable desc distinct do else end except
            false fetch for foreign freeze from full grant group having ilike in initially inner intersect into is isnull
            join lateral leading left like limit localtime localtimestamp natural not notnull null offset on only or
            order outer overlaps placing primary references returning right select session_user similar some symmetric
            table tablesample then to trailing true union unique user using variadic verbose when where window with""".split("\\s"));

    /** Its text is a name folded or unquoted, a string's contents, or else what was written. */
    record Token(TokenKind kind, String text, int start, int end) {}

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();
    private final List<String> words = new ArrayList<>();
    private int at;
    private int depth;

    Tokens(String sql) {
        this.sql = sql;
        if (sql.length() > MOST_CHARACTERS) {
            throw Errors.tooComplex("it has over " + MOST_CHARACTERS + " characters");
        }
        Lexer lexer = new Lexer(sql, LexicalRules.POSTGRESQL);
        while (lexer.next() != TokenKind.END) {
            if (tokens.size() == MOST_TOKENS) {
                throw Errors.tooComplex("it has over " + MOST_TOKENS + " words and symbols");
            }
            lexer.joinOperator();
            String text = value(lexer);
            tokens.add(new Token(lexer.kind(), text, lexer.start(), lexer.end()));
            words.add(lexer.kind() == TokenKind.WORD ? text : lexer.text());
        }
        tokens.add(new Token(TokenKind.END, "", sql.length(), sql.length()));
    }

    private String value(Lexer lexer) {
        if (lexer.unterminated()) {
            throw Errors.of("42601", "unterminated quote or comment").withPosition(position(lexer.start()));
        }
        if (lexer.kind() == TokenKind.STRING && "bBxXnN".indexOf(sql.charAt(lexer.start())) >= 0) {
            throw Errors.unsupported("a string with the prefix " + sql.charAt(lexer.start()), "Write it as a cast.");
        }
        String text =
                switch (lexer.kind()) {
                    case WORD, QUOTED_IDENTIFIER -> shortened(Unquote.identifier(lexer));
                    case STRING -> Unquote.string(lexer);
                    default -> lexer.text();
                };
        if (text.indexOf('\0') >= 0) {
            throw Errors.of("22021", "the SQL text contains a zero byte");
        }
        return text;
    }

    private static String shortened(String name) {
        return name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) : name;
    }

    Token peek(int ahead) {
        return tokens.get(Math.min(at + ahead, tokens.size() - 1));
    }

    Token take() {
        Token token = peek(0);
        at++;
        return token;
    }

    TokenKind kind() {
        return peek(0).kind();
    }

    /** Whether this keyword or symbol is so many tokens ahead. */
    boolean isAt(int ahead, String word) {
        Token token = peek(ahead);
        return (token.kind() == TokenKind.WORD || token.kind() == TokenKind.SYMBOL)
                && token.text().equals(word);
    }

    boolean isAny(String... words) {
        return Arrays.stream(words).anyMatch(word -> isAt(0, word));
    }

    /** Takes these words if they all come next. */
    boolean accept(String... words) {
        for (int ahead = 0; ahead < words.length; ahead++) {
            if (!isAt(ahead, words[ahead])) {
                return false;
            }
        }
        at += words.length;
        return true;
    }

    void expect(String... words) {
        for (String word : words) {
            if (!accept(word)) {
                throw unexpected();
            }
        }
    }

    /** Takes one of these words. */
    String oneOf(String... words) {
        if (!isAny(words)) {
            throw unexpected();
        }
        return take().text();
    }

    void refuse(String word, String what) {
        if (isAt(0, word)) {
            throw Errors.unsupported(what).withPosition(position());
        }
    }

    boolean isName() {
        return kind() == TokenKind.QUOTED_IDENTIFIER
                || (kind() == TokenKind.WORD && !RESERVED.contains(peek(0).text()));
    }

    String name() {
        if (!isName()) {
            throw unexpected();
        }
        return take().text();
    }

    /** A name in a place where any keyword may be one. */
    String label() {
        return kind() == TokenKind.WORD ? take().text() : name();
    }

    List<String> qualifiedName() {
        List<String> parts = new ArrayList<>(List.of(name()));
        while (accept(".")) {
            parts.add(label());
        }
        return parts;
    }

    <T> List<T> list(Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        do {
            elements.add(element.get());
        } while (accept(","));
        return elements;
    }

    <T> T inParentheses(Supplier<T> contents) {
        expect("(");
        T value = nested(contents);
        expect(")");
        return value;
    }

    /** Parses something that may hold more of its own kind. Links of a chain within it count as depth too. */
    <T> T nested(Supplier<T> part) {
        int outside = depth;
        deepen();
        T value = part.get();
        depth = outside;
        return value;
    }

    void deepen() {
        if (++depth > MOST_DEPTH) {
            throw Errors.tooComplex("it is nested over " + MOST_DEPTH + " levels deep");
        }
    }

    /** The text from this offset to the end of the last token taken. */
    String since(int start) {
        return sql.substring(start, peek(-1).end());
    }

    int taken() {
        return at;
    }

    /** The tokens from this one to the last one taken, which are equal whatever their spacing and letter case. */
    List<String> wordsSince(int first) {
        return words.subList(first, at);
    }

    /** The next token's place, in characters from 1. Beyond the Basic Multilingual Plane it is a little too far. */
    int position() {
        return peek(0).start() + 1;
    }

    private int position(int offset) {
        return sql.codePointCount(0, offset) + 1;
    }

    RelayError unexpected() {
        Token token = peek(0);
        String where = token.kind() == TokenKind.END
                ? "end of input"
                : "or near \"" + sql.substring(token.start(), token.end()) + "\"";
        return Errors.of("42601", "syntax error at " + where).withPosition(position(token.start()));
    }
}
