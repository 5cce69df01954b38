package sqlrelay.daemons.route;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.route.Control.Kind;

/** Recognises the statements that concern the transaction or the session. A malformed one is left to a database. */
final class ControlReader {
    private static final int MOST_TOKENS = 200;
    private static final String[] COMMONEST = {"select", "insert", "update", "delete", "with"};
    private static final Set<String> NOISE = Set.of("work", "transaction", "tran");
    private static final Set<String> BEGIN_OPTIONS = Set.of(("isolation level serializable repeatable read committed"
                    + " uncommitted write only not deferrable with consistent snapshot deferred immediate exclusive ,")
            .split(" "));
    private static final Set<String> MYSQL_COMMITTING =
            Set.of("create alter drop rename truncate grant revoke lock optimize repair flush install".split(" "));
    private static final Set<String> PER_CONNECTION = Set.of(("foreign_keys case_sensitive_like recursive_triggers"
                    + " busy_timeout cache_size synchronous temp_store query_only ignore_check_constraints")
            .split(" "));

    /** Some databases need no semicolon between statements, and some change their data with SET. */
    private static final Set<String> BEYOND_SESSION = Set.of(
            "select insert update delete merge exec execute call create alter drop truncate generator statistics password"
                    .split(" "));

    private static final Set<String> OFF = Set.of("0", "off", "false", "'off'");

    /** The last is where mysqlbinlog's scripts save it. */
    private static final Set<String> NO_CHAIN =
            Set.of("0", "default", "no_chain", "'no_chain'", "@old_completion_type");

    private final Family family;

    /** In lower case, unless quoted. */
    private final List<String> words = new ArrayList<>();

    private String lastName = "";
    private String lastSpelling = "";

    private ControlReader(Lexer lexer) {
        family = lexer.rules().family();
        for (; lexer.kind() != TokenKind.END && words.size() < MOST_TOKENS; lexer.next()) {
            if (lexer.kind() == TokenKind.EXECUTABLE_MARK || lexer.isSymbol(';')) {
                continue;
            }
            words.add(Unquote.lowerCase(lexer.text()));
            boolean isName = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER;
            lastSpelling = lexer.text();
            lastName = isName ? Unquote.identifierInView(lexer) : "";
        }
        lastName = family == Family.POSTGRESQL ? lastName : Unquote.lowerCase(lastName);
    }

    static Control read(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        lexer.next();
        if (lexer.isAnyWord(COMMONEST)) {
            return Control.DATA;
        }
        // A lone literal stands for a refusal by the firewall, which waits for a database's syntax error.
        return lexer.kind() == TokenKind.STRING ? Control.of(Kind.SESSION) : new ControlReader(lexer).read();
    }

    private Control read() {
        if (words.isEmpty()) {
            return Control.of(family == Family.POSTGRESQL ? Kind.EMPTY : Kind.SESSION);
        }
        return switch (word(0)) {
            case "begin" -> begin("BEGIN");
            case "start" -> word(1).equals("transaction") ? begin("START TRANSACTION") : Control.DATA;
            case "commit", "end" -> end(Kind.COMMIT);
            case "rollback", "abort" -> end(Kind.ROLLBACK);
            case "savepoint" -> named(Kind.SAVEPOINT, 1, "");
            case "release" -> named(Kind.RELEASE, 1, "savepoint");
            case "set" -> set();
            case "use" -> words.size() == 2 ? new Control(Kind.SESSION, word(0), "", false) : Control.DATA;
            case "pragma" -> PER_CONNECTION.contains(word(1)) ? Control.of(Kind.SESSION) : Control.DATA;
            default ->
                switch (family) {
                    case POSTGRESQL -> postgres();
                    case MYSQL -> mysql();
                    default ->
                        word(0).equals("alter") && word(1).equals("session") ? Control.of(Kind.SESSION) : Control.DATA;
                };
        };
    }

    private Control postgres() {
        return switch (word(0)) {
            case "reset", "show", "listen", "unlisten" -> new Control(Kind.SESSION, word(0), "", false);
            case "copy" -> new Control(Kind.DATA, word(0), "", false);
            case "lock" -> Control.LOCK;
            case "declare" -> isHeld() ? Control.DATA : Control.DECLARE;
            case "vacuum" -> Control.COMMITS_ITSELF;
            case "create", "drop", "reindex", "alter" -> commitsItself() ? Control.COMMITS_ITSELF : Control.DATA;
            case "discard" -> named(Kind.DISCARD, 1, "");
            case "deallocate" ->
                lastSpelling.equalsIgnoreCase("all")
                        ? Control.of(Kind.DEALLOCATE)
                        : named(Kind.DEALLOCATE, 1, "prepare");
            case "prepare" ->
                word(1).equals("transaction") && words.size() == 3
                        ? Control.of(Kind.PREPARE_TRANSACTION)
                        : Control.DATA;
            default -> Control.DATA;
        };
    }

    private boolean isHeld() {
        int hold = words.indexOf("for") - 1;
        return hold > 2 && word(hold).equals("hold") && word(hold - 1).equals("with");
    }

    private boolean commitsItself() {
        return word(0).equals("alter")
                ? word(1).equals("system")
                : Set.of("database", "tablespace").contains(word(1))
                        || word(2).equals("concurrently")
                        || (word(1).equals("unique") && word(3).equals("concurrently"));
    }

    private Control mysql() {
        boolean isTemporary = words.subList(0, Math.min(4, words.size())).contains("temporary");
        if ((MYSQL_COMMITTING.contains(word(0)) && !isTemporary && !word(1).equals("prepare"))
                || (word(0).equals("analyze") && words.contains("table"))) {
            return Control.of(Kind.COMMITTING);
        }
        return switch (word(0)) {
            case "xa" -> word(1).equals("recover") ? Control.DATA : Control.of(Kind.REFUSED);
            case "kill" -> Control.of(Kind.SESSION);
            case "get" -> Control.of(Kind.DIAGNOSTICS);
            case "show" ->
                Set.of("warnings", "errors", "count").contains(word(1)) ? Control.of(Kind.DIAGNOSTICS) : Control.DATA;
            default -> Control.DATA;
        };
    }

    /** Other words after BEGIN make it a block of procedural code. */
    private Control begin(String tag) {
        List<String> options = words.subList(afterNoise(), words.size());
        return BEGIN_OPTIONS.containsAll(options)
                ? new Control(Kind.BEGIN, tag, String.join(" ", options), !options.isEmpty())
                : Control.DATA;
    }

    private Control end(Kind kind) {
        int at = afterNoise();
        if (kind == Kind.ROLLBACK && word(at).equals("to")) {
            return named(Kind.ROLLBACK_TO, at + 1, "savepoint");
        }
        return switch (String.join(" ", words.subList(at, words.size()))) {
            case "", "and no chain", "no release", "and no chain no release" -> Control.of(kind);
            case "and chain", "and chain no release" -> new Control(kind, "", "", true);
            default -> word(at).equals("prepared") ? Control.DATA : Control.of(Kind.REFUSED);
        };
    }

    private Control named(Kind kind, int at, String optionalWord) {
        int expected = word(at).equals(optionalWord) && words.size() > at + 1 ? at + 2 : at + 1;
        return words.size() == expected && !lastName.isEmpty()
                ? new Control(kind, lastName, lastSpelling, false)
                : Control.of(Kind.SESSION);
    }

    private Control set() {
        boolean hasScope =
                family == Family.POSTGRESQL && Set.of("local", "session").contains(word(1));
        String subject = word(hasScope ? 2 : 1);
        boolean isName = Set.of("=", "to", ".").contains(word(hasScope ? 3 : 2));
        if (!isName && (subject.equals("transaction") || subject.equals("constraints"))) {
            return new Control(Kind.MODE, subject, "", false);
        }
        if (family == Family.POSTGRESQL && subject.matches("transaction_(isolation|read_only|deferrable)")) {
            return Control.of(Kind.MODE);
        }
        if (family != Family.MYSQL) {
            boolean doesMore = family != Family.POSTGRESQL && words.stream().anyMatch(BEYOND_SESSION::contains);
            return doesMore ? Control.DATA : Control.of(Kind.SESSION);
        }
        if (!isName && Set.of("statement", "global", "persist", "persist_only").contains(subject)) {
            return Control.DATA;
        }
        if (subject.startsWith("@") && !word(2).equals("@") && words.contains("(") && !words.contains("autocommit")) {
            return Control.DATA; // A user variable's value may come from a table, or from a function that writes.
        }
        if (Set.of("password", "default").contains(subject)) {
            return Control.of(Kind.COMMITTING);
        }
        if (assigns("completion_type", NO_CHAIN)) {
            return Control.of(Kind.REFUSED);
        }
        return Control.of(assigns("autocommit", OFF) ? Kind.AUTOCOMMIT_ON : Kind.SESSION);
    }

    /** Whether the variable gets another value than these. */
    private boolean assigns(String variable, Set<String> except) {
        for (int at = 1; at < words.size(); at++) {
            boolean isUsers =
                    at > 1 && word(at - 1).equals("@") && !word(at - 2).equals("@");
            int value = at + (word(at + 1).equals(":") ? 3 : 2);
            String given = word(value).equals("@") ? "@" + word(value + 1) : word(value);
            if (word(at).equals(variable) && !isUsers && word(value - 1).equals("=") && !except.contains(given)) {
                return true;
            }
        }
        return false;
    }

    private int afterNoise() {
        return NOISE.contains(word(1)) ? 2 : 1;
    }

    private String word(int index) {
        return index < words.size() ? words.get(index) : "";
    }
}
