package sqlrelay.federation.source;

import java.util.List;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.run.Servers;

/** What a first look at a statement says about who should answer it. */
enum Triage {
    PLANNER,
    /** It is about PostgreSQL itself, like the queries that drivers start with, and names no source. */
    REFERENCE,
    REFUSED;

    /** Drivers' queries are far shorter, and this look is taken on the event loop. */
    private static final int LONGEST_LOOKED_AT = 20_000;

    static Triage of(String sql, List<Servers.Source> sources) {
        Lexer lexer = new Lexer(sql, LexicalRules.POSTGRESQL);
        lexer.next();
        if (!lexer.isAnyWord("select", "with", "values", "table", "show") && !lexer.isSymbol('(')) {
            return lexer.isAnyWord("explain", "insert") ? PLANNER : REFUSED;
        }
        if (sql.length() > LONGEST_LOOKED_AT) {
            return PLANNER;
        }
        boolean readsTables = false;
        boolean namesCatalog = false;
        for (String previous = ""; lexer.kind() != TokenKind.END; lexer.next()) {
            String before = previous;
            if ((lexer.isSymbol('.')
                            && sources.stream().anyMatch(source -> source.name().equals(before)))
                    || lexer.isAnyWord("into", "update", "delete")) {
                return PLANNER;
            }
            previous = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER
                    ? Unquote.identifier(lexer)
                    : "";
            readsTables |= lexer.isAnyWord("from", "table");
            namesCatalog |= previous.startsWith("pg_") || previous.equals("information_schema");
        }
        return namesCatalog || !readsTables ? REFERENCE : PLANNER;
    }

    /** The SQL of a MySQL client, with its names in PostgreSQL's quotes. */
    static String withoutBackticks(String sql) {
        StringBuilder text = new StringBuilder();
        Lexer lexer = new Lexer(sql, LexicalRules.mysql(true, true));
        int copied = 0;
        while (sql.indexOf('`', copied) >= 0 && lexer.next() != TokenKind.END) {
            boolean isQuoted = sql.charAt(lexer.start()) == '`' && !lexer.unterminated();
            text.append(sql, copied, lexer.start())
                    .append(isQuoted ? Database.POSTGRESQL.quote(Unquote.identifier(lexer)) : lexer.text());
            copied = lexer.end();
        }
        return text.append(sql, copied, sql.length()).toString();
    }
}
