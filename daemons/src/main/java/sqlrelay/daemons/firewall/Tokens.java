package sqlrelay.daemons.firewall;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.core.sql.Utf8View;

/** The tokens of a raw text that a server would act on: no comments, and no executable comments that it skips. */
@SuppressWarnings("EnumOrdinal") // Packed in ints, a long text takes little more room than it did.
final class Tokens {
    private static final int MOST = 4 << 20;
    private static final int FIELDS = 3;
    private static final TokenKind[] KINDS = TokenKind.values();

    /** Every MySQL and MariaDB runs an executable comment that asks for an older version than this. */
    private static final int FIRST_DISPUTED_VERSION = 50_600;

    final String sql;
    final LexicalRules rules;
    private Set<String> conditions = Set.of();
    private int[] fields = new int[16 * FIELDS];
    private int size;
    private boolean unterminated;

    /** Throws if servers differ over where its tokens end. The skipped comments are named as in {@link #conditions}. */
    Tokens(String sql, LexicalRules rules, Set<String> skipped) {
        this.sql = sql;
        this.rules = rules;
        Lexer lexer = new Lexer(sql, rules);
        while (lexer.next() != TokenKind.END) {
            unterminated |= lexer.unterminated();
            if (lexer.kind() == TokenKind.EXECUTABLE_MARK) {
                readExecutableComment(lexer, skipped);
            } else if (lexer.kind() != TokenKind.COMMENT) {
                add(lexer);
            }
        }
    }

    /** The openings of the executable comments that only some servers run. */
    Set<String> conditions() {
        return conditions;
    }

    /** Whether the text ends inside a literal, a name or a comment. */
    boolean isUnterminated() {
        return unterminated;
    }

    /** The stretches between semicolons, those in a body included. */
    List<Statement> statements() {
        List<Statement> statements = new ArrayList<>(1);
        int from = 0;
        for (int at = 0; at <= size; at++) {
            if (at == size || isSymbol(at, ';')) {
                if (at > from) {
                    statements.add(new Statement(this, from, at - from));
                }
                from = at + 1;
            }
        }
        return statements;
    }

    int size() {
        return size;
    }

    TokenKind kind(int index) {
        return KINDS[fields[index * FIELDS]];
    }

    int start(int index) {
        return fields[index * FIELDS + 1];
    }

    int end(int index) {
        return fields[index * FIELDS + 2];
    }

    boolean isSymbol(int index, char symbol) {
        return kind(index) == TokenKind.SYMBOL && sql.charAt(start(index)) == symbol;
    }

    /** A literal's or a name's value. */
    String value(int index) {
        Lexer lexer = new Lexer(sql, rules).seek(start(index));
        return lexer.next() == TokenKind.STRING ? Unquote.stringInView(lexer) : Unquote.identifierInView(lexer);
    }

    private void readExecutableComment(Lexer lexer, Set<String> skipped) {
        String opening = lexer.text();
        int opened = lexer.end();
        String version = opening.substring(opening.indexOf('!') + 1);
        if (opened < sql.length() && Character.isDigit(sql.charAt(opened))) {
            throw disputedComment();
        }
        boolean disputed =
                opening.contains("M") || (!version.isEmpty() && Integer.parseInt(version) >= FIRST_DISPUTED_VERSION);
        if (disputed) {
            conditions = conditions.isEmpty() ? new TreeSet<>() : conditions;
            conditions.add(opening);
        }
        while (lexer.nextWithComments() != TokenKind.END && lexer.kind() != TokenKind.EXECUTABLE_MARK) {
            if (lexer.kind() == TokenKind.COMMENT) {
                throw disputedComment();
            }
            unterminated |= lexer.unterminated();
            if (!skipped.contains(opening)) {
                add(lexer);
            }
        }
        if (lexer.text().startsWith("/")) {
            throw disputedComment();
        }
        // A server that skips the comment knows nothing of the quotes in it.
        String contents = sql.substring(opened, lexer.start());
        if (disputed && (contents.contains("*/") || contents.contains("/*") || contents.endsWith("/"))) {
            throw disputedComment();
        }
    }

    private static RelayError disputedComment() {
        return Refusal.cannotRead("an executable comment that servers read differently", "Write it as plain SQL.");
    }

    static RelayError disputedCharacter() {
        return Refusal.cannotRead(
                "a character that some servers take for a space or a quote", "Use plain spaces and quotes.");
    }

    private void add(Lexer lexer) {
        if (size == MOST) {
            throw Refusal.cannotRead("a text of over " + MOST + " tokens", "Send it in parts.");
        }
        if (size * FIELDS == fields.length) {
            fields = Arrays.copyOf(fields, 2 * fields.length);
        }
        if (hasDisputedCharacter(lexer)) {
            throw disputedCharacter();
        }
        fields[size * FIELDS] = lexer.kind().ordinal();
        fields[size * FIELDS + 1] = lexer.start();
        fields[size++ * FIELDS + 2] = lexer.end();
    }

    private boolean hasDisputedCharacter(Lexer lexer) {
        if (lexer.kind() == TokenKind.SYMBOL) {
            char symbol = sql.charAt(lexer.start());
            return symbol < ' ' || (symbol == '[' && rules.family() == LexicalRules.Family.MYSQL);
        }
        if (lexer.kind() != TokenKind.WORD || rules.family() == LexicalRules.Family.POSTGRESQL) {
            return false;
        }
        // The name of a variable is read byte by byte, so it may end inside a character.
        return hasOddSpace(lexer.text())
                || (sql.startsWith("@", lexer.start() - 1) && SecondBytes.hidesPunctuation(lexer.text()));
    }

    /** Whether a word holds a space of Unicode's, or what may be the no-break space of a one-byte character set. */
    static boolean hasOddSpace(String word) {
        if (Utf8View.isAscii(word)) {
            return false;
        }
        String text = Utf8View.toText(word);
        return text.chars().anyMatch(c -> Character.isSpaceChar(c) || Character.isIdentifierIgnorable(c))
                || (text.indexOf('\uFFFD') >= 0 && (word.indexOf(0xa0) >= 0 || word.indexOf(0xff) >= 0));
    }
}
