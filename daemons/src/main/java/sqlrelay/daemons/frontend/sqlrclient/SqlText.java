package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HexFormat;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** Turns the bytes of a client's SQL into text, without ever changing what they mean. */
final class SqlText {
    private static final char REPLACEMENT = '\uFFFD';

    /** The original's own statement for SQLite, from before SQLite had a function for it. */
    private static final String LAST_ROW_ID = "select last insert rowid";

    private SqlText() {}

    static String decode(byte[] sql, LexicalRules rules) {
        String text = new String(sql, UTF_8);
        if (text.indexOf(REPLACEMENT) < 0 || isUtf8(sql)) {
            boolean asksForRowId =
                    rules.family() == LexicalRules.Family.SQLITE && text.strip().equalsIgnoreCase(LAST_ROW_ID);
            return asksForRowId ? "select last_insert_rowid() as LASTINSERTROWID" : text;
        }
        byte[] spelled = rules.family() == LexicalRules.Family.MYSQL ? withHexLiterals(sql, rules) : sql;
        if (!isUtf8(spelled)) {
            throw new RelayError(
                            ErrorKind.INVALID_INPUT,
                            "the SQL is not valid UTF-8",
                            "",
                            "Send UTF-8 or set charset in the connect string, and bind binary data as a blob.")
                    .withCodes("22021", 0);
        }
        return new String(spelled, UTF_8);
    }

    static boolean isUtf8(byte[] bytes) {
        return ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8);
    }

    /** MySQL's programs put escaped binary data straight into string literals. */
    private static byte[] withHexLiterals(byte[] sql, LexicalRules rules) {
        String view = new String(sql, ISO_8859_1);
        StringBuilder spelled = new StringBuilder();
        Lexer lexer = new Lexer(view, rules);
        int copied = 0;
        while (lexer.next() != TokenKind.END) {
            if (lexer.kind() == TokenKind.STRING && !lexer.unterminated()) {
                if (!isUtf8(lexer.text().getBytes(ISO_8859_1))) {
                    byte[] value = Unquote.stringInView(lexer).getBytes(ISO_8859_1);
                    spelled.append(view, copied, lexer.start());
                    spelled.append(" X'")
                            .append(HexFormat.of().formatHex(value))
                            .append('\'');
                    copied = lexer.end();
                }
            }
        }
        return spelled.append(view, copied, view.length()).toString().getBytes(ISO_8859_1);
    }
}
