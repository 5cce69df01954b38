package sqlrelay.daemons.frontend.postgres.neutral;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * What a statement's text says of its parameters' types, for the databases that can't tell: the column that each is
 * compared with or stored in, a cast, or a LIMIT. Drivers such as asyncpg accept only values of the type they are told.
 */
final class ParameterClues {
    private static final int MAX_TABLES = 16;
    private static final int MAX_LOOK_BACK = 2000;
    private static final Set<String> BEFORE_TABLE = Set.of("from", "join", "update", "into");
    private static final Set<String> COMPARISONS = Set.of("=", "<", ">", "!", "between");
    private static final Set<String> AFTER_OPERAND =
            Set.of("", ")", ",", "and", "or", "where", "order", "group", "limit", "returning", "for");

    /** {@code word} is in lower case and unquoted; {@code parameter} is the n of a {@code $n}, or else 0. */
    private record Token(String word, String text, boolean isName, int parameter) {}

    private static final Token NOTHING = new Token("", "", false, 0);

    private final List<Token> tokens = new ArrayList<>();
    private final List<String> tables = new ArrayList<>();

    ParameterClues(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        while (lexer.next() != TokenKind.END) {
            boolean isName = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER;
            String word = Unquote.lowerCase(isName ? Unquote.identifier(lexer) : lexer.text());
            tokens.add(new Token(word, lexer.text(), isName, Statement.parameterNumber(lexer)));
        }
        for (int at = 0; at < tokens.size() && tables.size() < MAX_TABLES; at++) {
            if (BEFORE_TABLE.contains(word(at)) && token(at + 1).isName()) {
                tables.add(token(at + 1).text()
                        + (word(at + 2).equals(".") && token(at + 3).isName()
                                ? "." + token(at + 3).text()
                                : ""));
            }
        }
    }

    /** The tables that the statement seems to use, as it writes them. */
    List<String> tables() {
        return tables;
    }

    /** Fills in the unknown types that it can. {@code columns} has those of each of {@link #tables}. */
    void infer(List<ValueType> types, List<List<Column>> columns) {
        Map<String, ValueType> byName = new HashMap<>();
        columns.stream()
                .flatMap(List::stream)
                .forEach(column -> byName.merge(
                        Unquote.lowerCase(column.name()),
                        column.type(),
                        (one, other) -> one == other ? one : ValueType.UNKNOWN));
        Map<Integer, String> stored = storedColumns(columns.isEmpty() ? List.of() : columns.get(0));
        for (int at = 0; at < tokens.size(); at++) {
            int index = token(at).parameter() - 1;
            if (index < 0 || types.get(index) != ValueType.UNKNOWN) {
                continue;
            }
            if (word(at - 1).equals("limit") || word(at - 1).equals("offset")) {
                types.set(index, ValueType.BIGINT);
            } else if (word(at - 2).equals("cast") && word(at + 1).equals("as")) {
                types.set(index, named(word(at + 2)));
            } else if (AFTER_OPERAND.contains(word(at + 1))) {
                types.set(
                        index,
                        byName.getOrDefault(
                                stored.containsKey(at) ? stored.get(at) : comparedColumn(at), ValueType.UNKNOWN));
            }
        }
    }

    /** For an INSERT: the column of each value, by the place of the value's first token. */
    private Map<Integer, String> storedColumns(List<Column> all) {
        int values = IntStream.range(0, tokens.size())
                .filter(at -> word(at).equals("values"))
                .findFirst()
                .orElse(0);
        List<String> names = new ArrayList<>();
        for (int at = values - 2; word(values - 1).equals(")") && token(at).isName(); at -= 2) {
            names.add(word(at));
            if (word(at - 1).equals("(")) {
                break;
            }
        }
        Collections.reverse(names);
        if (names.isEmpty()) {
            all.forEach(column -> names.add(Unquote.lowerCase(column.name())));
        }
        Map<Integer, String> stored = new HashMap<>();
        int depth = 0;
        int position = 0;
        for (int at = values + 1;
                values > 0 && at < tokens.size() && (depth > 0 || !token(at).isName());
                at++) {
            depth += word(at).equals("(") ? 1 : word(at).equals(")") ? -1 : 0;
            if (depth == 1 && (word(at).equals("(") || word(at).equals(","))) {
                position = word(at).equals("(") ? 0 : position + 1;
                stored.put(at + 1, position < names.size() ? names.get(position) : "");
            }
        }
        return stored;
    }

    private String comparedColumn(int parameter) {
        int at = parameter - 1;
        if (word(at).equals("and") && word(at - 2).equals("between")) {
            at -= 2;
        }
        while (word(at).equals(",") && parameter - at < MAX_LOOK_BACK) {
            at -= 2;
        }
        if (word(at).equals("(") && word(at - 1).equals("in")) {
            at -= 2;
        } else if (!COMPARISONS.contains(word(at))) {
            return "";
        }
        while (COMPARISONS.contains(word(at)) || word(at).equals("not")) {
            at--;
        }
        return token(at).isName() ? word(at) : "";
    }

    private static ValueType named(String type) {
        return switch (type) {
            case "int", "integer", "bigint", "smallint", "signed" -> ValueType.BIGINT;
            case "real", "double", "float" -> ValueType.DOUBLE;
            case "numeric", "decimal" -> ValueType.DECIMAL;
            case "blob", "binary" -> ValueType.BINARY;
            default -> ValueType.UNKNOWN;
        };
    }

    private Token token(int at) {
        return at >= 0 && at < tokens.size() ? tokens.get(at) : NOTHING;
    }

    private String word(int at) {
        return token(at).word();
    }
}
