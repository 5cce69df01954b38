package sqlrelay.client.jdbc;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * JDBC's SQL in the database's own form.
 *
 * @param parameterCount how many {@code ?} it had
 * @param isQuery whether it is a single statement that does no more than read rows, and so may be streamed
 * @param returnsKeys whether the rows that it returns are generated keys
 */
record JdbcSql(String text, int parameterCount, boolean isQuery, boolean changesRows, boolean returnsKeys) {

    /**
     * How to write for one database.
     *
     * @param placeholderPrefix what goes before a placeholder's number, or empty to leave it as {@code ?}
     * @param expandsEscapes false where the relay's own JDBC driver sees to the escapes in braces
     */
    record Target(Product product, LexicalRules rules, String placeholderPrefix, boolean expandsEscapes) {
        Target withoutEscapes() {
            return new Target(product, rules, placeholderPrefix, false);
        }
    }

    /** Takes the names of the generated keys that are wanted: empty for all, and null for none. */
    static JdbcSql of(String sql, Target target, boolean hasParameters, @Nullable List<String> keys) {
        return new Translation(sql, target, hasParameters).run(keys);
    }

    private static final class Translation {
        private static final Map<String, String> POSTGRESQL_FUNCTIONS = Map.of(
                "ucase",
                "upper",
                "lcase",
                "lower",
                "ifnull",
                "coalesce",
                "truncate",
                "trunc",
                "rand",
                "random",
                "char",
                "chr",
                "log",
                "ln",
                "log10",
                "log",
                "database",
                "current_database");
        private static final Map<String, String> SQLITE_FUNCTIONS =
                Map.of("ucase", "upper", "lcase", "lower", "curdate", "date", "curtime", "time", "now", "datetime");

        private final String sql;
        private final Target target;
        private final boolean hasParameters;
        private final Lexer lexer;
        private final StringBuilder text = new StringBuilder();
        private int copied;
        private int parameterCount;
        private int openEscapes;

        Translation(String sql, Target target, boolean hasParameters) {
            this.sql = sql;
            this.target = target;
            this.hasParameters = hasParameters;
            this.lexer = new Lexer(sql, target.rules());
        }

        JdbcSql run(@Nullable List<String> keys) {
            lexer.next();
            boolean reads = lexer.isAnyWord("select", "values", "table", "with");
            boolean changes = lexer.isAnyWord("insert", "update", "delete", "merge", "replace");
            boolean startsWithWith = lexer.isWord("with");
            boolean hasReturning = false;
            boolean ended = false;
            boolean several = false;
            int depth = 0;
            int lastTokenEnd = 0;
            for (; lexer.kind() != TokenKind.END; lexer.next()) {
                ended |= lexer.isSymbol(';');
                if (!lexer.isSymbol(';')) {
                    several |= ended;
                    depth += lexer.isSymbol('(') ? 1 : lexer.isSymbol(')') ? -1 : 0;
                    boolean writes = startsWithWith && lexer.isAnyWord("insert", "update", "delete", "merge");
                    changes |= writes && depth == 0 && !sql.regionMatches(true, lastTokenEnd - 3, "for", 0, 3);
                    reads &= !writes && !lexer.isWord("into");
                    hasReturning |= depth == 0 && lexer.isWord("returning");
                    translateToken();
                    lastTokenEnd = lexer.end();
                }
            }
            changes &= !several;
            // SQLite's own driver gives the row id alone, unless columns are named.
            boolean byClause = keys != null
                    && changes
                    && target.product().hasReturning()
                    && (hasReturning || !keys.isEmpty() || target.product() == Product.POSTGRESQL);
            if (keys != null && byClause && !hasReturning) {
                String columns = keys.stream().map(target.product()::quote).collect(Collectors.joining(", "));
                replace(lastTokenEnd, lastTokenEnd, " returning " + (keys.isEmpty() ? "*" : columns));
            }
            String result =
                    copied == 0 ? sql : text.append(sql, copied, sql.length()).toString();
            return new JdbcSql(result, parameterCount, reads && !several, changes, byClause);
        }

        private void translateToken() {
            if (hasParameters && lexer.isSymbol('?')) {
                placeholder();
            } else if (target.expandsEscapes() && lexer.isSymbol('{')) {
                escape();
            } else if (openEscapes > 0 && lexer.isSymbol('}')) {
                openEscapes--;
                replace(lexer.start(), lexer.end(), " ");
            }
        }

        private void placeholder() {
            int start = lexer.start();
            if (target.product() == Product.POSTGRESQL && sql.startsWith("??", start)) {
                lexer.next();
                replace(start, lexer.end(), "?");
                return;
            }
            parameterCount++;
            if (!target.placeholderPrefix().isEmpty()) {
                String numbered = target.placeholderPrefix() + parameterCount;
                replace(start, lexer.end(), spaceIfWordAt(start - 1) + numbered + spaceIfWordAt(lexer.end()));
            }
        }

        private void escape() {
            int start = lexer.start();
            Lexer ahead = new Lexer(sql, target.rules()).seek(lexer.end());
            ahead.next();
            boolean typed = target.product() == Product.POSTGRESQL;
            String replacement =
                    switch (ahead.text().toLowerCase(Locale.ROOT)) {
                        case "d" -> typed ? "date" : "";
                        case "t" -> typed ? "time" : "";
                        case "ts" -> typed ? "timestamp" : "";
                        case "escape", "limit", "call" -> ahead.text();
                        case "oj", "fn" -> "";
                        default -> null;
                    };
            if (replacement != null) {
                openEscapes++;
                lexer.next();
                replace(start, lexer.end(), " " + replacement);
                if (lexer.isWord("fn") && ahead.next() == TokenKind.WORD) {
                    lexer.next();
                    String name = lexer.text().toLowerCase(Locale.ROOT);
                    replace(
                            lexer.start(),
                            lexer.end(),
                            (typed ? POSTGRESQL_FUNCTIONS : SQLITE_FUNCTIONS).getOrDefault(name, name));
                }
            }
        }

        private String spaceIfWordAt(int index) {
            return index >= 0 && index < sql.length() && Character.isJavaIdentifierPart(sql.charAt(index)) ? " " : "";
        }

        private void replace(int start, int end, String replacement) {
            text.append(sql, copied, start).append(replacement);
            copied = end;
        }
    }
}
