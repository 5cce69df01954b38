package sqlrelay.daemons.firewall;

import static sqlrelay.daemons.firewall.Statement.words;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.database.Database;

/** Every statement that a text could run: those of a batch, of bodies and of dynamic SQL, on any version of server. */
final class Script {
    private static final int DEEPEST = 8;
    private static final int MOST_CONDITIONS = 3;
    private static final Pattern DISPUTED_TEXT = Pattern.compile("[\\\\\"]|[^\\x00-\\x7f]`");

    private static final Set<String> RUN_THEIR_ARGUMENTS = words("""
            query_to_xml query_to_xmlschema query_to_xml_and_xmlschema ts_stat ts_rewrite crosstab connectby xpath_table
            dblink dblink_exec dblink_open dblink_send_query sp_executesql sp_prepare sp_prepexec sp_cursoropen
            sp_sqlexec openquery openrowset dbms_sql dbms_xmlgen runscript csvwrite link_schema""");
    private static final Set<String> QUOTING_SETTINGS = words("standard_conforming_strings sql_mode");
    private static final Set<String> ENCODING_SETTINGS =
            words("client_encoding character_set_client names charset character char");
    private static final Set<String> AFTER_DYNAMIC_TEXT = words("into using loop");
    private static final Set<String> NOT_DYNAMIC = words("on function procedure block");

    /** The words that {@link #scan} has a case for. */
    private static final Set<String> NOTABLE =
            words("set reset set_config pg_settings do function procedure alias trigger prepare uescape execute exec");

    private static final BitSet NOTABLE_OUTLINES = new BitSet();

    static {
        Stream.concat(NOTABLE.stream(), RUN_THEIR_ARGUMENTS.stream())
                .forEach(word -> NOTABLE_OUTLINES.set(outline(word, 0, word.length())));
    }

    final List<Statement> statements = new ArrayList<>(1);

    /** Whether the server may read later texts by other rules for quotes, or in another character set. */
    boolean changesQuoting;

    boolean changesEncoding;

    /**
     * Whether it neither changes the session nor names a prepared statement. No literal of such a text is looked into,
     * here or by {@link Reads}.
     */
    boolean isPlain = true;

    private final LexicalRules rules;
    private final Database database;
    private final boolean isGuess;
    private boolean changedReading;

    /**
     * Throws a {@link RelayError} if some of what the text would run can't be seen.
     *
     * @param isGuess whether these are rules that the server might use, so that what they can't read would not run
     */
    Script(String sql, LexicalRules rules, Database database, boolean isGuess) {
        this.rules = rules;
        this.database = database;
        this.isGuess = isGuess;
        read(sql, false, 0);
    }

    /** Whether this word after EXECUTE is something else than a prepared statement's name. */
    static boolean executesNoName(String word) {
        return NOT_DYNAMIC.contains(word) || word.equals("immediate") || word.equals("statement");
    }

    private void read(String sql, boolean isBody, int depth) {
        if (depth > DEEPEST) {
            throw Refusal.cannotRead(
                    "SQL that is quoted over " + DEEPEST + " deep", "Send the inner statement itself.");
        }
        Tokens allRun = new Tokens(sql, rules, Set.of());
        read(allRun, isBody, depth);
        if (allRun.conditions().isEmpty()) {
            return;
        }
        List<String> conditions = List.copyOf(allRun.conditions());
        if (conditions.size() > MOST_CONDITIONS || depth > 0) {
            throw Refusal.cannotRead("comments for so many versions of the server", "Write them as plain SQL.");
        }
        for (int choice = 1; choice < 1 << conditions.size(); choice++) {
            Set<String> skipped = new HashSet<>();
            for (int index = 0; index < conditions.size(); index++) {
                if ((choice >> index & 1) != 0) {
                    skipped.add(conditions.get(index));
                }
            }
            changedReading = false;
            read(new Tokens(sql, rules, skipped), isBody, depth);
        }
    }

    private void read(Tokens tokens, boolean isBody, int depth) {
        List<Statement> found = tokens.statements();
        if (isGuess && tokens.isUnterminated() && !found.isEmpty() && endsInQuotes(found.get(found.size() - 1))) {
            found.remove(found.size() - 1);
        }
        int previousEnd = 0;
        boolean restIsPlain = false;
        for (Statement statement : found) {
            if (changedReading && !restIsPlain) {
                if (DISPUTED_TEXT.matcher(tokens.sql).find(previousEnd)) {
                    throw Refusal.cannotRead(
                            "what follows a change of quoting or character set in one text", "Send them one by one.");
                }
                restIsPlain = true;
            }
            if ((changedReading || depth > 0) && statement.family() == Family.MYSQL && mayHoldHighSpace(statement)) {
                throw Tokens.disputedCharacter();
            }
            statements.add(statement);
            scan(statement, isBody, depth);
            previousEnd = statement.end(statement.size() - 1);
        }
    }

    /** Whether a bare word has a byte that is a space, or starts a comment, in some other character set. */
    private static boolean mayHoldHighSpace(Statement statement) {
        Matcher bytes = Readings.HIGH_SPACE.matcher(statement.tokens().sql).useTransparentBounds(true);
        return IntStream.range(0, statement.size())
                .anyMatch(at -> statement.kind(at) == TokenKind.WORD
                        && bytes.region(statement.start(at), statement.end(at)).find());
    }

    /** An open comment is no error to every server, as an open literal is. */
    private static boolean endsInQuotes(Statement last) {
        int at = last.size() - 1;
        return last.end(at) == last.tokens().sql.length()
                && (last.kind(at) == TokenKind.STRING || last.kind(at) == TokenKind.QUOTED_IDENTIFIER);
    }

    private void scan(Statement statement, boolean isBody, int depth) {
        boolean sets = false;
        boolean hasBody = false;
        for (int at = 0; at < statement.size(); at++) {
            if (database == Database.H2) {
                requireNoQuirkOfH2(statement, at);
            }
            if (!sets && !mayBeNotable(statement, at)) {
                continue;
            }
            String name = statement.name(at);
            isPlain &= !NOTABLE.contains(name) || (name.equals("set") && statement.is(0, "update"));
            if (RUN_THEIR_ARGUMENTS.contains(name) && !statement.is(at - 1, "extension")) {
                throw computed();
            }
            if (sets) {
                noteSetting(name);
            }
            switch (name) {
                case "set", "reset" -> sets |= at == 0 || statement.startsInner(at);
                case "set_config" -> noteSetConfig(statement, at + 2);
                case "pg_settings" -> noteAnySetting(statement.is(at - 1, "update") || statement.is(0, "update"));
                case "do" -> hasBody |= at == 0 || isBody;
                case "function", "procedure", "alias", "trigger" -> hasBody |= statement.is(0, "create") || isBody;
                case "prepare" -> {
                    if (statement.family() == Family.MYSQL && statement.is(at + 2, "from")) {
                        readDynamic(statement, at + 3, depth);
                    }
                }
                case "uescape" -> {
                    if (statement.kind(at + 1) == TokenKind.STRING) {
                        throw Refusal.cannotRead("UESCAPE", "Use a backslash as the escape character.");
                    }
                }
                case "execute", "exec" -> readExecute(statement, at, isBody, depth);
                default -> {}
            }
        }
        if (hasBody && statement.family() == Family.POSTGRESQL) {
            readBodies(statement, depth);
        }
    }

    /** Spares nearly all tokens a copy. */
    private static boolean mayBeNotable(Statement statement, int at) {
        if (statement.kind(at) != TokenKind.WORD) {
            return statement.kind(at) == TokenKind.QUOTED_IDENTIFIER;
        }
        return NOTABLE_OUTLINES.get(outline(statement.tokens().sql, statement.start(at), statement.end(at)));
    }

    /** A word's length, and its first and last letters in any case. */
    private static int outline(String text, int start, int end) {
        return ((end - start) & 31) << 10 | (text.charAt(start) & 31) << 5 | (text.charAt(end - 1) & 31);
    }

    /** H2 has a line comment and a quote that the lexer doesn't know. */
    private static void requireNoQuirkOfH2(Statement statement, int at) {
        if ((statement.isSymbol(at, '/') && statement.tokens().sql.startsWith("//", statement.start(at)))
                || statement.isSymbol(at, '`')
                || Tokens.hasOddSpace(statement.word(at))) {
            throw Refusal.cannotRead("H2's // comments, backticks and wide spaces", "Use the standard forms.");
        }
    }

    private void noteSetConfig(Statement statement, int argument) {
        if (statement.kind(argument) == TokenKind.STRING && statement.isSymbol(argument + 1, ',')) {
            noteSetting(statement.nameOrString(argument));
        } else {
            noteAnySetting(true);
        }
    }

    private void noteSetting(String name) {
        boolean quoting = QUOTING_SETTINGS.contains(name);
        boolean encoding = ENCODING_SETTINGS.contains(name);
        changesQuoting |= quoting;
        changesEncoding |= encoding;
        changedReading |= quoting || encoding;
        isPlain &= !quoting && !encoding;
    }

    private void noteAnySetting(boolean changes) {
        changesQuoting |= changes;
        changesEncoding |= changes;
        changedReading |= changes;
    }

    private void readExecute(Statement statement, int at, boolean isBody, int depth) {
        if (statement.kind(at) != TokenKind.WORD) {
            return;
        }
        if (statement.family() == Family.SQL_SERVER) {
            if (statement.isSymbol(at + 1, '(')
                    || (statement.isSymbol(at + 1, '@') && !statement.isSymbol(at + 3, '='))) {
                throw computed();
            }
        } else if (statement.is(at, "execute")) {
            if (!isBody && (statement.is(at + 1, "immediate") || statement.is(at + 1, "statement"))) {
                readDynamic(statement, at + 2, depth);
            } else if (isBody && !NOT_DYNAMIC.contains(statement.word(at + 1))) {
                readDynamic(statement, at + 1, depth);
            }
        }
    }

    private void readDynamic(Statement statement, int at, int depth) {
        if (statement.kind(at) != TokenKind.STRING
                || "xXbB".indexOf(statement.tokens().sql.charAt(statement.start(at))) >= 0
                || (at + 1 < statement.size() && !AFTER_DYNAMIC_TEXT.contains(statement.word(at + 1)))) {
            throw computed();
        }
        read(statement.value(at), false, depth + 1);
    }

    private void readBodies(Statement statement, int depth) {
        for (int at = 1; at < statement.size(); at++) {
            if (statement.is(at - 1, "language")
                    && statement.kind(at) != TokenKind.SYMBOL
                    && !isParameter(statement, at)) {
                if (!Set.of("sql", "plpgsql").contains(statement.nameOrString(at))) {
                    throw otherLanguage();
                }
            } else if (statement.kind(at) == TokenKind.STRING
                    && (statement.is(at - 1, "as") || statement.is(at - 1, "do") || statement.is(at - 3, "do"))) {
                if (database == Database.H2) {
                    throw otherLanguage();
                }
                read(statement.value(at), true, depth + 1);
            }
        }
    }

    /** Whether the word before this position names a parameter or a column, as in {@code f(language text)}. */
    private static boolean isParameter(Statement statement, int at) {
        return statement.isSymbol(at - 2, '(') || statement.isSymbol(at - 2, ',');
    }

    private static RelayError otherLanguage() {
        return Refusal.cannotRead("code in other languages than SQL and PL/pgSQL", "Define it without the relay.");
    }

    private static RelayError computed() {
        return Refusal.cannotRead("SQL that is put together on the server", "Send the statement itself.");
    }
}
