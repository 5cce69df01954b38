package sqlrelay.core.sql;

import java.util.ArrayList;
import java.util.List;

/** Cuts a text at the semicolons that end statements, passing over those in routine, trigger and rule bodies. */
public final class StatementSplitter {
    private StatementSplitter() {}

    /**
     * One statement, from its first token to its last: without the comments around it or its semicolon.
     *
     * @param terminated whether a semicolon ended it. Only the last can lack one, and it may then stop inside a
     *     string, a comment or a body
     * @param inBody whether the text ended before its body did
     * @param next the position after the semicolon, or the end of the text
     */
    public record Statement(int start, int end, boolean terminated, boolean inBody, int next) {
        public String text(String sql) {
            return sql.substring(start, end);
        }

        private Statement withComments(String sql, int from) {
            String before = sql.substring(from, start).stripLeading();
            String after =
                    sql.substring(end, terminated ? next - 1 : sql.length()).stripTrailing();
            return new Statement(start - before.length(), end + after.length(), terminated, inBody, next);
        }
    }

    /** The statements in order, leaving out empty ones. */
    public static List<Statement> split(String sql, LexicalRules rules) {
        return split(sql, rules, false);
    }

    /** The same, with the comments around each statement, as far as its semicolons, if those are wanted. */
    public static List<Statement> split(String sql, LexicalRules rules, boolean withComments) {
        List<Statement> statements = new ArrayList<>();
        Lexer lexer = new Lexer(sql, rules);
        for (int from = 0; lexer.next() != TokenKind.END; from = lexer.end()) {
            if (!lexer.isSymbol(';')) {
                Statement bare = readStatement(lexer);
                statements.add(withComments ? bare.withComments(sql, from) : bare);
            }
        }
        return statements;
    }

    private static Statement readStatement(Lexer lexer) {
        Nesting nesting = new Nesting(lexer.rules().family());
        int start = lexer.start();
        int end;
        do {
            nesting.onToken(lexer);
            end = lexer.end();
        } while (lexer.next() != TokenKind.END && (!lexer.isSymbol(';') || nesting.isOpen()));
        return new Statement(start, end, lexer.kind() != TokenKind.END, nesting.isOpen(), lexer.end());
    }
}
