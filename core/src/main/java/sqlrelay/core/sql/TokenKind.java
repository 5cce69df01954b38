package sqlrelay.core.sql;

/** What a {@link Lexer} stands on. */
public enum TokenKind {
    /** A keyword or an unquoted identifier. */
    WORD,
    QUOTED_IDENTIFIER,
    /** A string literal of any form, with its prefix and continuations. */
    STRING,
    /** A numeric literal, without its sign. */
    NUMBER,
    /** {@code $1}, or SQLite's {@code $a(b)}. {@code ?}, {@code :name} and {@code @name} begin with a {@link #SYMBOL}. */
    PARAMETER,
    /** One character of punctuation or of an operator, or {@code ::}, or MySQL's {@code \N}. */
    SYMBOL,
    COMMENT,
    /** The start or end of one of MySQL's executable comments, whose contents are lexed as code. */
    EXECUTABLE_MARK,
    END
}
