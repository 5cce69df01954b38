package sqlrelay.daemons.database;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * One statement, and what a pass of the lexer tells about it.
 *
 * @param head its first few tokens in lower case, without opening parentheses
 * @param command its verb as PostgreSQL would tag it
 * @param words every keyword, name and symbol in lower case. A name is there once more with a dot or a parenthesis if
 *     one follows it; {@code @} stands for a variable and {@code @@} for a setting
 * @param placeholders the number of question marks
 */
public record SqlText(String text, List<String> head, String command, Set<String> words, int placeholders) {
    public static final String EXECUTABLE_COMMENT = "/*!";

    private static final int HEAD_LENGTH = 8;
    private static final int LONGEST_KEPT = 4096;
    private static final Set<String> CHANGES = Set.of("insert", "update", "delete", "merge", "replace");
    private static final Set<String> CHANGE_COMMANDS = Set.of("INSERT", "UPDATE", "DELETE", "MERGE");
    private static final Set<String> DEFINITIONS = Set.of("create", "alter", "drop", "recreate", "rename");
    private static final Set<String> MODIFIERS =
            Set.of("or replace alter temp temporary global local unique virtual cached memory force".split(" "));
    private static final Pattern CONTROL =
            Pattern.compile("(?:(begin|start(?= transaction))|(commit|end)|rollback)(?: work| tran| transaction)?");

    /** A transaction statement without options, which the relay carries out on any database. */
    public enum Control {
        NONE,
        BEGIN,
        COMMIT,
        ROLLBACK
    }

    public static SqlText of(String text, LexicalRules rules) {
        List<String> head = new ArrayList<>();
        Set<String> words = new HashSet<>();
        String mainVerb = "";
        String previous = "";
        int previousEnd = -1;
        int placeholders = 0;
        int depth = 0;
        for (Lexer lexer = new Lexer(text, rules); lexer.next() != TokenKind.END; previousEnd = lexer.end()) {
            String token = token(lexer);
            if (lexer.kind() == TokenKind.SYMBOL) {
                depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
                placeholders += token.equals("?") ? 1 : 0;
                if (token.equals(".") || token.equals("(")) {
                    words.add(previous + token);
                } else if (token.equals("@") && previous.equals("@")) {
                    token = "@@";
                } else if (token.equals("/") && previous.equals("/") && previousEnd == lexer.start()) {
                    token = "//";
                }
            } else if (lexer.kind() == TokenKind.WORD && depth == 0 && mainVerb.isEmpty()) {
                mainVerb = token.equals("select") || CHANGES.contains(token) ? token : "";
            }
            if (previous.equals("@") && !token.equals("@@")) {
                words.add("@");
            }
            if (!token.equals("@") && lexer.kind() != TokenKind.STRING && lexer.kind() != TokenKind.NUMBER) {
                words.add(token);
            }
            if (head.size() < HEAD_LENGTH && !token.equals("(") && !token.equals(EXECUTABLE_COMMENT)) {
                head.add(token);
            }
            previous = token;
        }
        return new SqlText(text, head, command(head, mainVerb).toUpperCase(Locale.ROOT), words, placeholders);
    }

    /** Whether a text is short enough to be remembered, in case it comes again. */
    public static boolean isWorthKeeping(String text) {
        return text.length() <= LONGEST_KEPT;
    }

    private static String token(Lexer lexer) {
        return switch (lexer.kind()) {
            case WORD -> lexer.text().toLowerCase(Locale.ROOT);
            case QUOTED_IDENTIFIER -> Unquote.identifier(lexer).toLowerCase(Locale.ROOT);
            // SQLite takes a string for a name, as in 'temp'.t; only short ones matter.
            case STRING -> lexer.end() - lexer.start() < 8 ? Unquote.lowerCase(lexer.text()) : "''";
            case NUMBER -> "0";
            case EXECUTABLE_MARK -> EXECUTABLE_COMMENT;
            case SYMBOL, PARAMETER, COMMENT, END -> lexer.text();
        };
    }

    private static String command(List<String> head, String mainVerb) {
        String verb = head.stream()
                .filter(token -> !token.isEmpty() && Character.isLetter(token.charAt(0)))
                .findFirst()
                .orElse("");
        return switch (verb) {
            case "with" -> mainVerb.isEmpty() ? "select" : mainVerb.replace("replace", "insert");
            case "values", "table" -> "select";
            case "replace" -> "insert";
            case "end" -> "commit";
            case "truncate" -> "truncate table";
            case "start" -> head.contains("transaction") ? "start transaction" : verb;
            case "create", "alter", "drop" ->
                head.stream()
                        .skip(1)
                        .filter(word -> !MODIFIERS.contains(word))
                        .findFirst()
                        .map(object -> verb + " " + object)
                        .orElse(verb);
            default -> verb;
        };
    }

    /** A token of the head, or empty past its end. */
    public String word(int index) {
        return index < head.size() ? head.get(index) : "";
    }

    public String verb() {
        return word(0);
    }

    public Control control() {
        if (head.size() > 2) {
            return Control.NONE;
        }
        Matcher match = CONTROL.matcher(String.join(" ", head));
        if (!match.matches() || words.contains(EXECUTABLE_COMMENT)) {
            return Control.NONE;
        }
        return match.group(1) != null ? Control.BEGIN : match.group(2) != null ? Control.COMMIT : Control.ROLLBACK;
    }

    public boolean mentions(String... any) {
        for (String word : any) {
            if (words.contains(word)) {
                return true;
            }
        }
        return false;
    }

    public boolean isQuery() {
        return command.equals("SELECT");
    }

    public boolean isInsert() {
        return command.equals("INSERT");
    }

    /** Whether its count of changed rows means something. */
    public boolean changesRows() {
        return CHANGE_COMMANDS.contains(command) || verb().equals("load");
    }

    /** Whether any part of it might fire a trigger. */
    public boolean mayWrite() {
        return !Collections.disjoint(words, CHANGES);
    }

    public boolean changesSchema() {
        return DEFINITIONS.contains(verb());
    }

    public SqlText withText(String other) {
        return new SqlText(other, head, command, words, placeholders);
    }
}
