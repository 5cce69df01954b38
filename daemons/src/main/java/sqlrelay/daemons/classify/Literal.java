package sqlrelay.daemons.classify;

import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.TokenKind;

/**
 * A literal's class, which with the tokens around it fixes the type that PostgreSQL gives it. Of other servers' literals
 * it only tells numbers from strings.
 */
public enum Literal {
    INT4(23),
    INT8(20),
    /** An integer too large for int8. */
    NUMERIC(1700),
    /** An ordinary quoted string, whose type comes from its place. */
    STRING(0),
    /** Any other number, which is never lifted. */
    OTHER_NUMBER(0),
    /** Any other string, which is never lifted. */
    OTHER_STRING(0);

    private static final String INT4_LIMIT = "2147483648";
    private static final String INT8_LIMIT = "9223372036854775808";

    private final int type;

    Literal(int type) {
        this.type = type;
    }

    /** The type to declare for a parameter that stands in for it. */
    public int type() {
        return type;
    }

    public boolean isInteger() {
        return type != 0;
    }

    static Literal of(Lexer lexer) {
        if (lexer.rules().family() != Family.POSTGRESQL) {
            return lexer.kind() == TokenKind.STRING ? OTHER_STRING : OTHER_NUMBER;
        }
        String sql = lexer.sql();
        int start = lexer.start();
        if (lexer.kind() == TokenKind.STRING) {
            return sql.charAt(start) == '\'' ? STRING : OTHER_STRING;
        }
        int end = lexer.end();
        for (int at = start; at < end; at++) {
            if (sql.charAt(at) < '0' || sql.charAt(at) > '9') {
                return OTHER_NUMBER;
            }
        }
        if (end - start < INT4_LIMIT.length()) {
            return INT4;
        }
        String digits = lexer.text();
        // The type of a limit itself depends on its sign.
        if (digits.charAt(0) == '0' || digits.equals(INT4_LIMIT) || digits.equals(INT8_LIMIT)) {
            return OTHER_NUMBER;
        }
        return isBelow(digits, INT4_LIMIT) ? INT4 : isBelow(digits, INT8_LIMIT) ? INT8 : NUMERIC;
    }

    private static boolean isBelow(String digits, String limit) {
        return digits.length() == limit.length() ? digits.compareTo(limit) < 0 : digits.length() < limit.length();
    }
}
