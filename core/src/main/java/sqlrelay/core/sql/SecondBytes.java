package sqlrelay.core.sql;

import sqlrelay.core.sql.LexicalRules.Family;

/**
 * In some East Asian character sets a character's second byte can look like a backslash, a backtick or a letter. Masked,
 * it is none of these to a {@link Lexer}, and its low eight bits are still the byte.
 */
public final class SecondBytes {
    private static final char MASK = 0x400;

    private enum Leads {
        ANY,
        BIG5,
        SHIFT_JIS;

        boolean include(char c) {
            return switch (this) {
                case ANY -> c >= 0x81 && c <= 0xfe;
                case BIG5 -> c >= 0xa1 && c <= 0xf9;
                case SHIFT_JIS -> (c >= 0x81 && c <= 0x9f) || (c >= 0xe0 && c <= 0xfc);
            };
        }
    }

    private SecondBytes() {}

    /**
     * Masks the Latin-1 view of a text, in a character set that is named as MySQL or PostgreSQL reports it. The {@link
     * HighSpaces} of a one-byte character set become blanks for good.
     */
    public static String mask(String sql, String characterSet, LexicalRules rules) {
        return switch (characterSet) {
            case "", "UTF8", "utf8mb4" -> sql;
            case "gbk", "gb18030", "GBK", "GB18030", "BIG5", "UHC", "JOHAB" -> mask(sql, Leads.ANY, rules);
            case "big5" -> mask(sql, Leads.BIG5, rules);
            case "sjis", "cp932", "SJIS", "SHIFT_JIS_2004" -> mask(sql, Leads.SHIFT_JIS, rules);
            default -> rules.family() == Family.MYSQL ? HighSpaces.blank(sql, characterSet, rules) : sql;
        };
    }

    public static String unmask(String masked) {
        char[] text = masked.toCharArray();
        for (int at = 0; at < text.length; at++) {
            text[at] = (char) (text[at] & 0xff);
        }
        return new String(text);
    }

    /** Whether a masked word has a second byte that, read by itself, would end it. */
    public static boolean hidesPunctuation(String word) {
        return word.chars().anyMatch(c -> c >= MASK && "@[\\]^`{|}~".indexOf(c - MASK) >= 0);
    }

    private static String mask(String sql, Leads leads, LexicalRules rules) {
        String paired = pair(sql, leads, false);
        if (rules.family() != Family.MYSQL || !rules.backslashEscapes() || sql.indexOf('\\') < 0) {
            return paired;
        }
        // In MySQL's strings a backslash escapes one byte, not one character. In its quoted names it escapes nothing.
        String escaped = pair(sql, leads, true);
        char[] text = escaped.toCharArray();
        Lexer names = new Lexer(paired, rules);
        for (Lexer lexer = new Lexer(escaped, rules); lexer.next() != TokenKind.END; ) {
            if (lexer.kind() == TokenKind.QUOTED_IDENTIFIER) {
                names.seek(lexer.start()).next();
                paired.getChars(names.start(), names.end(), text, names.start());
                lexer.seek(names.end());
            }
        }
        return new String(text);
    }

    private static String pair(String sql, Leads leads, boolean backslashTakesByte) {
        char[] text = sql.toCharArray();
        for (int at = 0; at + 1 < text.length; at++) {
            char c = text[at];
            if (leads.include(c) && text[at + 1] >= 0x40 && text[at + 1] != 0x7f && text[at + 1] != 0xff) {
                text[++at] |= MASK;
            } else if (c == '\\' && backslashTakesByte) {
                at++;
            }
        }
        return new String(text);
    }
}
