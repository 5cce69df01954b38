package sqlrelay.daemons.classify;

import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * Writes out what the lexer made of a text so that it can be read in only one way: no comments, a space between tokens,
 * every name in quotes and every string in the plainest form. If the lexer was right, a server answers it as it does the text.
 */
final class Respelling {
    private final Lexer lexer;
    private final LexicalRules rules;
    private final Family family;
    private final StringBuilder text = new StringBuilder();

    private Respelling(String masked, LexicalRules rules) {
        this.lexer = new Lexer(masked, rules);
        this.rules = rules;
        this.family = rules.family();
    }

    static String of(String masked, LexicalRules rules) {
        return SecondBytes.unmask(new Respelling(masked, rules).write());
    }

    private String write() {
        char previous = ' ';
        while (lexer.next() != TokenKind.END) {
            if (family == Family.POSTGRESQL) {
                lexer.joinOperator();
            }
            boolean followsAt = previous == '@' && family == Family.MYSQL && lexer.kind() != TokenKind.NUMBER;
            text.append(followsAt ? "" : " ").append(spell(previous == '.' || previous == '@'));
            previous = lexer.kind() == TokenKind.SYMBOL ? lexer.text().charAt(0) : ' ';
        }
        return text.toString();
    }

    private String spell(boolean isQualified) {
        if (lexer.unterminated()) {
            return family == Family.SQLITE && lexer.kind() == TokenKind.COMMENT ? "" : "(never ends";
        }
        return switch (lexer.kind()) {
            case WORD -> staysBare(isQualified) ? lexer.text() : name();
            case QUOTED_IDENTIFIER -> name();
            case STRING -> string();
            case PARAMETER -> family == Family.SQLITE ? "null" : lexer.text();
            case SYMBOL -> family == Family.SQLITE && ":@$#".contains(lexer.text()) ? placeholder() : lexer.text();
            case NUMBER -> lexer.text();
            case COMMENT, EXECUTABLE_MARK, END -> "";
        };
    }

    /** MariaDB can't undo the quotes around a character that ends in a backtick. */
    private boolean staysBare(boolean isQualified) {
        return (!isQualified && lexer.isAnyWord("select", "from", "or", "xor", "as", "_binary"))
                || SecondBytes.hidesPunctuation(lexer.text());
    }

    private String placeholder() {
        lexer.next();
        return "null";
    }

    /** SQLite takes an unknown name in double quotes for a string, so those stay. */
    private String name() {
        String quote = family == Family.POSTGRESQL || lexer.text().startsWith("\"") ? "\"" : "`";
        return quote + Unquote.identifierInView(lexer).replace(quote, quote + quote) + quote;
    }

    private String string() {
        String value = Unquote.stringInView(lexer);
        String first = Unquote.lowerCase(lexer.text().substring(0, 1));
        if (first.equals("x") || first.equals("b")) {
            return first + "'" + value + "'";
        }
        boolean isNational = first.equals("n");
        if (family == Family.POSTGRESQL) {
            return (isNational ? "nchar e'" : "e'")
                    + value.replace("\\", "\\\\").replace("'", "''") + "'";
        }
        if (rules.backslashEscapes()) {
            value = SecondBytes.unmask(value).replaceAll("[\\\\\\x80-\\xff]", "\\\\$0");
        }
        return (isNational ? "n'" : "'") + value.replace("'", "''") + "'";
    }
}
