package sqlrelay.daemons.firewall;

import static sqlrelay.daemons.firewall.Statement.words;

import java.util.Set;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.postgres.ActingFunctions;
import sqlrelay.daemons.database.Database;

/**
 * What a read-only user may send. The server sees to what views and functions do; this keeps the user from telling it
 * otherwise, and from what its read-only mode lets through.
 */
final class Reads {
    private static final Set<String> QUERIES = words("select with values table show explain describe desc");
    private static final Set<String> OF_POSTGRESQL =
            words("declare fetch move close prepare execute discard listen unlisten");
    private static final Set<String> OF_MYSQL = words("prepare execute use help do kill get checksum");
    private static final Set<String> SERVER_WIDE = words("global persist persist_only password statement default");
    private static final Set<String> OWN_SETTINGS = words("transaction session schema time");
    private static final Set<String> ON = words("on true 1");
    private static final Set<String> PRAGMAS = words("""
            table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list foreign_key_check
            database_list collation_list function_list compile_options integrity_check quick_check""");
    private static final Set<String> FLAG_PRAGMAS = words("read_uncommitted foreign_keys user_version encoding");
    private static final Set<String> ACTING_FUNCTIONS =
            words("nextval setval gen_id file_write abort_session cancel_session load_extension");

    private Reads() {}

    static boolean include(Statement statement, Database database) {
        return isAllowedKind(statement, database) && isFreeOfWrites(statement);
    }

    private static boolean isAllowedKind(Statement statement, Database database) {
        String verb = statement.verb();
        if (QUERIES.contains(verb) || statement.isControl()) {
            return true;
        }
        return switch (database) {
            case POSTGRESQL ->
                switch (verb) {
                    case "set", "reset" -> keepsReadOnly(statement);
                    case "copy" -> copiesOut(statement);
                    default -> OF_POSTGRESQL.contains(verb) && !statement.is(1, "transaction");
                };
            case MYSQL -> verb.equals("set") ? keepsReadOnly(statement) && isOwn(statement) : OF_MYSQL.contains(verb);
            case SQLITE -> verb.equals("pragma") && isReadingPragma(statement);
            case SQL_SERVER, SYBASE -> verb.equals("set") || verb.equals("declare") || verb.equals("use");
            case FIREBIRD, H2, ORACLE, DB2, INFORMIX, OTHER ->
                verb.equals("set") && OWN_SETTINGS.contains(statement.word(1));
        };
    }

    private static boolean isFreeOfWrites(Statement statement) {
        for (int at = 0; at < statement.size(); at++) {
            String word = statement.word(at);
            boolean writes =
                    switch (word) {
                        case "into" -> !statement.isSymbol(at + 1, '@');
                        case "write" -> statement.is(at - 1, "read");
                        case "refresh" -> statement.is(at + 1, "materialized");
                        case "next" -> statement.is(at + 1, "value") && statement.is(at + 2, "for");
                        case "select" -> false;
                        // Only SQLite lets REPLACE follow a WITH, and then INTO comes next.
                        case "replace" -> false;
                        default -> statement.isVerb(word) && statement.startsInner(at);
                    };
            if (writes || calls(statement, at)) {
                return false;
            }
        }
        return true;
    }

    /** PostgreSQL and Oracle also call a function that is written like a column, after a dot. */
    private static boolean calls(Statement statement, int at) {
        if (!statement.isSymbol(at + 1, '(') && !statement.isSymbol(at - 1, '.')) {
            return false;
        }
        String name = statement.name(at);
        if (name.equals("set_config")) {
            return statement.kind(at + 2) != TokenKind.STRING
                    || !statement.isSymbol(at + 3, ',')
                    || statement.nameOrString(at + 2).contains("read_only");
        }
        return (statement.isSymbol(at + 1, '(') || !statement.is(at - 2, "pg_catalog"))
                && (ACTING_FUNCTIONS.contains(name) || ActingFunctions.include(name));
    }

    private static boolean keepsReadOnly(Statement statement) {
        for (int at = 1; at < statement.size(); at++) {
            if (statement.nameOrString(at).contains("read_only")) {
                boolean turnsOn = at + 3 == statement.size()
                        && (statement.isSymbol(at + 1, '=') || statement.is(at + 1, "to"))
                        && ON.contains(
                                statement.kind(at + 2) == TokenKind.NUMBER
                                        ? statement.text(at + 2)
                                        : statement.nameOrString(at + 2));
                if (!turnsOn) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean isOwn(Statement statement) {
        int depth = 0;
        for (int at = 1; at < statement.size(); at++) {
            depth += statement.depthChange(at);
            boolean startsAssignment = depth == 0 && (at == 1 || statement.isSymbol(at - 1, ','));
            int scope = statement.isSymbol(at, '@') && statement.isSymbol(at + 1, '@') ? at + 2 : at;
            if (startsAssignment && SERVER_WIDE.contains(statement.name(scope))) {
                return false;
            }
        }
        return true;
    }

    private static boolean copiesOut(Statement statement) {
        int depth = 0;
        for (int at = 1; at < statement.size(); at++) {
            depth += statement.depthChange(at);
            if (depth == 0
                    && !statement.isSymbol(at - 1, '.')
                    && (statement.is(at, "to") || statement.is(at, "from"))) {
                return statement.is(at, "to") && statement.is(at + 1, "stdout");
            }
        }
        return false;
    }

    private static boolean isReadingPragma(Statement statement) {
        int at = statement.isSymbol(2, '.') ? 3 : 1;
        return PRAGMAS.contains(statement.name(at))
                || (FLAG_PRAGMAS.contains(statement.name(at)) && at + 1 == statement.size());
    }
}
