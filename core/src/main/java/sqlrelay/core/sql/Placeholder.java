package sqlrelay.core.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import sqlrelay.core.sql.LexicalRules.Family;

/**
 * A stretch of SQL that looks like a placeholder. Whether it is one depends on the binds that come with the SQL.
 *
 * @param name what follows the mark; empty for a bare {@code ?}
 * @param maySlice whether it could also be an array slice without a lower bound, as in {@code a[:n]}
 */
record Placeholder(char mark, String name, int start, int end, boolean maySlice) {
    /** Words that an operand follows, so that a mark after them is no operator. */
    private static final Set<String> BEFORE_OPERAND = Set.of("""
            all and any as asymmetric between both by case default distinct else escape first for from groups having
            ilike in interval leading like limit next not offset on or placing range return returning rows select set
            similar symmetric then to trailing using values variadic when where zone""".split("\\s"));

    boolean isNumbered() {
        return isNumber(name);
    }

    static boolean isNumber(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) < '0' || text.charAt(at) > '9') {
                return false;
            }
        }
        return !text.isEmpty();
    }

    static List<Placeholder> find(String sql, LexicalRules rules, String marks) {
        List<Placeholder> found = new ArrayList<>();
        boolean postgres = rules.family() == Family.POSTGRESQL;
        Lexer lexer = new Lexer(sql, rules);
        TokenKind previous = TokenKind.END;
        int previousStart = 0;
        int previousEnd = -1;
        int brackets = 0;
        int subscriptAt = -1;
        while (lexer.next() != TokenKind.END) {
            int start = lexer.start();
            char mark = sql.charAt(start);
            TokenKind kind = lexer.kind();
            boolean lone = lexer.isSymbol(mark);
            if ((lone || kind == TokenKind.PARAMETER) && marks.indexOf(mark) >= 0) {
                boolean afterOperand = endsOperand(sql, previous, previousStart, previousEnd);
                boolean joined = previousEnd == start;
                // SQLite would take the cast in $1::int for a part of the name, and quietly leave it null.
                boolean endsWithName = lone || rules.family() == Family.SQLITE;
                int end = endsWithName ? nameEnd(sql, start + 1, mark, rules) : lexer.end();
                boolean other = mark == '?'
                        ? postgres && ((afterOperand && startsOperand(sql, end, rules)) || follows(sql, start, '@'))
                        : end == start + 1
                                || follows(sql, start, '@')
                                || (lone && afterOperand && (joined || (mark == ':' && brackets > 0)));
                if (!other) {
                    boolean maySlice = mark == ':' && postgres && previousStart == subscriptAt;
                    found.add(new Placeholder(mark, sql.substring(start + 1, end), start, end, maySlice));
                    lexer.seek(end);
                    kind = TokenKind.PARAMETER;
                }
            } else if (lexer.isSymbol('[')) {
                brackets++;
                boolean constructor =
                        sql.regionMatches(true, previousStart, "array", 0, 5) && previousEnd - previousStart == 5;
                if (!constructor && endsOperand(sql, previous, previousStart, previousEnd)) {
                    subscriptAt = start;
                }
            } else if (lexer.isSymbol(']')) {
                brackets--;
            }
            previous = kind;
            previousStart = start;
            previousEnd = lexer.end();
        }
        return found;
    }

    private static boolean follows(String sql, int at, char before) {
        return at > 0 && sql.charAt(at - 1) == before;
    }

    private static int nameEnd(String sql, int from, char mark, LexicalRules rules) {
        if (mark == '?' && rules.family() != Family.SQLITE) {
            return from;
        }
        int at = from;
        while (at < sql.length() && (mark == '?' ? Character.isDigit(sql.charAt(at)) : isNamePart(sql.charAt(at)))) {
            at++;
        }
        return at;
    }

    static boolean isNamePart(char c) {
        return c == '_' || c >= 0x80 || Character.isLetterOrDigit(c);
    }

    private static boolean endsOperand(String sql, TokenKind kind, int start, int end) {
        return switch (kind) {
            case WORD -> !BEFORE_OPERAND.contains(Unquote.lowerCase(sql.substring(start, end)));
            case QUOTED_IDENTIFIER, STRING, NUMBER, PARAMETER -> true;
            case SYMBOL -> sql.charAt(start) == ')' || sql.charAt(start) == ']';
            case COMMENT, EXECUTABLE_MARK, END -> false;
        };
    }

    private static boolean startsOperand(String sql, int from, LexicalRules rules) {
        Lexer next = new Lexer(sql, rules).seek(from);
        return next.next() != TokenKind.END
                && !next.isSymbol(',')
                && !next.isSymbol(')')
                && !sql.startsWith("::", next.start())
                && !next.isAnyWord("from", "as");
    }
}
