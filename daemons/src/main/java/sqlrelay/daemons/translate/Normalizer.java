package sqlrelay.daemons.translate;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.config.Section;
import sqlrelay.config.Setting;
import sqlrelay.config.Settings;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** The {@code normalize} module: one spelling of case, space and quotes, so that patterns have less to allow for. */
final class Normalizer implements Translator.Step {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private final Section module;
    private final String wordCase;

    Normalizer(Section module) {
        this.module = module;
        this.wordCase = module.get(Settings.CONVERT_CASE);
    }

    @Override
    public String apply(String sql, LexicalRules rules, Budget budget) {
        StringBuilder out = new StringBuilder(sql.length());
        Lexer lexer = new Lexer(sql, rules);
        int previousEnd = 0;
        while (lexer.nextWithComments() != TokenKind.END) {
            if (lexer.kind() == TokenKind.COMMENT && !lexer.unterminated() && !sql.startsWith("/*+", lexer.start())) {
                continue;
            }
            int start = lexer.start();
            boolean adjacent = start == previousEnd;
            char last = out.isEmpty() ? '(' : out.charAt(out.length() - 1);
            int nameEnd = foreignNameEnd(lexer);
            int end = Math.max(nameEnd, lexer.end());
            String token = nameEnd < 0
                    ? spell(lexer, adjacent && isPlaceholderMark(out))
                    : backQuoted(sql.substring(start, end));
            // A name that has lost its quotes must not run into its neighbour.
            boolean wouldFuse = isNamePart(last)
                    && (isNamePart(token.charAt(0)) || token.charAt(0) == '\'')
                    && (token.length() != end - start || !isNamePart(sql.charAt(previousEnd - 1)));
            // On MySQL a space would turn two minus signs into a comment.
            boolean closesUp = last == '(' || (last == '-' && out.indexOf("--", out.length() - 2) >= 0);
            if (wouldFuse || (!adjacent && !closesUp && !lexer.isSymbol(')') && !lexer.isSymbol(','))) {
                out.append(' ');
            }
            if (isNamePart(token.charAt(0))) {
                closeUpArithmetic(out);
            }
            out.append(token);
            previousEnd = end;
            if (nameEnd >= 0) {
                lexer.seek(end);
            }
        }
        return out.toString();
    }

    /** Where a plain name in backticks ends, or -1, under rules that take a backtick for a symbol. */
    private int foreignNameEnd(Lexer lexer) {
        if (!lexer.isSymbol('`') || !module.get(Settings.REMOVE_BACK_QUOTES)) {
            return -1;
        }
        Matcher name =
                PLAIN_NAME.matcher(lexer.sql()).region(lexer.end(), lexer.sql().length());
        return name.lookingAt() && lexer.sql().startsWith("`", name.end()) ? name.end() + 1 : -1;
    }

    private String backQuoted(String text) {
        return name(text, Settings.CONVERT_CASE_BACK_QUOTED, Settings.REMOVE_BACK_QUOTES);
    }

    private String spell(Lexer lexer, boolean isPlaceholder) {
        String text = lexer.text();
        if (lexer.unterminated()) {
            return text;
        }
        return switch (lexer.kind()) {
            case WORD -> isPlaceholder ? text : inCase(text, wordCase);
            case QUOTED_IDENTIFIER ->
                switch (text.charAt(0)) {
                    case '"' -> name(text, Settings.CONVERT_CASE_DOUBLE_QUOTED, Settings.REMOVE_DOUBLE_QUOTES);
                    case '`' -> backQuoted(text);
                    default -> text;
                };
            case STRING ->
                lexer.rules().backslashEscapes() && text.charAt(0) == '\'' && module.get(Settings.SLASH_ESCAPE)
                        ? withDoubledQuotes(text)
                        : text;
            case NUMBER, PARAMETER, SYMBOL, COMMENT, EXECUTABLE_MARK, END -> text;
        };
    }

    private String name(String quoted, Setting<String> letterCase, Setting<Boolean> unquotes) {
        String wanted = module.get(letterCase);
        String name = inCase(quoted, wanted.equals("yes") ? wordCase : wanted);
        return module.get(unquotes)
                        && PLAIN_NAME.matcher(name).region(1, name.length() - 1).matches()
                ? name.substring(1, name.length() - 1)
                : name;
    }

    private static String withDoubledQuotes(String literal) {
        char[] text = literal.toCharArray();
        for (int at = 1; at < text.length - 1; at++) {
            if (text[at] == '\\' && text[++at] == '\'') {
                text[at - 1] = '\'';
            }
        }
        return new String(text);
    }

    /** Turns a closing {@code a / } into {@code a/}. An asterisk keeps its spaces, since it may be a list of columns. */
    private static void closeUpArithmetic(StringBuilder out) {
        int end = out.length();
        if (end >= 4
                && out.charAt(end - 1) == ' '
                && "+-/%".indexOf(out.charAt(end - 2)) >= 0
                && out.charAt(end - 3) == ' '
                && isNamePart(out.charAt(end - 4))) {
            out.deleteCharAt(end - 1).deleteCharAt(end - 3);
        }
    }

    private static boolean isPlaceholderMark(StringBuilder out) {
        int end = out.length();
        return end > 0
                && ":@".indexOf(out.charAt(end - 1)) >= 0
                && (end == 1 || out.charAt(end - 2) != out.charAt(end - 1));
    }

    private static boolean isNamePart(char c) {
        return c == '_' || c >= 0x80 || Character.isLetterOrDigit(c);
    }

    private static String inCase(String text, String letterCase) {
        if (!letterCase.equals("upper")) {
            return letterCase.equals("lower") ? Unquote.lowerCase(text) : text;
        }
        StringBuilder upper = new StringBuilder(text.length());
        text.chars().forEach(c -> upper.append((char) (c < 0x80 ? Character.toUpperCase(c) : c)));
        return upper.toString();
    }
}
