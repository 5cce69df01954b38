package sqlrelay.daemons.backend.jdbc.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * An insert of one row of plain literals, which is how a driver that pastes its values sends a batch.
 *
 * @param around the text before, between and after the values
 */
record LiteralInsert(List<String> around, List<Value> values) {
    private static final Pattern EXACT_NUMBER = Pattern.compile("\\d{1,18}|(?=.{3,18}$)\\d+(\\.)\\d+");

    /** Null for any other statement. */
    static @Nullable LiteralInsert of(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        if (!skipToValues(lexer) || sql.lastIndexOf('{', lexer.start()) >= 0) {
            return null;
        }
        List<String> around = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        int copied = 0;
        do {
            lexer.next();
            if (!lexer.isAnyWord("null", "true", "false")) {
                around.add(sql.substring(copied, lexer.start()));
                Value value = lexer.kind() == TokenKind.STRING ? string(lexer) : number(lexer);
                if (value == null) {
                    return null;
                }
                values.add(value);
                copied = lexer.end();
            }
            lexer.next();
        } while (lexer.isSymbol(','));
        around.add(sql.substring(copied));
        boolean isAll = lexer.isSymbol(')') && lexer.next() == TokenKind.END;
        return isAll && !values.isEmpty() && sql.indexOf('\0') < 0 ? new LiteralInsert(around, values) : null;
    }

    /** The statement with something else in each value's place. */
    String text(Function<Value, String> placeholder) {
        StringBuilder text = new StringBuilder(around.get(0));
        for (int index = 0; index < values.size(); index++) {
            text.append(placeholder.apply(values.get(index))).append(around.get(index + 1));
        }
        return text.toString();
    }

    /** Moves to the parenthesis that opens them, if only names come before it. */
    private static boolean skipToValues(Lexer lexer) {
        for (lexer.next(); !lexer.isWord("values"); lexer.next()) {
            boolean fits =
                    switch (lexer.kind()) {
                        case WORD -> !lexer.isAnyWord("select", "table");
                        case QUOTED_IDENTIFIER -> true;
                        case SYMBOL -> "(,).".indexOf(lexer.sql().charAt(lexer.start())) >= 0;
                        case STRING, NUMBER, PARAMETER, COMMENT, EXECUTABLE_MARK, END -> false;
                    };
            if (!fits) {
                return false;
            }
        }
        lexer.next();
        return lexer.isSymbol('(');
    }

    private static @Nullable Value string(Lexer lexer) {
        boolean isPlain = lexer.sql().charAt(lexer.start()) == '\'' && !lexer.unterminated();
        return isPlain ? Value.of(ValueType.VARCHAR, Unquote.string(lexer)) : null;
    }

    private static @Nullable Value number(Lexer lexer) {
        String sign = lexer.isSymbol('-') ? "-" : "";
        if (!sign.isEmpty()) {
            lexer.next();
        }
        Matcher number = EXACT_NUMBER.matcher(lexer.text());
        if (!number.matches()) {
            return null;
        }
        String text = sign + number.group();
        if (number.group(1) != null) {
            return Value.of(ValueType.DECIMAL, text);
        }
        long whole = Long.parseLong(text);
        return Value.of(whole == (int) whole ? ValueType.INTEGER : ValueType.BIGINT, text);
    }
}
