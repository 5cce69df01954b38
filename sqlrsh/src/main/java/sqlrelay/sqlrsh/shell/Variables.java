package sqlrelay.sqlrsh.shell;

import java.util.Map;
import java.util.TreeMap;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.sqlrsh.tool.TableName;

/** The shell's variables: {@code :name} is the value as SQL, {@code :'name'} as a string and {@code :"name"} as a name. */
public final class Variables {
    private final Map<String, String> values = new TreeMap<>();

    public void set(String name, String value) {
        if (!name.matches("[\\p{L}_][\\p{L}\\d_]*")) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "a variable's name is letters, digits and underscores");
        }
        values.put(name, value);
    }

    Map<String, String> values() {
        return values;
    }

    /** For a command's argument. */
    String expandWord(String word) {
        return word.startsWith(":") ? values.getOrDefault(word.substring(1).replaceAll("^'(.*)'$", "$1"), word) : word;
    }

    /** Replaces the variables that are set, outside strings and comments. Any other {@code :name} is a placeholder. */
    String expand(String sql, LexicalRules rules) {
        if (values.isEmpty()) {
            return sql;
        }
        StringBuilder expanded = new StringBuilder();
        Lexer lexer = new Lexer(sql, rules);
        int copied = 0;
        int afterColon = -1;
        boolean inComment = false;
        while (lexer.next() != TokenKind.END) {
            if (lexer.start() == afterColon && !lexer.unterminated()) {
                String token = lexer.text();
                char quote = token.charAt(0);
                boolean quoted = quote == '\'' || quote == '"';
                String value = values.get(quoted ? token.substring(1, token.length() - 1) : token);
                if (value != null) {
                    if (quoted && inComment && (value.contains("*/") || value.contains("/*"))) {
                        // A server that skips the comment knows nothing of the quotes in it.
                        throw new RelayError(
                                ErrorKind.INVALID_INPUT,
                                "the value of :" + token + " would move the end of the versioned comment around it",
                                "",
                                "Use the variable outside the comment.");
                    }
                    expanded.append(sql, copied, afterColon - 1);
                    expanded.append(
                            !quoted ? value : quote == '"' ? TableName.quote(value, rules) : literal(value, rules));
                    copied = lexer.end();
                }
            }
            if (lexer.kind() == TokenKind.EXECUTABLE_MARK) {
                inComment = sql.charAt(lexer.start()) == '/';
            }
            afterColon = lexer.isSymbol(':') ? lexer.end() : -1;
        }
        return expanded.append(sql, copied, sql.length()).toString();
    }

    private static String literal(String value, LexicalRules rules) {
        String quoted = "'" + value.replace("'", "''") + "'";
        if (value.indexOf('\\') < 0) {
            return quoted;
        }
        return switch (rules.family()) {
            case POSTGRESQL -> " E" + quoted.replace("\\", "\\\\");
            case MYSQL -> rules.backslashEscapes() ? quoted.replace("\\", "\\\\") : quoted;
            case STANDARD, SQLITE, SQL_SERVER, ORACLE -> quoted;
        };
    }
}
