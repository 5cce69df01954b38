package sqlrelay.sqlrsh.tool;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/** What the tools guess from a statement's words. */
public final class Statements {
    /** A word such as password counts only if a literal or an assignment follows it somewhere. */
    private static final Pattern SECRET =
            Pattern.compile("(?is)identified\\s+(by|with|via)\\b|://[^\\s/:@]*+:[^\\s/@]++@"
                    + "|(passw(or)?d|pwd|secret|crypt|api_?key)(\\w{0,40}+\\s*+=|.{0,2000}?['$])");

    private static final Pattern SECRET_NAME = Pattern.compile("(?i)pass|pw|secret|token");

    private static final Set<String> NO_COMMANDS =
            Set.of("select", "insert", "update", "delete", "with", "values", "create", "alter", "drop", "set", "call");

    private Statements() {}

    /** Whether it begins with one of the common words of SQL that begin no command of the shell. */
    public static boolean isSurelySql(String text) {
        int end = 0;
        while (end < text.length() && Character.isLetter(text.charAt(end))) {
            end++;
        }
        return NO_COMMANDS.contains(text.substring(0, end).toLowerCase(Locale.ROOT));
    }

    /** Whether a variable or bind of this name may hold a password. */
    public static boolean isSecretName(String name) {
        return SECRET_NAME.matcher(name).find();
    }

    /** Whether the text may hold a password, and so must be kept out of the history and of error messages. */
    public static boolean mayHoldSecret(String text) {
        return SECRET.matcher(text).find();
    }

    /** Whether it is COPY or {@code \copy} FROM STDIN, so that rows may follow it. */
    public static boolean copiesFromInput(String text, LexicalRules rules) {
        Lexer lexer = new Lexer(text, rules).seek(text.startsWith("\\") ? 1 : 0);
        lexer.next();
        if (!lexer.isWord("copy")) {
            return false;
        }
        boolean afterFrom = false;
        while (lexer.next() != TokenKind.END) {
            if (afterFrom && lexer.isAnyWord("stdin", "pstdin")) {
                return true;
            }
            afterFrom = lexer.isWord("from");
        }
        return false;
    }

    /** Whether it drops or empties something, or changes every row of a table. */
    public static boolean isDestructive(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        lexer.next();
        if (lexer.isAnyWord("drop", "truncate")) {
            return true;
        }
        boolean alters = lexer.isWord("alter");
        boolean unbounded = lexer.isAnyWord("delete", "update");
        boolean mayChange = lexer.isWord("with");
        boolean afterLock = false;
        int depth = 0;
        while (lexer.next() != TokenKind.END) {
            depth += lexer.isSymbol('(') ? 1 : lexer.isSymbol(')') ? -1 : 0;
            if (alters && lexer.isWord("drop")) {
                return true;
            }
            if (mayChange && !afterLock && lexer.isAnyWord("delete", "update")) {
                unbounded = true;
                depth = 0;
            } else if (depth == 0 && lexer.isWord("where")) {
                unbounded = false;
            } else if (depth < 0 && unbounded) {
                return true;
            }
            afterLock = lexer.isAnyWord("for", "key", "do");
        }
        return unbounded;
    }
}
