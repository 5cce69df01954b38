package sqlrelay.core.sql;

/** Tells, from the text alone, which queries may be cancelled half-way without undoing a write. */
public final class PlainReads {
    /** Keywords, types and built-in functions that may stand before a parenthesis, and that change nothing. */
    private static final String[] HARMLESS_OPENERS = """
            select distinct from join lateral on using where and or not in exists any all as when then else by having
            union intersect except over filter values row array like between cast coalesce nullif greatest least
            count sum min max avg string_agg array_agg row_number rank abs round floor ceil mod random
            length lower upper trim substr substring replace concat lpad rpad repeat md5 chr now extract date_trunc
            to_char char varchar numeric decimal unnest generate_series pg_sleep""".split("\\s");

    private PlainReads() {}

    /** Whether the SQL is one query that names no change and calls no function which might write. SQLite's can't. */
    public static boolean isPlainRead(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        do {
            lexer.next();
        } while (lexer.isSymbol('('));
        if (!lexer.isAnyWord("select", "with", "values", "table", "show", "explain")
                || StatementSplitter.split(sql, rules).size() > 1) {
            return false;
        }
        boolean functionsMayWrite = rules.family() != LexicalRules.Family.SQLITE;
        boolean afterName = false;
        while (lexer.next() != TokenKind.END) {
            if (lexer.isAnyWord("insert", "update", "delete", "merge", "into")
                    || (functionsMayWrite && afterName && lexer.isSymbol('('))) {
                return false;
            }
            afterName = lexer.kind() == TokenKind.QUOTED_IDENTIFIER
                    || (lexer.kind() == TokenKind.WORD && !lexer.isAnyWord(HARMLESS_OPENERS));
        }
        return true;
    }
}
