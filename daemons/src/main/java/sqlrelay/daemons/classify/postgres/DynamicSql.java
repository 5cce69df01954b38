package sqlrelay.daemons.classify.postgres;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * Reads the text that PL/pgSQL's EXECUTE builds, when all that is computed in it is quoted: a name then stands for
 * every object that it could name, and a value for an unknown value.
 */
final class DynamicSql {
    /** Stands for any literal. No view of bytes holds it. */
    static final String VALUE = "\ufffe";

    private static final String SPACED_VALUE = " " + VALUE + " ";
    private static final Pattern FORMAT_FIELD =
            Pattern.compile("%(?:%|(?:\\d++\\$)?-*+(?:\\d++|\\*(?:\\d++\\$)?)?([IL]))?");

    private DynamicSql() {}

    static void read(Tokens expression, Context context) {
        StringBuilder text = new StringBuilder();
        boolean known;
        do {
            known = appendPart(expression, text);
        } while (known && expression.take("||"));
        if (known && expression.atEnd() && holesAreWords(text.toString())) {
            Bodies.read("sql", text.toString(), context);
        } else {
            context.code().opaque("EXECUTE of a computed text");
        }
    }

    private static boolean appendPart(Tokens expression, StringBuilder text) {
        if (expression.kind() == TokenKind.STRING) {
            text.append(expression.string());
            expression.advance();
            return true;
        }
        Name function = expression.takeName();
        if (!function.mayBeBuiltIn() || !expression.is("(")) {
            return false;
        }
        Tokens arguments = expression.takeGroup();
        switch (function.name()) {
            case "quote_ident" -> text.append(Name.ANY);
            case "quote_literal", "quote_nullable" -> text.append(SPACED_VALUE);
            default -> {
                return function.name().equals("format") && appendFormat(arguments.takeUntil(","), text);
            }
        }
        return true;
    }

    private static boolean appendFormat(Tokens argument, StringBuilder text) {
        StringBuilder format = new StringBuilder();
        do {
            if (argument.kind() != TokenKind.STRING) {
                return false;
            }
            format.append(argument.string());
            argument.advance();
        } while (argument.take("||"));
        Matcher field = FORMAT_FIELD.matcher(format);
        while (field.find()) {
            if (field.group().length() == 1) {
                return false; // %s, which can be anything.
            }
            String type = field.group(1);
            field.appendReplacement(text, type == null ? "%" : type.equals("I") ? Name.ANY : SPACED_VALUE);
        }
        field.appendTail(text);
        return argument.atEnd();
    }

    /** Inside quotes or a comment, a hole's own quotes could end them and let code out. */
    private static boolean holesAreWords(String text) {
        Lexer lexer = new Lexer(text, LexicalRules.POSTGRESQL);
        while (lexer.nextWithComments() != TokenKind.END) {
            if (lexer.kind() != TokenKind.WORD
                    && (lexer.text().contains(Name.ANY) || lexer.text().contains(VALUE))) {
                return false;
            }
        }
        return true;
    }
}
