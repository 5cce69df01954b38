package sqlrelay.core.sql;

import java.util.function.Function;
import sqlrelay.core.sql.LexicalRules.Family;

/**
 * The value of the identifier or string on which a lexer stands. Escapes that the server would reject are kept as
 * written. The {@code InView} forms are for a lexer over a {@link Utf8View}, and answer with one.
 */
public final class Unquote {
    private static final int UESCAPE_LOOKAHEAD = 2;

    private Unquote() {}

    /** A name with its quotes undone. An unquoted one is folded to lower case for PostgreSQL, and otherwise kept. */
    public static String identifier(Lexer lexer) {
        return throughView(lexer, Unquote::identifierInView);
    }

    /** A string's contents; for a bit or hexadecimal string, its digits. */
    public static String string(Lexer lexer) {
        return throughView(lexer, Unquote::stringInView);
    }

    public static String identifierInView(Lexer lexer) {
        if (lexer.kind() != TokenKind.QUOTED_IDENTIFIER) {
            return lexer.rules().family() == Family.POSTGRESQL ? lowerCase(lexer.text()) : lexer.text();
        }
        if (Lexer.lower(lexer.sql().charAt(lexer.start())) == 'u') {
            return unicodeEscapes(contents(lexer, lexer.start() + 2, false), lexer);
        }
        return contents(lexer, lexer.start(), false);
    }

    public static String stringInView(Lexer lexer) {
        String sql = lexer.sql();
        int start = lexer.start();
        boolean backslashes = lexer.rules().backslashEscapes();
        return switch (Lexer.lower(sql.charAt(start))) {
            case '$' -> between(lexer, start, sql.indexOf('$', start + 1) + 1 - start);
            case 'q' -> between(lexer, start + 1, 2);
            case 'n' ->
                sql.charAt(start + 1) == '\'' ? contents(lexer, start + 1, backslashes) : between(lexer, start + 2, 2);
            case 'e' -> contents(lexer, start + 1, true);
            case 'b', 'x' -> contents(lexer, start + 1, false);
            case 'u' -> unicodeEscapes(contents(lexer, start + 2, false), lexer);
            default -> contents(lexer, start, backslashes);
        };
    }

    /** Folds ASCII letters alone, as servers do with keywords. */
    public static String lowerCase(String text) {
        char[] folded = text.toCharArray();
        for (int i = 0; i < folded.length; i++) {
            folded[i] = Lexer.lower(folded[i]);
        }
        return new String(folded);
    }

    private static String throughView(Lexer lexer, Function<Lexer, String> decoder) {
        Lexer ahead = new Lexer(lexer.sql(), lexer.rules()).seek(lexer.end());
        if (Lexer.lower(lexer.sql().charAt(lexer.start())) == 'u') {
            for (int i = 0; i < UESCAPE_LOOKAHEAD; i++) {
                ahead.next();
            }
        }
        Lexer view = new Lexer(Utf8View.of(lexer.sql().substring(lexer.start(), ahead.end())), lexer.rules());
        view.next();
        return Utf8View.toText(decoder.apply(view));
    }

    private static String between(Lexer lexer, int opener, int delimiterLength) {
        int end = lexer.unterminated() ? lexer.end() : lexer.end() - delimiterLength;
        return lexer.sql().substring(Math.min(opener + delimiterLength, end), end);
    }

    private static String contents(Lexer lexer, int quote, boolean backslashes) {
        String sql = lexer.sql();
        char closer = sql.charAt(quote) == '[' ? ']' : sql.charAt(quote);
        int end = lexer.unterminated() ? lexer.end() : lexer.end() - 1;
        StringBuilder value = new StringBuilder(end - quote);
        int at = quote + 1;
        while (at < end) {
            char c = sql.charAt(at++);
            if (c == closer && sql.charAt(at) != closer) {
                at = lexer.continuation(at) + 1;
            } else if (c == closer) {
                value.append(c);
                at++;
            } else if (c != '\\' || !backslashes || at == end) {
                value.append(c);
            } else if (lexer.rules().family() == Family.MYSQL) {
                value.append(mysqlEscape(sql.charAt(at++)));
            } else {
                at = postgresEscape(sql, at, value);
            }
        }
        return value.toString();
    }

    private static String mysqlEscape(char c) {
        int known = "0bnrtZ".indexOf(c);
        if (known >= 0) {
            return "\0\b\n\r\t\032".substring(known, known + 1);
        }
        return c == '%' || c == '_' ? "\\" + c : String.valueOf(c);
    }

    /** Appends the escape that follows a backslash, and returns the position after it. */
    private static int postgresEscape(String sql, int at, StringBuilder value) {
        char c = sql.charAt(at);
        int octal = digits(sql, at, 3, 8);
        if (octal > 0) {
            value.append((char) (Integer.parseInt(sql, at, at + octal, 8) & 0xff));
            return at + octal;
        }
        int hex = c == 'x' ? digits(sql, at + 1, 2, 16) : 0;
        if (hex > 0) {
            value.append((char) Integer.parseInt(sql, at + 1, at + 1 + hex, 16));
            return at + 1 + hex;
        }
        if (c == 'u' || c == 'U') {
            return codePoint(sql, at + 1, c == 'u' ? 4 : 8, "\\u", value);
        }
        int known = "bfnrtv".indexOf(c);
        value.append(known < 0 ? c : "\b\f\n\r\t\013".charAt(known));
        return at + 1;
    }

    private static String unicodeEscapes(String text, Lexer lexer) {
        Lexer ahead = new Lexer(lexer.sql(), lexer.rules()).seek(lexer.end());
        ahead.next();
        String escape = "\\";
        if (ahead.isWord("uescape")
                && ahead.next() == TokenKind.STRING
                && !ahead.text().matches("(?s)[uU].*")) {
            String chosen = stringInView(ahead);
            escape = chosen.length() == 1 ? chosen : escape;
        }
        StringBuilder value = new StringBuilder(text.length());
        int at = 0;
        while (at < text.length()) {
            char c = text.charAt(at++);
            if (c != escape.charAt(0)) {
                value.append(c);
            } else if (text.startsWith(escape, at)) {
                value.append(text.charAt(at++));
            } else if (text.startsWith("+", at)) {
                at = codePoint(text, at + 1, 6, escape, value);
            } else {
                at = codePoint(text, at, 4, escape, value);
            }
        }
        return value.toString();
    }

    /** Appends the character with this hexadecimal code, taking in the escape that completes a surrogate pair. */
    private static int codePoint(String text, int at, int length, String escape, StringBuilder value) {
        long code = digits(text, at, length, 16) == length ? Long.parseLong(text, at, at + length, 16) : Long.MAX_VALUE;
        if (code > Character.MAX_CODE_POINT) {
            value.append(escape);
            return at;
        }
        int end = at + length;
        String character = Character.toString((int) code);
        int low = end + escape.length();
        if (Character.isHighSurrogate(character.charAt(character.length() - 1))
                && text.startsWith(escape, end)
                && digits(text, low, 4, 16) == 4) {
            end = low + 4;
            character += (char) Integer.parseInt(text, low, end, 16);
        }
        value.append(Utf8View.of(character));
        return end;
    }

    private static int digits(String text, int from, int most, int radix) {
        int count = 0;
        while (count < most && from + count < text.length() && Character.digit(text.charAt(from + count), radix) >= 0) {
            count++;
        }
        return count;
    }
}
