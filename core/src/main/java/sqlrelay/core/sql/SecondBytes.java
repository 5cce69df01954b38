package sqlrelay.core.sql;

/**
 * In some East Asian character sets a character's second byte can look like a backslash, a backtick or a letter. Masked,
 * it is none of these to a {@link Lexer}, and its low eight bits are still the byte.
 */
public final class SecondBytes {
    private static final char MASK = 0x400;

    private SecondBytes() {}

    /** Masks the Latin-1 view of a text, in a character set that is named as MySQL or PostgreSQL reports it. */
    public static String mask(String sql, String characterSet, LexicalRules rules) {
        return switch (characterSet) {
            case "gbk", "gb18030", "big5", "GBK", "GB18030", "BIG5", "UHC", "JOHAB" -> mask(sql, false, rules);
            case "sjis", "cp932", "SJIS", "SHIFT_JIS_2004" -> mask(sql, true, rules);
            default -> sql;
        };
    }

    public static String unmask(String masked) {
        char[] text = masked.toCharArray();
        for (int at = 0; at < text.length; at++) {
            text[at] = (char) (text[at] & 0xff);
        }
        return new String(text);
    }

    private static String mask(String sql, boolean shiftJis, LexicalRules rules) {
        char[] text = sql.toCharArray();
        for (int at = 0; at + 1 < text.length; at++) {
            char c = text[at];
            boolean leads = c >= 0x81 && (shiftJis ? c <= 0x9f || (c >= 0xe0 && c <= 0xfc) : c <= 0xfe);
            if (leads && text[at + 1] >= 0x40 && text[at + 1] != 0x7f && text[at + 1] != 0xff) {
                text[++at] |= MASK;
            } else if (c == '\\' && rules.backslashEscapes()) {
                at++; // It escapes one byte, not one character.
            }
        }
        return new String(text);
    }
}
