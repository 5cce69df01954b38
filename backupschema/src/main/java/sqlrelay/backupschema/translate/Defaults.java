package sqlrelay.backupschema.translate;

import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** Translates the defaults that mean the same everywhere: a constant, and the present time. */
final class Defaults {
    private static final Pattern NOW = Pattern.compile("(?i)(now|current_timestamp|localtimestamp)(\\(\\d?\\))?");

    private Defaults() {}

    /** Empty if the default is some other expression. */
    static Optional<String> translate(Field column, Target source, Target target, UnaryOperator<String> literal) {
        ValueType type = column.type();
        if (NOW.matcher(column.defaultSql()).matches()) {
            boolean fits = type == ValueType.TIMESTAMP || type == ValueType.TIMESTAMP_WITH_ZONE;
            return fits
                    ? Optional.of(target == Target.MYSQL ? "current_timestamp(6)" : "current_timestamp")
                    : Optional.empty();
        }
        try {
            return constant(column.defaultSql(), source == Target.MYSQL ? LexicalRules.MYSQL : LexicalRules.STANDARD)
                    .filter(text -> type != ValueType.BINARY && type != ValueType.TIMESTAMP_WITH_ZONE)
                    .map(text -> write(type, Canonical.of(type, text), target, literal));
        } catch (RelayError notOfItsType) {
            return Optional.empty();
        }
    }

    private static String write(ValueType type, String value, Target target, UnaryOperator<String> literal) {
        target.check(type, value);
        if (type == ValueType.BOOLEAN && target != Target.ORACLE && target != Target.SQL_SERVER) {
            return Boolean.toString(value.equals("1"));
        }
        boolean isBare =
                type == ValueType.BOOLEAN || (type.isNumber() && Character.isDigit(value.charAt(value.length() - 1)));
        return isBare ? value : literal.apply(value);
    }

    /** A literal alone, or with the one cast that PostgreSQL adds to it. */
    private static Optional<String> constant(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        lexer.next();
        boolean negative = lexer.isSymbol('-');
        if (negative) {
            lexer.next();
        }
        String text;
        if (lexer.kind() == TokenKind.NUMBER || (!negative && lexer.isAnyWord("true", "false"))) {
            text = (negative ? "-" : "") + lexer.text();
        } else if (!negative
                && lexer.kind() == TokenKind.STRING
                && lexer.text().startsWith("'")
                && !lexer.unterminated()) {
            text = Unquote.string(lexer);
        } else {
            return Optional.empty();
        }
        return sql.substring(lexer.end()).matches("\\s*(::[\\w .\"]+(\\[])?)?") ? Optional.of(text) : Optional.empty();
    }
}
