package sqlrelay.sqlrsh.tool;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.core.Column;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * A table as the user named it.
 *
 * @param sql nothing but identifiers and dots
 * @param parts the identifiers without their quotes, the table's own being the last
 */
public record TableName(String sql, List<String> parts) {
    /** Reads a name as SQL would. Any other text is taken whole for a table's name, so it never acts as SQL. */
    public static TableName parse(String text, LexicalRules rules) {
        Lexer lexer = new Lexer(text, rules);
        List<String> written = new ArrayList<>();
        List<String> parts = new ArrayList<>();
        do {
            lexer.nextWithComments();
            if (!isIdentifier(lexer)) {
                return literal(text, rules);
            }
            written.add(lexer.text());
            parts.add(Unquote.identifier(lexer));
            lexer.nextWithComments();
        } while (lexer.isSymbol('.'));
        return lexer.kind() == TokenKind.END ? new TableName(String.join(".", written), parts) : literal(text, rules);
    }

    public static TableName literal(String name, LexicalRules rules) {
        return new TableName(quote(name, rules), List.of(name));
    }

    public static boolean isIdentifier(Lexer lexer) {
        return lexer.kind() == TokenKind.WORD || (lexer.kind() == TokenKind.QUOTED_IDENTIFIER && !lexer.unterminated());
    }

    /** An identifier that stands for exactly this name. */
    public static String quote(String name, LexicalRules rules) {
        return switch (rules.family()) {
            case MYSQL -> "`" + name.replace("`", "``") + "`";
            case SQL_SERVER -> "[" + name.replace("]", "]]") + "]";
            case STANDARD, POSTGRESQL, SQLITE, ORACLE -> '"' + name.replace("\"", "\"\"") + '"';
        };
    }

    public String table() {
        return parts.get(parts.size() - 1);
    }

    public @Nullable String schema() {
        return parts.size() > 1 ? parts.get(parts.size() - 2) : null;
    }

    /** The columns of the table that the database itself takes this name for. */
    public List<Column> columns(RelayConnection connection) {
        try (RelayCursor cursor = connection.cursor()) {
            return cursor.sendQuery("select * from " + sql + " where 1 = 0").columns();
        }
    }
}
