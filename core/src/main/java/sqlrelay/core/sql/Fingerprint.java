package sqlrelay.core.sql;

/** A statement's text without its comments and values, to group statements by and to show to an operator. */
public final class Fingerprint {
    /** A longer fingerprint is cut here and ends in three dots. */
    public static final int MAX_LENGTH = 1000;

    private Fingerprint() {}

    /** Each literal becomes {@code ?}, an IN list of values {@code (...)}, and each run of space one blank. */
    public static String of(String sql, LexicalRules rules) {
        StringBuilder text = new StringBuilder();
        Lexer lexer = new Lexer(sql, rules);
        int previousEnd = 0;
        int lengthBeforeSemicolons = 0;
        boolean afterIn = false;
        while (text.length() <= MAX_LENGTH && lexer.next() != TokenKind.END && lexer.kind() != TokenKind.COMMENT) {
            if (lexer.start() > previousEnd && !text.isEmpty()) {
                text.append(' ');
            }
            if (afterIn && lexer.isSymbol('(')) {
                text.append(skipValueList(lexer) ? "(...)" : "(");
            } else if (lexer.kind() == TokenKind.STRING || lexer.kind() == TokenKind.NUMBER || lexer.unterminated()) {
                text.append('?');
            } else {
                appendPrintable(lexer, text);
            }
            if (!lexer.isSymbol(';')) {
                lengthBeforeSemicolons = text.length();
            }
            afterIn = lexer.isWord("in");
            previousEnd = lexer.end();
        }
        return text.length() > MAX_LENGTH
                ? text.substring(0, MAX_LENGTH) + "..."
                : text.substring(0, lengthBeforeSemicolons);
    }

    private static void appendPrintable(Lexer lexer, StringBuilder text) {
        for (int at = lexer.start(); at < lexer.end() && text.length() <= MAX_LENGTH; at++) {
            char c = lexer.sql().charAt(at);
            text.append(c < ' ' || c == 0x7f ? ' ' : c);
        }
    }

    /** Moves to the closing parenthesis if only values come before it. */
    private static boolean skipValueList(Lexer lexer) {
        int opened = lexer.end();
        do {
            lexer.next();
        } while (isValuePart(lexer));
        if (lexer.isSymbol(')')) {
            return true;
        }
        lexer.seek(opened);
        return false;
    }

    private static boolean isValuePart(Lexer lexer) {
        return switch (lexer.kind()) {
            case STRING, NUMBER, PARAMETER -> true;
            case SYMBOL -> ",?-+".indexOf(lexer.sql().charAt(lexer.start())) >= 0;
            case WORD -> lexer.isWord("null");
            case QUOTED_IDENTIFIER, COMMENT, EXECUTABLE_MARK, END -> false;
        };
    }
}
