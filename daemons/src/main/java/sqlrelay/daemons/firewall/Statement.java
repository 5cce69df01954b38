package sqlrelay.daemons.firewall;

import java.util.Set;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** The tokens between two semicolons, counted from 0. A position outside them holds nothing. */
record Statement(Tokens tokens, int first, int size) {
    private static final Set<String> CONTROL_VERBS =
            words("begin start commit end rollback abort savepoint release deallocate");
    private static final Set<String> CONTROL_WORDS = words("""
            work transaction tran isolation level serializable repeatable read committed uncommitted only write not
            deferrable deferred with consistent snapshot and no chain to savepoint prepare all""");
    private static final Set<String> XA_ENDINGS = words("end prepare commit rollback");
    private static final Set<String> BEFORE_A_NAME = words("savepoint release to deallocate prepare");

    /** They begin a statement wherever they stand. */
    private static final Set<String> VERBS =
            words("select insert update delete merge replace create alter drop truncate grant revoke");

    /** Transact-SQL needs nothing between two statements, and reserves these too. */
    private static final Set<String> TRANSACT_VERBS = words("""
            exec execute backup restore dump load dbcc shutdown kill checkpoint reconfigure deny bulk setuser writetext
            updatetext add enable disable send receive""");

    private static final Set<String> BEFORE_A_STATEMENT = words("begin atomic then else loop do repeat for");
    private static final Set<String> QUERIES = words("select with values table insert update delete merge replace");
    private static final Set<String> KEY_ACTIONS = words("cascade restrict set no to current_timestamp now");
    private static final Set<String> LOCK_OPTIONS = words("of to using limit");

    static Set<String> words(String list) {
        return Set.of(list.split("\\s+"));
    }

    Family family() {
        return tokens.rules.family();
    }

    TokenKind kind(int at) {
        return at < 0 || at >= size ? TokenKind.END : tokens.kind(first + at);
    }

    int start(int at) {
        return tokens.start(first + at);
    }

    int end(int at) {
        return tokens.end(first + at);
    }

    String text(int at) {
        return tokens.sql.substring(start(at), end(at));
    }

    /** A literal's or a name's value. */
    String value(int at) {
        return tokens.value(first + at);
    }

    boolean isSymbol(int at, char symbol) {
        return at >= 0 && at < size && tokens.isSymbol(first + at, symbol);
    }

    int depthChange(int at) {
        return isSymbol(at, '(') ? 1 : isSymbol(at, ')') ? -1 : 0;
    }

    /** An unquoted word in lower case, or else empty. */
    String word(int at) {
        return kind(at) == TokenKind.WORD ? Unquote.lowerCase(text(at)) : "";
    }

    boolean is(int at, String word) {
        return kind(at) == TokenKind.WORD
                && end(at) - start(at) == word.length()
                && tokens.sql.regionMatches(true, start(at), word, 0, word.length());
    }

    /** A word or a quoted name in lower case, or else empty. */
    String name(int at) {
        return kind(at) == TokenKind.QUOTED_IDENTIFIER ? Unquote.lowerCase(value(at)) : word(at);
    }

    /** The same, or a string's value. */
    String nameOrString(int at) {
        return kind(at) == TokenKind.STRING ? Unquote.lowerCase(value(at)) : name(at);
    }

    String verb() {
        int at = 0;
        while (isSymbol(at, '(')) {
            at++;
        }
        return word(at);
    }

    /** Whether it only begins or ends a transaction or a savepoint, or drops a prepared statement. */
    boolean isControl() {
        if (is(0, "select")) {
            return false; // Spares the commonest statement the rest.
        }
        if (size == 4
                && family() == Family.MYSQL
                && is(0, "set")
                && is(1, "autocommit")
                && kind(3) == TokenKind.NUMBER) {
            return true;
        }
        if (!CONTROL_VERBS.contains(word(0)) || (is(0, "start") && !is(1, "transaction"))) {
            return false;
        }
        for (int at = 1; at < size; at++) {
            boolean isName = at == size - 1 && BEFORE_A_NAME.contains(word(at - 1));
            if (!isName && !isSymbol(at, ',') && !CONTROL_WORDS.contains(word(at))) {
                return false;
            }
        }
        return true;
    }

    /** Whether it is a step toward the end of a two-phase transaction, which holds its locks until then. */
    boolean finishesTwoPhases() {
        if (family() == Family.MYSQL) {
            return is(0, "xa") && XA_ENDINGS.contains(word(1));
        }
        return family() == Family.POSTGRESQL
                && ((is(1, "prepared") && (is(0, "commit") || is(0, "rollback")))
                        || (is(0, "prepare") && is(1, "transaction") && kind(2) == TokenKind.STRING));
    }

    /** Whether another statement begins here, as in a WITH, an EXPLAIN, a PREPARE or a block. */
    boolean startsInner(int at) {
        String word = word(at);
        if (word.isEmpty() || at == 0 || isSymbol(at - 1, '.') || (is(0, "show") && family() != Family.SQL_SERVER)) {
            return false;
        }
        if (isVerb(word)) {
            return !isClause(at, word);
        }
        return isSymbol(at - 1, '{') || (BEFORE_A_STATEMENT.contains(word(at - 1)) && isBlock());
    }

    boolean isVerb(String word) {
        return VERBS.contains(word) || (family() == Family.SQL_SERVER && TRANSACT_VERBS.contains(word));
    }

    private boolean isBlock() {
        return !QUERIES.contains(word(0))
                && !isSymbol(0, '(')
                && !is(0, "explain")
                && !is(0, "copy")
                && !is(0, "prepare");
    }

    /** MariaDB's SET STATEMENT also has FOR before an UPDATE. */
    private boolean isLockingClause(int at) {
        return QUERIES.contains(word(0))
                || at + 1 == size
                || isSymbol(at + 1, ')')
                || LOCK_OPTIONS.contains(word(at + 1));
    }

    /** Whether a verb is here a function, a privilege, an event, a variable or a part of a longer statement. */
    private boolean isClause(int at, String verb) {
        return (isSymbol(at + 1, '(') && (verb.equals("replace") || verb.equals("insert") || verb.equals("truncate")))
                || isSymbol(at + 1, ',')
                || (isSymbol(at - 1, '@') && end(at - 1) == start(at))
                || is(at + 1, "on")
                || (is(at - 1, "on") && KEY_ACTIONS.contains(word(at + 1)) && (is(0, "create") || is(0, "alter")))
                || (verb.equals("replace") && is(at - 1, "or"))
                || (verb.equals("update") && is(at - 1, "for") && isLockingClause(at))
                || (verb.equals("update") && is(at - 1, "key") && is(at - 2, "no"))
                || (verb.equals("drop") && is(0, "alter") && is(1, "table") && family() != Family.SQL_SERVER);
    }
}
