package sqlrelay.federation.sql;

import java.util.List;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.federation.sql.Expression.TypeName;
import sqlrelay.federation.value.Type;

/** Reads the names of types, in the SQL standard's spellings and in PostgreSQL's own. */
public final class TypeParser {
    private static final int MOST_REAL_BITS = 24;
    private static final String[] FIELDS = {"year", "month", "day", "hour", "minute", "second"};

    private TypeParser() {}

    /** A type as a server's {@code format_type} writes it. */
    public static Type parse(String text, int home) {
        TypeName name = read(new Tokens(text));
        boolean isInterval = name.name().equals("interval") && !text.endsWith("]");
        return isInterval ? Type.INTERVAL : name.builtIn().orElseGet(() -> Type.other(text, home));
    }

    static TypeName read(Tokens tokens) {
        int start = tokens.peek(0).start();
        boolean isKeyword = tokens.kind() == TokenKind.WORD;
        List<String> parts = tokens.qualifiedName();
        String written = parts.get(parts.size() - 1);
        String name = isKeyword && parts.size() == 1 ? catalogName(written, tokens) : written;
        boolean isPlain = parts.size() == 1 || parts.get(0).equals("pg_catalog");
        if (name.equals("interval") && !fields(tokens).isEmpty()) {
            isPlain = false;
        }
        List<Integer> modifiers =
                tokens.isAt(0, "(") ? tokens.inParentheses(() -> tokens.list(() -> modifier(tokens))) : List.of();
        if (name.equals("time") || name.equals("timestamp")) {
            name += tokens.accept("with", "time", "zone") ? "tz" : "";
            tokens.accept("without", "time", "zone");
        } else if (name.equals("float")) {
            name = !modifiers.isEmpty() && modifiers.get(0) <= MOST_REAL_BITS ? "float4" : "float8";
            modifiers = List.of();
        } else if (name.equals("bpchar") && !written.equals(name) && modifiers.isEmpty()) {
            modifiers = List.of(1);
        }
        while (tokens.accept("[")) {
            tokens.expect("]");
            isPlain = false;
        }
        return new TypeName(name, modifiers, tokens.since(start), isPlain);
    }

    /** The words that restrict an interval, such as {@code day to second}; or empty. */
    static String fields(Tokens tokens) {
        String first = tokens.isAny(FIELDS) ? tokens.take().text() : "";
        return !first.isEmpty() && tokens.accept("to") ? first + " to " + tokens.oneOf(FIELDS) : first;
    }

    private static String catalogName(String word, Tokens tokens) {
        return switch (word) {
            case "boolean" -> "bool";
            case "smallint" -> "int2";
            case "int", "integer" -> "int4";
            case "bigint" -> "int8";
            case "real" -> "float4";
            case "decimal", "dec" -> "numeric";
            case "double" -> tokens.accept("precision") ? "float8" : word;
            case "char", "character" -> tokens.accept("varying") ? "varchar" : "bpchar";
            case "bit" -> tokens.accept("varying") ? "varbit" : word;
            default -> word;
        };
    }

    private static int modifier(Tokens tokens) {
        int sign = tokens.accept("-") ? -1 : 1;
        if (tokens.kind() != TokenKind.NUMBER || !tokens.peek(0).text().matches("\\d{1,7}")) {
            throw tokens.unexpected();
        }
        return sign * Integer.parseInt(tokens.take().text());
    }
}
