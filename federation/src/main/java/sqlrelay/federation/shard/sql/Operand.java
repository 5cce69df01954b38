package sqlrelay.federation.shard.sql;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.TokenKind;

/**
 * A literal or a parameter, told by its place, so that it serves every statement of the same shape.
 *
 * @param index which of the statement's literals or parameters, from 0
 * @param cast the type that it is cast to, or UNKNOWN
 */
public record Operand(boolean isParameter, int index, boolean isNegated, ValueType cast) {
    private static final Map<String, ValueType> CASTS = Map.ofEntries(
            Map.entry("int", ValueType.INTEGER),
            Map.entry("int2", ValueType.SMALLINT),
            Map.entry("int4", ValueType.INTEGER),
            Map.entry("int8", ValueType.BIGINT),
            Map.entry("integer", ValueType.INTEGER),
            Map.entry("smallint", ValueType.SMALLINT),
            Map.entry("bigint", ValueType.BIGINT),
            Map.entry("numeric", ValueType.DECIMAL),
            Map.entry("decimal", ValueType.DECIMAL),
            Map.entry("text", ValueType.TEXT),
            Map.entry("varchar", ValueType.VARCHAR),
            Map.entry("bpchar", ValueType.CHAR),
            Map.entry("bytea", ValueType.BINARY),
            Map.entry("uuid", ValueType.UUID),
            Map.entry("bool", ValueType.BOOLEAN),
            Map.entry("boolean", ValueType.BOOLEAN),
            Map.entry("date", ValueType.DATE),
            Map.entry("timestamp", ValueType.TIMESTAMP),
            Map.entry("timestamptz", ValueType.TIMESTAMP_WITH_ZONE));

    /** Null if the expression is anything but one value, with at most a sign and a cast. */
    public static @Nullable Operand of(Span expression) {
        Span value = expression.bare();
        String type = "";
        if (value.has(0, "cast", "(") && value.next(1) == value.size()) {
            Span inner = value.inside(1);
            if (!inner.has(inner.size() - 2, "as")) {
                return null;
            }
            type = inner.lastName();
            value = inner.sub(0, inner.size() - 2).bare();
        } else if (value.has(value.size() - 2, "::")) {
            type = value.lastName();
            value = value.sub(0, value.size() - 2).bare();
        } else if (value.size() == 2 && value.kind(0) == TokenKind.WORD && value.kind(1) == TokenKind.STRING) {
            type = value.name(0);
            value = value.after(1);
        }
        ValueType cast = type.isEmpty() ? ValueType.UNKNOWN : CASTS.get(type);
        boolean isNegated = value.has(0, "-") && value.kind(1) == TokenKind.NUMBER;
        Span token = isNegated ? value.after(1) : value;
        if (cast == null || token.size() != 1) {
            return null;
        }
        return switch (token.kind(0)) {
            case STRING, NUMBER ->
                new Operand(false, token.tokens().get(token.from()).literal(), isNegated, cast);
            case PARAMETER -> new Operand(true, parameterIndex(token.text()), false, cast);
            case WORD, QUOTED_IDENTIFIER, SYMBOL, COMMENT, EXECUTABLE_MARK, END -> null;
        };
    }

    /** From 0, or -1 for a number that no statement has. */
    public static int parameterIndex(String token) {
        String digits = token.substring(1);
        return digits.matches("\\d{1,9}") ? Integer.parseInt(digits) - 1 : -1;
    }
}
