package sqlrelay.client.jdbc;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * The parts of <code>{? = call name(arguments)}</code>, with or without its braces and result.
 *
 * @param name as it is written, with any schema and quotes
 * @param bareName its last part, as the catalog of a database that folds to lower case has it
 */
record CallText(boolean hasResult, String name, String bareName, List<String> arguments) {

    /** Null if the SQL is something else. */
    static @Nullable CallText parse(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        lexer.next();
        skip(lexer, '{');
        boolean hasResult = skip(lexer, '?') && skip(lexer, '=');
        if (!lexer.isWord("call")) {
            return null;
        }
        StringBuilder name = new StringBuilder();
        String last = "";
        while (lexer.next() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER || lexer.isSymbol('.')) {
            last = lexer.text();
            name.append(last);
        }
        String bare = last.startsWith("\"") && last.length() > 1
                ? last.substring(1, last.length() - 1).replace("\"\"", "\"")
                : Unquote.lowerCase(last);
        List<String> arguments = lexer.isSymbol('(') ? readArguments(lexer) : List.of();
        skip(lexer, '}');
        skip(lexer, ';');
        return lexer.kind() == TokenKind.END ? new CallText(hasResult, name.toString(), bare, arguments) : null;
    }

    private static List<String> readArguments(Lexer lexer) {
        List<String> arguments = new ArrayList<>();
        int start = lexer.end();
        int end = start;
        for (int depth = 1; depth > 0 && lexer.next() != TokenKind.END; end = lexer.end()) {
            depth += lexer.isSymbol('(') || lexer.isSymbol('[')
                    ? 1
                    : lexer.isSymbol(')') || lexer.isSymbol(']') ? -1 : 0;
            if (depth == 0 || (depth == 1 && lexer.isSymbol(','))) {
                if (end > start) {
                    arguments.add(lexer.sql().substring(start, end).strip());
                }
                start = lexer.end();
            }
        }
        lexer.next();
        return arguments;
    }

    private static boolean skip(Lexer lexer, char symbol) {
        boolean found = lexer.isSymbol(symbol);
        if (found) {
            lexer.next();
        }
        return found;
    }
}
