package sqlrelay.core.sql;

import sqlrelay.core.sql.LexicalRules.Family;

/**
 * A cursor over the tokens of SQL text. It allocates nothing, takes linear time and accepts any input.
 *
 * <p>Every character from 0x80 up counts as a letter, so the text may be real characters or the Latin-1 view of UTF-8
 * bytes. {@link Unquote} gives the values of identifiers and strings.
 */
public final class Lexer {
    private static final String OPERATOR_CHARACTERS = "+-*/<>=~!@#%^&|`?";
    private static final int STANDARD_OPERATOR_CHARACTERS = 7;
    private static final int SHORT_VERSION = 5;
    private static final int LONG_VERSION = 6;
    private static final char DELETE = 0x7f;
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final String BYTE_ORDER_MARK_IN_VIEW = "\357\273\277";

    private final String sql;
    private final LexicalRules rules;
    private final Family family;
    private TokenKind kind = TokenKind.END;
    private int start;
    private int end;
    private boolean unterminated;
    private boolean inExecutableComment;
    private int loneSignsUntil;
    private int afterAtSign = -1;

    /** Stands before the first token. */
    public Lexer(String sql, LexicalRules rules) {
        this.sql = sql;
        this.rules = rules;
        this.family = rules.family();
    }

    /** Moves to the next token that is not a comment. A comment that never ends is returned, so that it is noticed. */
    public TokenKind next() {
        TokenKind found;
        do {
            found = nextWithComments();
        } while (found == TokenKind.COMMENT && !unterminated);
        return found;
    }

    /** Moves to the next token. A line comment ends before its line break. */
    public TokenKind nextWithComments() {
        int at = end;
        while (at < sql.length() && isSpace(sql.charAt(at))) {
            at++;
        }
        start = at;
        unterminated = false;
        kind = at == sql.length() ? token(TokenKind.END, at) : scan(sql.charAt(at));
        return kind;
    }

    /** Makes the next token the first at or after this position, which must not be inside a token. */
    public Lexer seek(int position) {
        start = position;
        end = position;
        loneSignsUntil = 0;
        afterAtSign = sql.startsWith("@", position - 1) ? position : -1;
        return this;
    }

    /**
     * If this token starts an operator, extends it over the whole operator as PostgreSQL reads it: {@code <=} and
     * {@code ->>} are one each, {@code =-} is two.
     *
     * @return whether it is an operator
     */
    public boolean joinOperator() {
        if (kind != TokenKind.SYMBOL || OPERATOR_CHARACTERS.indexOf(sql.charAt(start)) < 0) {
            return false;
        }
        if (start < loneSignsUntil) {
            return true;
        }
        boolean mayEndInSign = false;
        int at = start;
        for (int index; (index = OPERATOR_CHARACTERS.indexOf(peek(at))) >= 0; at++) {
            if (at > start && (sql.startsWith("--", at) || sql.startsWith("/*", at))) {
                break;
            }
            mayEndInSign |= index >= STANDARD_OPERATOR_CHARACTERS;
        }
        loneSignsUntil = at;
        while (!mayEndInSign && at > start + 1 && (peek(at - 1) == '+' || peek(at - 1) == '-')) {
            at--;
        }
        end = at;
        return true;
    }

    public String sql() {
        return sql;
    }

    public LexicalRules rules() {
        return rules;
    }

    public TokenKind kind() {
        return kind;
    }

    public int start() {
        return start;
    }

    /** The position after the token. */
    public int end() {
        return end;
    }

    /** Whether the text ended inside this string, quoted identifier or comment. */
    public boolean unterminated() {
        return unterminated;
    }

    /** The token as written. */
    public String text() {
        return sql.substring(start, end);
    }

    /** Whether the token is this unquoted word, given in lower case, in any case of ASCII letters. */
    public boolean isWord(String lowerCase) {
        if (kind != TokenKind.WORD || end - start != lowerCase.length()) {
            return false;
        }
        for (int i = 0; i < lowerCase.length(); i++) {
            if (lower(sql.charAt(start + i)) != lowerCase.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    public boolean isAnyWord(String... lowerCase) {
        for (String word : lowerCase) {
            if (isWord(word)) {
                return true;
            }
        }
        return false;
    }

    public boolean isSymbol(char symbol) {
        return kind == TokenKind.SYMBOL && end == start + 1 && sql.charAt(start) == symbol;
    }

    private TokenKind scan(char first) {
        if (start == afterAtSign && family == Family.MYSQL && before(start - 1) != '@' && isVariablePart(first)) {
            return userVariable();
        }
        if (isLetter(first)) {
            return first >= 0x80 && family == Family.SQLITE ? wordOrByteOrderMark(first) : wordOrPrefixedLiteral(first);
        }
        if (isDigit(first)) {
            return isQualifyingDot(start - 1) ? token(TokenKind.WORD, wordEnd(start)) : number();
        }
        char second = peek(start + 1);
        return switch (first) {
            case '\'' -> string(start, rules.backslashEscapes());
            case '"' -> rules.doubleQuotedStrings() ? string(start, rules.backslashEscapes()) : identifier(start, '"');
            case '`' -> family == Family.MYSQL || family == Family.SQLITE ? identifier(start, '`') : symbol(1);
            case '[' -> family == Family.SQL_SERVER || family == Family.SQLITE ? identifier(start, ']') : symbol(1);
            case '-' -> second == '-' && dashesStartComment() ? lineComment() : symbol(1);
            case '#' -> family == Family.MYSQL ? lineComment() : isTclVariable() ? tclVariable() : symbol(1);
            case '@' -> isTclVariable() ? tclVariable() : atSign();
            case '\\' -> symbol(second == 'N' && family == Family.MYSQL ? 2 : 1);
            case '/' -> second == '*' ? blockComment() : symbol(1);
            case '*' -> second == '/' && inExecutableComment ? executableMark(start + 2, false) : symbol(1);
            case '.' -> isDigit(second) && !isQualifyingDot(start) ? number() : symbol(1);
            case ':' -> isTclVariable() ? tclVariable() : symbol(second == ':' ? 2 : 1);
            case '$' -> isTclVariable() ? tclVariable() : isDigit(second) ? numberedParameter() : dollar();
            default -> symbol(1);
        };
    }

    /** MySQL wants a space or a control character after them, so that {@code 1--2} is arithmetic. */
    private boolean dashesStartComment() {
        char third = peek(start + 2);
        return family != Family.MYSQL || third <= ' ' || third == DELETE;
    }

    private TokenKind atSign() {
        afterAtSign = start + 1;
        return symbol(1);
    }

    /** After one at sign, MySQL reads a variable's or a host's name on through digits and dots. */
    private TokenKind userVariable() {
        int at = start;
        while (isVariablePart(peek(at))) {
            at++;
        }
        return token(TokenKind.WORD, at);
    }

    /** SQLite passes over a byte order mark wherever a token could start. */
    private TokenKind wordOrByteOrderMark(char first) {
        String mark = first == BYTE_ORDER_MARK.charAt(0) ? BYTE_ORDER_MARK : BYTE_ORDER_MARK_IN_VIEW;
        return sql.startsWith(mark, start) && !continuesPlaceholder()
                ? token(TokenKind.COMMENT, start + mark.length())
                : token(TokenKind.WORD, wordEnd(start));
    }

    /** SQLite's placeholders may be named as in Tcl: {@code $a::b(c)}. Quotes mean nothing in the parentheses. */
    private boolean isTclVariable() {
        if (family != Family.SQLITE) {
            return false;
        }
        int at = wordEnd(start + 1);
        return (peek(at) == '(' && at > start + 1) || sql.startsWith("::", at);
    }

    private TokenKind tclVariable() {
        int at = wordEnd(start + 1);
        while (sql.startsWith("::", at)) {
            at = wordEnd(at + 2);
        }
        if (peek(at) == '(') {
            while (at < sql.length() && !isSpace(sql.charAt(at)) && sql.charAt(at - 1) != ')') {
                at++;
            }
        }
        return token(TokenKind.PARAMETER, at);
    }

    private TokenKind numberedParameter() {
        int at = digitsEnd(start + 1);
        if (family == Family.MYSQL && isWordPart(peek(at))) {
            return token(TokenKind.WORD, wordEnd(at));
        }
        return token(TokenKind.PARAMETER, family == Family.SQLITE ? wordEnd(at) : at);
    }

    private TokenKind wordOrPrefixedLiteral(char first) {
        int at = wordEnd(start + 1);
        char after = peek(at);
        if (at - start > 2 || (after != '\'' && after != '&')) {
            return token(TokenKind.WORD, at);
        }
        char prefix = lower(first);
        boolean single = at == start + 1;
        if (after == '&') {
            if (single && prefix == 'u' && (family == Family.POSTGRESQL || family == Family.STANDARD)) {
                if (peek(at + 1) == '\'') {
                    return string(at + 1, false);
                }
                if (peek(at + 1) == '"') {
                    return identifier(at + 1, '"');
                }
            }
        } else if (single && prefix == 'e' && family == Family.POSTGRESQL) {
            return string(at, true);
        } else if (single && (prefix == 'b' || prefix == 'x' || prefix == 'n')) {
            if (!isNameBeforeAlias(prefix)) {
                return prefix == 'n' ? string(at, rules.backslashEscapes()) : bitString(at);
            }
        } else if ((single || prefix == 'n')
                && lower(peek(at - 1)) == 'q'
                && (family == Family.ORACLE || family == Family.STANDARD)) {
            return alternativeQuote(at);
        }
        return token(TokenKind.WORD, at);
    }

    private TokenKind string(int quote, boolean backslashes) {
        char closer = sql.charAt(quote);
        for (int at = quote + 1; at < sql.length(); at++) {
            char c = sql.charAt(at);
            if (c == closer) {
                int resume = peek(at + 1) == closer ? at + 1 : continuation(at + 1);
                if (resume < 0) {
                    return token(TokenKind.STRING, at + 1);
                }
                at = resume;
            } else if (c == '\\' && backslashes) {
                at++;
            }
        }
        return cutOff(TokenKind.STRING);
    }

    /** Whether this letter before a quote is no prefix but a name, as MySQL takes the x in {@code t.x'an alias'}. */
    private boolean isNameBeforeAlias(char letter) {
        if (family == Family.SQLITE) {
            return letter != 'x' || continuesPlaceholder();
        }
        return family == Family.MYSQL && (before(start) == '.' || before(start) == '@');
    }

    private boolean continuesPlaceholder() {
        return ":@$#".indexOf(before(start)) >= 0;
    }

    /** A doubled quote is no escape here: it ends the literal and starts another. */
    private TokenKind bitString(int quote) {
        int close = quote;
        for (int open = quote; open >= 0; open = continuation(close + 1)) {
            close = sql.indexOf('\'', open + 1);
            if (close < 0) {
                return cutOff(TokenKind.STRING);
            }
        }
        return token(TokenKind.STRING, close + 1);
    }

    /** The quote at which the string that closed just before this position goes on, on a later line; or -1. */
    int continuation(int from) {
        if (family != Family.POSTGRESQL) {
            return -1;
        }
        boolean newLine = false;
        int at = from;
        while (true) {
            char c = peek(at);
            if (isSpace(c)) {
                newLine |= c == '\n' || c == '\r';
                at++;
            } else if (c == '-' && peek(at + 1) == '-') {
                at = lineEnd(at);
            } else {
                return newLine && c == '\'' ? at : -1;
            }
        }
    }

    private TokenKind alternativeQuote(int quote) {
        char opener = peek(quote + 1);
        int pair = "[{(<".indexOf(opener);
        char closer = pair < 0 ? opener : "]})>".charAt(pair);
        for (int at = quote + 2; at < sql.length(); at++) {
            if (sql.charAt(at) == closer && peek(at + 1) == '\'') {
                return token(TokenKind.STRING, at + 2);
            }
        }
        return cutOff(TokenKind.STRING);
    }

    private TokenKind dollar() {
        if (family == Family.MYSQL || (family == Family.SQLITE && continuesPlaceholder())) {
            return token(TokenKind.WORD, wordEnd(start));
        }
        if (family != Family.POSTGRESQL) {
            return symbol(1);
        }
        int at = start + 1;
        while (isLetter(peek(at)) || isDigit(peek(at))) {
            at++;
        }
        if (peek(at) != '$') {
            return symbol(1);
        }
        int tagLength = at + 1 - start;
        while ((at = sql.indexOf('$', at + 1)) >= 0) {
            if (sql.regionMatches(at, sql, start, tagLength)) {
                return token(TokenKind.STRING, at + tagLength);
            }
        }
        return cutOff(TokenKind.STRING);
    }

    private TokenKind identifier(int quote, char closer) {
        for (int at = sql.indexOf(closer, quote + 1); at >= 0; at = sql.indexOf(closer, at + 2)) {
            if (peek(at + 1) != closer) {
                return token(TokenKind.QUOTED_IDENTIFIER, at + 1);
            }
        }
        return cutOff(TokenKind.QUOTED_IDENTIFIER);
    }

    /** On MySQL a name may begin with digits, so in {@code db.2024_sales} the dot starts no fraction. */
    private boolean isQualifyingDot(int at) {
        return family == Family.MYSQL
                && at > 0
                && sql.charAt(at) == '.'
                && isWordPart(sql.charAt(at - 1))
                && !followsVersion(at);
    }

    /** Whether the digits before this position are those that open an executable comment, and so no name. */
    private boolean followsVersion(int position) {
        int at = position - 1;
        while (at > 0 && isDigit(sql.charAt(at))) {
            at--;
        }
        return sql.charAt(at) == '!';
    }

    private TokenKind number() {
        int at = peek(start) == '0' ? radixEnd() : -1;
        if (at >= 0) {
            return token(TokenKind.NUMBER, at);
        }
        at = digitsEnd(start);
        boolean whole = peek(at) != '.' || peek(at + 1) == '.';
        if (!whole) {
            at = digitsEnd(at + 1);
        }
        if (lower(peek(at)) == 'e') {
            int digits = peek(at + 1) == '+' || peek(at + 1) == '-' ? at + 2 : at + 1;
            if (isDigit(peek(digits))) {
                return token(TokenKind.NUMBER, digitsEnd(digits));
            }
        }
        if (whole && family == Family.MYSQL && isWordPart(peek(at))) {
            return token(TokenKind.WORD, wordEnd(at));
        }
        return token(TokenKind.NUMBER, at);
    }

    /** The end of a number such as {@code 0x1f}, or -1. On MySQL whatever only begins like one is a name. */
    private int radixEnd() {
        boolean isMysql = family == Family.MYSQL;
        char mark = isMysql ? peek(start + 1) : lower(peek(start + 1));
        int radix = mark == 'x' ? 16 : mark == 'b' ? 2 : mark == 'o' && !isMysql ? 8 : 0;
        int digits = start + 2;
        int at = digits;
        while (Character.digit(peek(at), radix) >= 0 || (peek(at) == '_' && at > digits && !isMysql)) {
            at++;
        }
        return at == digits || (isMysql && isWordPart(peek(at))) ? -1 : at;
    }

    private TokenKind lineComment() {
        return token(TokenKind.COMMENT, lineEnd(start));
    }

    private int lineEnd(int from) {
        boolean returnEndsLine = family == Family.POSTGRESQL || family == Family.STANDARD;
        int at = from;
        while (at < sql.length() && sql.charAt(at) != '\n' && !(returnEndsLine && sql.charAt(at) == '\r')) {
            at++;
        }
        return at;
    }

    private TokenKind blockComment() {
        if (family == Family.MYSQL) {
            int bang = peek(start + 2) == 'M' ? start + 3 : start + 2;
            if (peek(bang) == '!') {
                int digits = digitsEnd(bang + 1) - (bang + 1);
                return executableMark(bang + 1 + (digits < SHORT_VERSION ? 0 : Math.min(digits, LONG_VERSION)), true);
            }
        }
        boolean nests = family == Family.POSTGRESQL || family == Family.SQL_SERVER;
        int depth = 1;
        for (int at = start + 2; at < sql.length(); at++) {
            char c = sql.charAt(at);
            if (c == '*' && peek(at + 1) == '/') {
                at++;
                if (--depth == 0) {
                    return token(TokenKind.COMMENT, at + 1);
                }
            } else if (nests && c == '/' && peek(at + 1) == '*') {
                at++;
                depth++;
            }
        }
        return cutOff(TokenKind.COMMENT);
    }

    /** They don't nest: one end closes all that are open. */
    private TokenKind executableMark(int markEnd, boolean opens) {
        inExecutableComment = opens;
        return token(TokenKind.EXECUTABLE_MARK, markEnd);
    }

    private int wordEnd(int from) {
        int at = from;
        while (isWordPart(peek(at))) {
            at++;
        }
        return at;
    }

    private int digitsEnd(int from) {
        int at = from;
        while (isDigit(peek(at)) || (peek(at) == '_' && family != Family.MYSQL && at > from && isDigit(peek(at + 1)))) {
            at++;
        }
        return at;
    }

    private TokenKind symbol(int length) {
        return token(TokenKind.SYMBOL, start + length);
    }

    private TokenKind cutOff(TokenKind found) {
        unterminated = true;
        return token(found, sql.length());
    }

    private TokenKind token(TokenKind found, int tokenEnd) {
        end = tokenEnd;
        return found;
    }

    private char peek(int at) {
        return at < sql.length() ? sql.charAt(at) : '\0';
    }

    private char before(int at) {
        return at > 0 ? sql.charAt(at - 1) : '\0';
    }

    static char lower(char c) {
        return c >= 'A' && c <= 'Z' ? (char) (c + ('a' - 'A')) : c;
    }

    private static boolean isLetter(char c) {
        return (char) ((c | 0x20) - 'a') < 26 || c == '_' || c >= 0x80;
    }

    private static boolean isWordPart(char c) {
        return isLetter(c) || isDigit(c) || c == '$';
    }

    private static boolean isVariablePart(char c) {
        return isWordPart(c) || c == '.';
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isSpace(char c) {
        return c == ' ' || (c >= '\t' && c <= '\r');
    }
}
