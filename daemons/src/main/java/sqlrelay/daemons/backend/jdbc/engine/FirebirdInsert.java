package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Types;
import java.sql.SQLException;
import java.sql.PreparedStatement;
import java.sql.ParameterMetaData;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * An insert of one row of literals, with those made parameters, so that the next row can use the same prepared statement.
 * Each is cast to its literal's kind, which leaves the conversion to the column's type, and its errors, to the server.
 */
record FirebirdInsert(String text, int valuesAt, List<Value> values) {
    private static final Pattern CAST = Pattern.compile("cast\\(\\? as \\w+(\\([^)]*\\))?\\)");
    private static final Pattern EXACT_NUMBER = Pattern.compile("\\d{1,18}|(?=.{3,18}$)\\d+\\.(\\d+)");
    private static final int LONGEST_CONVERTED = 40;
    private static final int SHORT_TEXT = 255;
    private static final int LONG_TEXT = 4096;

    /** Null for any other statement. What precedes the values stays as written, and with it an error's position. */
    static @Nullable FirebirdInsert of(String sql) {
        Lexer lexer = new Lexer(sql, LexicalRules.STANDARD);
        if (!skipToValues(lexer) || sql.lastIndexOf('{', lexer.start()) >= 0) {
            return null;
        }
        int valuesAt = lexer.end();
        StringBuilder text = new StringBuilder().append(sql, 0, valuesAt);
        List<Value> values = new ArrayList<>();
        do {
            if (!lift(lexer, text, values)) {
                return null;
            }
            lexer.next();
            text.append(lexer.text());
        } while (lexer.isSymbol(','));
        return lexer.isSymbol(')') && lexer.next() == TokenKind.END && !values.isEmpty()
                ? new FirebirdInsert(text.toString(), valuesAt, values)
                : null;
    }

    /** How many bytes of text each value's column is sure to take. */
    int[] readRoom(Connection jdbc) throws SQLException {
        String bare = text.substring(0, valuesAt) + CAST.matcher(text.substring(valuesAt)).replaceAll("?");
        try (PreparedStatement statement = jdbc.prepareStatement(bare)) {
            ParameterMetaData meta = statement.getParameterMetaData();
            int[] room = new int[values.size()];
            for (int index = 0; index < room.length; index++) {
                room[index] = switch (meta.getParameterType(index + 1)) {
                    case Types.CHAR, Types.VARCHAR, Types.BINARY, Types.VARBINARY ->
                        Math.min(LONG_TEXT, meta.getPrecision(index + 1));
                    case Types.LONGVARCHAR, Types.LONGVARBINARY -> LONG_TEXT;
                    default -> LONGEST_CONVERTED;
                };
            }
            return room;
        }
    }

    /** Firebird treats a literal that is too long differently from a parameter. */
    boolean fits(int[] room) {
        for (int index = 0; index < room.length; index++) {
            byte[] bytes = values.get(index).bytes();
            if (bytes != null && bytes.length > room[index]) {
                return false;
            }
        }
        return true;
    }

    /** Moves to the parenthesis that opens them, if only names come before it. */
    private static boolean skipToValues(Lexer lexer) {
        for (lexer.next(); !lexer.isWord("values"); lexer.next()) {
            boolean isName = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER;
            if (!isName && !lexer.isSymbol('(') && !lexer.isSymbol(',') && !lexer.isSymbol(')')) {
                return false;
            }
        }
        lexer.next();
        return lexer.isSymbol('(');
    }

    private static boolean lift(Lexer lexer, StringBuilder text, List<Value> values) {
        lexer.next();
        if (lexer.isAnyWord("null", "true", "false")) {
            text.append(lexer.text());
            return true;
        }
        if (lexer.kind() == TokenKind.STRING) {
            String literal = lexer.text();
            if (literal.charAt(0) != '\'' || lexer.unterminated()) {
                return false;
            }
            byte[] bytes = literal.substring(1, literal.length() - 1)
                    .replace("''", "'")
                    .getBytes(UTF_8);
            values.add(new Value(ValueType.VARCHAR, bytes));
            text.append("cast(? as varchar(").append(bytes.length <= SHORT_TEXT ? SHORT_TEXT : LONG_TEXT);
            text.append("))");
            return true;
        }
        String sign = lexer.isSymbol('-') ? "-" : "";
        if (!sign.isEmpty()) {
            lexer.next();
        }
        Matcher number = EXACT_NUMBER.matcher(lexer.text());
        if (!number.matches()) {
            return false;
        }
        String fraction = number.group(1);
        values.add(Value.of(fraction == null ? ValueType.BIGINT : ValueType.DECIMAL, sign + number.group()));
        text.append(fraction == null ? "cast(? as bigint)" : "cast(? as numeric(18, " + fraction.length() + "))");
        return true;
    }
}
