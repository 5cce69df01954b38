package sqlrelay.daemons.classify.postgres;

import java.util.Set;
import sqlrelay.core.sql.LexicalRules;

/**
 * The settings that decide how the server reads a client's bytes.
 *
 * @param standardStrings the value of {@code standard_conforming_strings}
 * @param clientEncoding the value of {@code client_encoding}, as the server reports it
 */
public record TextRules(boolean standardStrings, String clientEncoding) {
    public static final TextRules DEFAULT = new TextRules(true, "UTF8");

    private static final Set<String> EMBEDDING_ASCII =
            Set.of("SJIS", "SHIFT_JIS_2004", "BIG5", "GBK", "UHC", "GB18030", "JOHAB");

    public LexicalRules lexical() {
        return LexicalRules.postgresql(standardStrings);
    }

    boolean isUtf8() {
        return clientEncoding.equals("UTF8") || clientEncoding.equals("UNICODE");
    }

    /** Whether a later byte of a character can look like a backslash or another piece of syntax. */
    boolean embedsAscii() {
        return EMBEDDING_ASCII.contains(clientEncoding);
    }
}
