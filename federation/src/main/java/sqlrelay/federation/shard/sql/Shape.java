package sqlrelay.federation.shard.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** A statement's text parted, in one pass, from its literals and comments. Statements with equal keys differ in those alone. */
public final class Shape {
    private final Lexer lexer;
    private final String key;
    private int[] literalStarts = new int[4];

    public Shape(String sql, LexicalRules rules) {
        lexer = new Lexer(sql, rules);
        StringBuilder text = new StringBuilder(sql.length() + 8);
        int copied = 0;
        int count = 0;
        for (TokenKind kind; (kind = lexer.nextWithComments()) != TokenKind.END; ) {
            if (kind == TokenKind.COMMENT && !lexer.unterminated()) {
                text.append(sql.substring(copied, lexer.start())).append(' ');
                copied = lexer.end();
            } else if (kind == TokenKind.STRING || kind == TokenKind.NUMBER) {
                if (count == literalStarts.length) {
                    literalStarts = Arrays.copyOf(literalStarts, 2 * count);
                }
                literalStarts[count++] = lexer.start();
                // No statement holds a zero byte, so nothing else looks like this mark.
                text.append(sql.substring(copied, lexer.start()))
                        .append('\0')
                        .append(kind == TokenKind.STRING ? 's' : 'n');
                copied = lexer.end();
            }
        }
        key = copied == 0 ? sql : text.append(sql.substring(copied)).toString();
    }

    public String key() {
        return key;
    }

    /** A literal's value: DECIMAL for a number, UNKNOWN for a string. Null for a string with a type of its own. */
    public @Nullable Value literal(Operand operand) {
        if (lexer.seek(literalStarts[operand.index()]).next() == TokenKind.NUMBER) {
            return Value.of(ValueType.DECIMAL, operand.isNegated() ? "-" + lexer.text() : lexer.text());
        }
        boolean isPlain = "'$eE".indexOf(lexer.sql().charAt(lexer.start())) >= 0 && !lexer.unterminated();
        return isPlain
                ? new Value(ValueType.UNKNOWN, Unquote.stringInView(lexer).getBytes(ISO_8859_1))
                : null;
    }
}
