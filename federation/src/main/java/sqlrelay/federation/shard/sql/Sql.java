package sqlrelay.federation.shard.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.value.Texts;

/** Writes SQL for the shards. What it writes reads the same under any setting. */
public final class Sql {
    private Sql() {}

    public static String name(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String names(Collection<String> identifiers) {
        return identifiers.stream().map(Sql::name).collect(joining(", "));
    }

    /** An untyped literal. */
    public static String literal(@Nullable String text) {
        return Dialect.POSTGRES.quoted(text);
    }

    /** A result's value as raw text. */
    public static @Nullable String raw(Row row, int column) {
        byte[] bytes = row.bytes(column);
        return bytes == null ? null : new String(bytes, ISO_8859_1);
    }

    /** A result's value, as an untyped literal. */
    public static String literal(Row row, int index, Column column) {
        byte[] bytes = column.type() == ValueType.BINARY ? row.bytes(index) : null;
        return literal(bytes == null ? raw(row, index) : Texts.ofBytes(bytes));
    }

    public static String cast(String expression, String type) {
        return "CAST(" + expression + " AS " + type + ")";
    }

    /** An expression for the text of a date or time, in ISO's form under any DateStyle. */
    public static String isoText(String moment) {
        return "pg_catalog.translate(pg_catalog.to_json(" + moment + ")::pg_catalog.text, 'T\"', ' ')";
    }

    /** An expression for the text of a whole row of what has this alias. */
    public static String image(String alias) {
        return "CAST(ROW(" + alias + ".*) AS pg_catalog.text)";
    }

    /** The rows of a table that these texts of whole rows stand for, as an item of a FROM clause. */
    public static String rows(Collection<String> images, String rowType) {
        return images.stream()
                .map(Sql::literal)
                .collect(joining(",", "pg_catalog.unnest(CAST(ARRAY[", "] AS " + rowType + "[]))"));
    }

    /**
     * Numbers the parameters of SQL made from parts of another statement afresh, since it may not use them all.
     *
     * @param used gets the former index of each
     */
    public static String renumbered(String sql, LexicalRules rules, int parameterCount, List<Integer> used) {
        if (parameterCount == 0) {
            return sql;
        }
        StringBuilder text = new StringBuilder(sql.length());
        Map<Integer, Integer> numbers = new HashMap<>();
        int copied = 0;
        for (Lexer lexer = new Lexer(sql, rules); lexer.next() != TokenKind.END; ) {
            int index = lexer.kind() == TokenKind.PARAMETER ? Operand.parameterIndex(lexer.text()) : -1;
            if (index >= 0 && index < parameterCount) {
                if (numbers.putIfAbsent(index, used.size() + 1) == null) {
                    used.add(index);
                }
                text.append(sql, copied, lexer.start()).append('$').append(numbers.get(index));
                copied = lexer.end();
            }
        }
        return text.append(sql, copied, sql.length()).toString();
    }
}
