package sqlrelay.daemons.route.router;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.PlainReads;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * What a router needs to know of a statement's text.
 *
 * @param tidy the text without comments, with one blank for each run of space
 * @param name of the cursor or prepared statement that it makes or uses
 */
record Reading(String tidy, Reading.Tie tie, String name) {
    private static final String[] AFTER_WRITE = {"lastval", "currval", "last_insert_id", "last_insert_rowid", "changes"
    };
    private static final String[] AFTER_ANY = {"found_rows", "row_count", "warning_count", "error_count"};
    private static final Pattern RECALL = Pattern.compile("(?i)(?<=[ ,(])(last_insert_id|found_rows|row_count)\\(\\)");
    private static final Set<String> QUERIES = Set.of("select", "with", "values", "table", "show", "explain", "(");

    /** How it depends on an earlier statement, whose member it must then go to. */
    enum Tie {
        NONE,
        MAKES_NAME,
        USES_NAME,
        ENDS_NAME,
        LAST_WRITE,
        LAST_STATEMENT
    }

    enum Access {
        READS,
        /** A query that calls a function which may write. */
        MAY_WRITE,
        WRITES
    }

    static Reading of(String sql, LexicalRules rules) {
        if (isTidySelect(sql)) {
            return new Reading(sql, Tie.NONE, "");
        }
        StringBuilder tidy = new StringBuilder(sql.length());
        Lexer lexer = new Lexer(sql, rules);
        String verb = "";
        String firstName = "";
        String lastName = "";
        Tie tie = Tie.NONE;
        int previousEnd = 0;
        for (int count = 0; lexer.next() != TokenKind.END; count++) {
            tidy.append(count > 0 && lexer.start() > previousEnd ? " " : "").append(sql, lexer.start(), lexer.end());
            previousEnd = lexer.end();
            if (count == 0) {
                verb = Unquote.lowerCase(lexer.text());
            } else if (verb.equals("select")) {
                tie = isCall(lexer, AFTER_WRITE) ? Tie.LAST_WRITE : isCall(lexer, AFTER_ANY) ? Tie.LAST_STATEMENT : tie;
            } else if (lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER) {
                lastName = Unquote.identifier(lexer).toLowerCase(Locale.ROOT);
                firstName = count == 1 ? lastName : firstName;
            }
        }
        return switch (verb) {
            case "declare", "prepare" -> new Reading(tidy.toString(), Tie.MAKES_NAME, firstName);
            case "execute" -> new Reading(tidy.toString(), Tie.USES_NAME, firstName);
            case "fetch", "move" -> new Reading(tidy.toString(), Tie.USES_NAME, lastName);
            case "close", "deallocate" -> new Reading(tidy.toString(), Tie.ENDS_NAME, lastName);
            default -> new Reading(tidy.toString(), tie, "");
        };
    }

    /** Whether a later question about the last generated id may concern it. */
    boolean mayDrawAnId() {
        return !tidy.regionMatches(true, 0, "select", 0, "select".length())
                || (tidy.indexOf('(') >= 0 && tidy.toLowerCase(Locale.ROOT).contains("nextval"));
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

    private static boolean isCall(Lexer lexer, String[] names) {
        return lexer.isAnyWord(names)
                && (lexer.sql().startsWith("(", lexer.end()) || lexer.sql().startsWith("@", lexer.start() - 1));
    }
}
