package sqlrelay.daemons.route.router;

import static java.util.Map.entry;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.PlainReads;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.session.Recall;

/**
 * What a router needs to know of a statement's text.
 *
 * @param tidy the text without comments, with one blank for each run of space
 * @param name of the cursor or prepared statement that it makes or uses
 * @param recalls the counts of earlier statements that it asks for
 * @param isWrite whether it may change rows, and so belongs where the rules put it
 * @param drawsId whether it is one after which a client would ask for the generated id
 */
record Reading(String tidy, Reading.Tie tie, String name, Set<Recall> recalls, boolean isWrite, boolean drawsId) {
    private static final Set<String> ASKING = Set.of("select", "values", "set", "do", "(");
    private static final Set<String> CHANGING = Set.of("update", "delete", "with");
    private static final Set<String> INSERTS =
            Set.of("insert", "replace", "merge", "load", "copy", "call", "execute", "exec");

    private static final Map<String, Tie> NAMING = Map.of(
            "declare", Tie.MAKES_NAME,
            "prepare", Tie.MAKES_NAME,
            "execute", Tie.USES_NAME,
            "fetch", Tie.USES_NAME,
            "move", Tie.USES_NAME,
            "close", Tie.ENDS_NAME,
            "deallocate", Tie.ENDS_NAME);

    /** These are spelt as {@link #useOf} gives them. */
    private static final Map<String, Tie> QUESTIONS = Map.ofEntries(
            entry("lastval()", Tie.LAST_ID),
            entry("last_insert_id()", Tie.LAST_ID),
            entry("last_insert_rowid()", Tie.LAST_ID),
            entry("@last_insert_id", Tie.LAST_ID),
            entry("@identity", Tie.LAST_ID),
            entry("currval(", Tie.SEQUENCE),
            entry("lastval(", Tie.SEQUENCE),
            entry("changes()", Tie.LAST_WRITE));

    private static final Map<String, Recall> COUNTS = Map.of(
            "found_rows()", Recall.FOUND_ROWS,
            "row_count()", Recall.ROW_COUNT,
            "@warning_count", Recall.CONDITIONS,
            "@error_count", Recall.CONDITIONS);

    private static final Set<String> DRAWS = Set.of("nextval(", "last_insert_id(", "insert");
    private static final String[] TELLING = Stream.of(QUESTIONS.keySet(), COUNTS.keySet(), DRAWS)
            .flatMap(Set::stream)
            .map(use -> use.replaceAll("\\W", ""))
            .distinct()
            .toArray(String[]::new);

    private static final Pattern RECALL = Pattern.compile("(?i)(?<=[ ,(])(last_insert_id|found_rows|row_count)\\(\\)");
    private static final Set<String> QUERIES = Set.of("select", "with", "values", "table", "show", "explain", "(");

    /** How it depends on an earlier statement, whose member it must then go to. */
    enum Tie {
        NONE,
        MAKES_NAME,
        USES_NAME,
        ENDS_NAME,
        /** It asks for a named sequence's value, which a write may have on its own member. */
        SEQUENCE,
        LAST_ID,
        LAST_WRITE,
        /** See {@link Reading#recalls}. */
        COUNTS
    }

    enum Access {
        READS,
        /** A query that calls a function which may write. */
        MAY_WRITE,
        WRITES
    }

    static Reading of(String sql, LexicalRules rules) {
        if (isTidySelect(sql)) {
            return new Reading(sql, Tie.NONE, "", Set.of(), false, false);
        }
        StringBuilder tidy = new StringBuilder(sql.length());
        Lexer lexer = new Lexer(sql, rules);
        String verb = "";
        String firstName = "";
        String lastName = "";
        Tie tie = Tie.NONE;
        Set<Recall> recalls = EnumSet.noneOf(Recall.class);
        boolean draws = false;
        int previousEnd = 0;
        for (int count = 0; lexer.next() != TokenKind.END; count++) {
            tidy.append(count > 0 && lexer.start() > previousEnd ? " " : "").append(sql, lexer.start(), lexer.end());
            previousEnd = lexer.end();
            if (count == 0) {
                verb = Unquote.lowerCase(lexer.text());
            } else if (lexer.isAnyWord(TELLING)) {
                String use = useOf(lexer);
                draws |= DRAWS.contains(use);
                Recall recall = COUNTS.get(use);
                if (recall != null) {
                    recalls.add(recall);
                }
                Tie asked = recall != null ? Tie.COUNTS : QUESTIONS.getOrDefault(use, Tie.NONE);
                tie = asked.compareTo(tie) > 0 ? asked : tie;
            }
            boolean isName = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER;
            if (count > 0 && isName && NAMING.containsKey(verb)) {
                lastName = Unquote.identifier(lexer).toLowerCase(Locale.ROOT);
                firstName = count == 1 ? lastName : firstName;
            }
        }
        boolean inserts = INSERTS.contains(verb) || (verb.equals("do") && rules.family() != LexicalRules.Family.MYSQL);
        boolean runsNow = inserts || CHANGING.contains(verb) || ASKING.contains(verb);
        boolean drawsId = inserts || (draws && runsNow);
        Tie naming = NAMING.get(verb);
        return new Reading(
                tidy.toString(),
                naming != null ? naming : runsNow ? tie : Tie.NONE,
                naming == Tie.MAKES_NAME || verb.equals("execute") ? firstName : lastName,
                recalls,
                drawsId || CHANGING.contains(verb),
                drawsId);
    }

    Access access(LexicalRules rules) {
        if (PlainReads.isPlainRead(tie == Tie.NONE ? tidy : RECALL.matcher(tidy).replaceAll("1"), rules)) {
            return Access.READS;
        }
        Lexer lexer = new Lexer(tidy, rules);
        lexer.next();
        if (lexer.isAnyWord("declare", "prepare", "fetch", "move", "close", "deallocate", "describe", "desc")) {
            return rules.family() == LexicalRules.Family.SQL_SERVER ? Access.WRITES : Access.MAY_WRITE;
        }
        boolean writes = !QUERIES.contains(Unquote.lowerCase(lexer.text()));
        while (!writes && lexer.next() != TokenKind.END) {
            writes = lexer.isAnyWord("insert", "update", "delete", "merge", "into");
        }
        return writes ? Access.WRITES : Access.MAY_WRITE;
    }

    /** Spares the commonest statements the lexer: one with no comment, call, variable or space to be tidied. */
    private static boolean isTidySelect(String sql) {
        if (!sql.regionMatches(true, 0, "select ", 0, "select ".length())) {
            return false;
        }
        char previous = 0;
        for (int at = 0; at < sql.length(); at++) {
            char next = sql.charAt(at);
            boolean repeats = next == previous && (next == ' ' || next == '-');
            if (next < ' ' || next > '~' || repeats || next == '(' || next == '@' || next == '#' || next == '/') {
                return false;
            }
            previous = next;
        }
        return previous != ' ';
    }

    /** The word with what makes it a variable, a call, or a call without arguments. */
    private static String useOf(Lexer at) {
        String word = Unquote.lowerCase(at.text());
        String sql = at.sql();
        if (sql.startsWith("@@", at.start() - 2) || sql.regionMatches(true, at.start() - 10, "@@session.", 0, 10)) {
            return "@" + word;
        }
        Lexer ahead = new Lexer(sql, at.rules()).seek(at.end());
        ahead.next();
        if (!ahead.isSymbol('(')) {
            return word;
        }
        ahead.next();
        return word + (ahead.isSymbol(')') ? "()" : "(");
    }
}
