package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * Works out the types of a select list's expressions from their text, which SQLite does not. The type of a name is
 * asked of SQLite, by compiling the query with that name alone as its select list. UNKNOWN means that it can't be told.
 */
final class SqliteInference {
    private static final int DEEPEST = 20;
    private static final int MOST_LOOKUPS = 200;
    private static final Set<String> AFTER_LIST =
            words("from where group having window order limit union intersect except");
    private static final Set<String> PREDICATES =
            words("= < > ! and or not is isnull notnull in like glob regexp match between exists");
    private static final Set<String> LIKE_ARGUMENTS = words("min max coalesce ifnull abs likely unlikely");
    private static final Set<String> LIKE_FIRST_ARGUMENT = words("nullif lag lead first_value last_value nth_value");
    private static final Set<String> INTEGER_FUNCTIONS = words("""
            count length octet_length instr unicode random sign changes total_changes last_insert_rowid
            row_number rank dense_rank ntile json_array_length json_valid""");
    private static final Set<String> REAL_FUNCTIONS =
            words("avg total round julianday percent_rank cume_dist sqrt pow power exp ln log pi");
    private static final Set<String> TEXT_FUNCTIONS = words("""
            lower upper trim ltrim rtrim replace printf format quote hex typeof char concat concat_ws group_concat
            string_agg date time datetime strftime sqlite_version json json_array json_object json_group_array""");

    /** A token, or a whole parenthesis or CASE with its contents. */
    private record Part(TokenKind kind, String text, int start, int end, List<Part> inside) {
        boolean is(String word) {
            return text.equals(word) && (kind == TokenKind.WORD || kind == TokenKind.SYMBOL);
        }

        boolean isAny(Set<String> words) {
            return words.contains(text) && is(text);
        }

        boolean isName() {
            return kind == TokenKind.WORD || kind == TokenKind.QUOTED_IDENTIFIER;
        }
    }

    private final Connection connection;
    private final String sql;
    private final List<ValueType> parameters;
    private final List<Integer> placeholderStarts = new ArrayList<>();
    private int lookups;

    private SqliteInference(Connection connection, String sql, List<ValueType> parameters) {
        this.connection = connection;
        this.sql = sql;
        this.parameters = parameters;
    }

    static List<ValueType> columns(Connection connection, String sql, int count, List<ValueType> parameters) {
        SqliteInference inference = new SqliteInference(connection, sql, parameters);
        return inference.query(inference.parts(new Lexer(sql, LexicalRules.SQLITE), "", 0), count);
    }

    private List<Part> parts(Lexer lexer, String closer, int depth) {
        List<Part> parts = new ArrayList<>();
        while (lexer.next() != TokenKind.END) {
            Part part = new Part(lexer.kind(), Unquote.lowerCase(lexer.text()), lexer.start(), lexer.end(), List.of());
            if (part.is(closer)) {
                break;
            } else if (part.is("?")) {
                placeholderStarts.add(part.start);
            } else if ((part.is("(") || part.is("case")) && depth < DEEPEST) {
                List<Part> inside = parts(lexer, part.is("(") ? ")" : "end", depth + 1);
                part = new Part(part.kind, part.text, part.start, lexer.end(), inside);
            }
            parts.add(part);
        }
        return parts;
    }

    /** The common types of every SELECT in a compound query. */
    private List<ValueType> query(List<Part> parts, int count) {
        List<ValueType> types = new ArrayList<>(Collections.nCopies(count, ValueType.UNKNOWN));
        List<List<Part>> selects = split(parts, words("union intersect except"));
        String prefix = "";
        for (List<Part> select : selects) {
            int first = indexOf(select, Set.of("select"), 0);
            if (first >= select.size() - 1) {
                continue;
            }
            prefix = select.get(0).is("with") ? sql.substring(select.get(0).start, select.get(first).start) : prefix;
            int end = indexOf(select, AFTER_LIST, first);
            int from = end < select.size() && select.get(end).is("from") ? end : select.size();
            int fromEnd = indexOf(select, words("where group having window order limit"), from);
            Scope scope = new Scope(prefix, text(select.subList(from, fromEnd)));
            int skip = select.get(first + 1).isAny(words("distinct all")) ? 2 : 1;
            List<List<Part>> items = split(select.subList(Math.min(first + skip, end), end), Set.of(","));
            for (int item = 0; item < items.size(); item++) {
                int column = place(items, item, count);
                if (column >= 0) {
                    types.set(column, SqliteTypes.common(types.get(column), scope.type(withoutAlias(items.get(item)))));
                }
            }
        }
        return types;
    }

    /** Items before the first star count from the left and those after the last from the right; others have no place. */
    private static int place(List<List<Part>> items, int item, int count) {
        Predicate<List<Part>> isStar =
                parts -> !parts.isEmpty() && parts.get(parts.size() - 1).is("*");
        if (items.subList(0, item + 1).stream().noneMatch(isStar)) {
            return item < count ? item : -1;
        }
        return items.subList(item, items.size()).stream().noneMatch(isStar) ? count - (items.size() - item) : -1;
    }

    private static List<Part> withoutAlias(List<Part> item) {
        int size = item.size();
        if (size > 2 && item.get(size - 2).is("as")) {
            return item.subList(0, size - 2);
        }
        boolean followsValue = size > 1
                && (item.get(size - 2).kind != TokenKind.SYMBOL
                        || item.get(size - 2).isAny(words("( ?")))
                && !item.get(size - 2).isAny(PREDICATES)
                && !item.get(size - 2).isAny(words("over collate"));
        return followsValue && item.get(size - 1).isName() ? item.subList(0, size - 1) : item;
    }

    /** The WITH and FROM clauses that give names their meaning. */
    private final class Scope {
        private final String with;
        private final String from;

        Scope(String with, String from) {
            this.with = with;
            this.from = from;
        }

        ValueType type(List<Part> parts) {
            if (parts.isEmpty() || text(parts).contains("->")) {
                return ValueType.UNKNOWN;
            } else if (indexOf(parts, PREDICATES, 0) < parts.size()) {
                return ValueType.BIGINT;
            }
            List<List<Part>> operands = split(parts, words("+ - * / %"));
            if (operands.size() > 1) {
                List<ValueType> types = operands.stream()
                        .filter(each -> !each.isEmpty())
                        .map(this::type)
                        .toList();
                return types.contains(ValueType.DOUBLE)
                        ? ValueType.DOUBLE
                        : types.stream().allMatch(ValueType.BIGINT::equals) ? ValueType.BIGINT : ValueType.DECIMAL;
            } else if (indexOf(parts, words("| & ~"), 0) < parts.size()) {
                return text(parts).contains("||") ? ValueType.TEXT : ValueType.BIGINT;
            }
            return operand(parts);
        }

        private ValueType operand(List<Part> parts) {
            Part first = parts.get(0);
            if (first.kind == TokenKind.NUMBER) {
                return first.text.matches("\\d{1,18}|0x.*") ? ValueType.BIGINT : ValueType.DOUBLE;
            } else if (first.kind == TokenKind.STRING) {
                return first.text.startsWith("x") ? ValueType.BINARY : ValueType.TEXT;
            } else if (first.is("?")) {
                int index = placeholderStarts.indexOf(first.start);
                return index < parameters.size() ? stored(parameters.get(index)) : ValueType.UNKNOWN;
            } else if (first.is("(")) {
                boolean isQuery = !first.inside.isEmpty() && first.inside.get(0).isAny(words("select with"));
                return isQuery ? query(first.inside, 1).get(0) : type(first.inside);
            } else if (first.is("case")) {
                return branches(first.inside);
            } else if (first.isAny(words("true false"))) {
                return ValueType.BIGINT;
            } else if (parts.size() > 1 && parts.get(1).is("(")) {
                return call(first.text, parts.get(1).inside);
            }
            return first.isName() && !first.is("null") ? lookUp(text(parts)) : ValueType.UNKNOWN;
        }

        private ValueType branches(List<Part> parts) {
            List<List<Part>> results = new ArrayList<>();
            for (List<Part> branch : split(parts, Set.of("when"))) {
                List<List<Part>> pieces = split(branch, words("then else"));
                results.addAll(pieces.subList(1, pieces.size()));
            }
            return common(results);
        }

        private ValueType call(String name, List<Part> inside) {
            boolean distinct = !inside.isEmpty() && inside.get(0).is("distinct");
            List<List<Part>> arguments = split(inside.subList(distinct ? 1 : 0, inside.size()), Set.of(","));
            if (name.equals("cast")) {
                ValueType named =
                        SqliteTypes.declared(text(inside.subList(indexOf(inside, Set.of("as"), 0), inside.size())));
                return named.isNumber() || named == ValueType.BINARY
                        ? named
                        : named == ValueType.TEXT || named == ValueType.VARCHAR ? ValueType.TEXT : ValueType.DECIMAL;
            } else if (name.equals("sum")) {
                ValueType summed = common(arguments);
                return summed.isNumber() ? summed : ValueType.DECIMAL;
            } else if (name.equals("iif")) {
                return common(arguments.subList(1, arguments.size()));
            } else if (LIKE_FIRST_ARGUMENT.contains(name) || LIKE_ARGUMENTS.contains(name)) {
                return common(LIKE_ARGUMENTS.contains(name) ? arguments : arguments.subList(0, 1));
            } else if (INTEGER_FUNCTIONS.contains(name) || REAL_FUNCTIONS.contains(name)) {
                return REAL_FUNCTIONS.contains(name) ? ValueType.DOUBLE : ValueType.BIGINT;
            }
            return TEXT_FUNCTIONS.contains(name) ? ValueType.TEXT : ValueType.UNKNOWN;
        }

        /** One unknown alternative makes the whole unknown, unless it is NULL. */
        private ValueType common(List<List<Part>> alternatives) {
            List<ValueType> types = alternatives.stream()
                    .filter(each -> each.size() != 1 || !each.get(0).is("null"))
                    .map(this::type)
                    .toList();
            return types.contains(ValueType.UNKNOWN)
                    ? ValueType.UNKNOWN
                    : types.stream().reduce(ValueType.UNKNOWN, SqliteTypes::common);
        }

        private ValueType lookUp(String name) {
            if (++lookups > MOST_LOOKUPS) {
                return ValueType.UNKNOWN;
            }
            try (PreparedStatement probe = connection.prepareStatement(with + "select " + name + " " + from)) {
                return SqliteTypes.declared(SqliteRows.declarations(probe)[0]);
            } catch (SQLException notAColumnHere) {
                return ValueType.UNKNOWN;
            }
        }
    }

    private static ValueType stored(ValueType bound) {
        return switch (bound) {
            case BOOLEAN, SMALLINT, INTEGER, BIGINT -> ValueType.BIGINT;
            case REAL, DOUBLE -> ValueType.DOUBLE;
            case DECIMAL, BINARY, UNKNOWN -> bound;
            default -> ValueType.TEXT;
        };
    }

    private String text(List<Part> parts) {
        return parts.isEmpty() ? "" : sql.substring(parts.get(0).start, parts.get(parts.size() - 1).end);
    }

    /** The first of these words at or after {@code from}, or the size. */
    private static int indexOf(List<Part> parts, Set<String> words, int from) {
        int index = from;
        while (index < parts.size() && !parts.get(index).isAny(words)) {
            index++;
        }
        return index;
    }

    private static List<List<Part>> split(List<Part> parts, Set<String> separators) {
        List<List<Part>> pieces = new ArrayList<>();
        for (int start = 0, end; start <= parts.size(); start = end + 1) {
            end = indexOf(parts, separators, start);
            pieces.add(parts.subList(start, end));
        }
        return pieces;
    }

    private static Set<String> words(String list) {
        return Sharing.words(list);
    }
}
