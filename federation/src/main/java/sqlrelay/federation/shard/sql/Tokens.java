package sqlrelay.federation.shard.sql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** One statement's tokens, with its brackets matched. All text is raw, as {@link sqlrelay.core.sql.Utf8View} has it. */
public final class Tokens {
    private static final int MAX_DEPTH = 200;
    private static final int NAME_BYTES = 63;

    /** After AS, the only keywords that are not a label. */
    private static final Set<String> AFTER_AS =
            Set.of("select", "with", "values", "table", "execute", "materialized", "not", "insert", "update", "delete");

    /** @param literal how many strings and numbers come before it */
    record Token(TokenKind kind, int start, int end, String word, String name, int literal) {}

    private final String sql;
    private final LexicalRules rules;
    private final List<Token> tokens = new ArrayList<>();
    private final int[] closers;

    private Tokens(String sql, LexicalRules rules) {
        this.sql = sql;
        this.rules = rules;
        lex();
        closers = new int[tokens.size()];
        match();
    }

    /** The whole statement, without a closing semicolon. */
    public static Span of(String sql, LexicalRules rules) {
        return new Tokens(sql, rules).whole();
    }

    public Span whole() {
        int count = count();
        while (count > 0 && get(count - 1).word().equals(";")) {
            count--;
        }
        return new Span(this, 0, count);
    }

    public String sql() {
        return sql;
    }

    public LexicalRules rules() {
        return rules;
    }

    Token get(int index) {
        return tokens.get(index);
    }

    int count() {
        return tokens.size();
    }

    /** Where the last token ends, which is before any trailing comment. */
    int end() {
        return tokens.isEmpty() ? 0 : get(count() - 1).end();
    }

    /** The token that closes what this one opens, or else this one. */
    int closer(int index) {
        return closers[index];
    }

    private void lex() {
        Lexer lexer = new Lexer(sql, rules);
        String previous = "";
        int literals = 0;
        while (lexer.next() != TokenKind.END) {
            lexer.joinOperator();
            TokenKind kind = lexer.kind();
            boolean isName = kind == TokenKind.WORD || kind == TokenKind.QUOTED_IDENTIFIER;
            String name = isName && !lexer.unterminated() ? clipped(Unquote.identifierInView(lexer)) : "";
            boolean isLabel = previous.equals(".") || (previous.equals("as") && !AFTER_AS.contains(name));
            previous = kind == TokenKind.SYMBOL ? lexer.text() : kind == TokenKind.WORD && !isLabel ? name : "";
            tokens.add(new Token(kind, lexer.start(), lexer.end(), previous, name, literals));
            literals += kind == TokenKind.STRING || kind == TokenKind.NUMBER ? 1 : 0;
        }
    }

    private void match() {
        Deque<Integer> open = new ArrayDeque<>();
        for (int index = 0; index < closers.length; index++) {
            closers[index] = index;
            switch (get(index).word()) {
                case "(", "[", "case" -> open.push(index);
                case "end" -> {
                    if (isCase(open)) {
                        closers[open.pop()] = index;
                    }
                }
                case ")", "]" -> {
                    while (isCase(open)) {
                        open.pop();
                    }
                    if (!open.isEmpty()) {
                        closers[open.pop()] = index;
                    }
                }
                default -> {}
            }
            if (open.size() > MAX_DEPTH) {
                throw new RelayError(
                        ErrorKind.LIMIT_EXCEEDED, "a statement on shards may nest " + MAX_DEPTH + " brackets at most");
            }
        }
    }

    private boolean isCase(Deque<Integer> open) {
        return !open.isEmpty() && get(open.element()).word().equals("case");
    }

    private static String clipped(String name) {
        int length = Math.min(name.length(), NAME_BYTES);
        while (length > 0 && length < name.length() && (name.charAt(length) & 0xc0) == 0x80) {
            length--;
        }
        return name.substring(0, length);
    }
}
