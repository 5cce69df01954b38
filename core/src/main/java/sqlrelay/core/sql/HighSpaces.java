package sqlrelay.core.sql;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;

/**
 * The bytes beyond ASCII that MySQL takes for a space in a one-byte character set, or for a control character, which
 * makes a comment of two dashes before it.
 */
public final class HighSpaces {
    private static final Map<String, HighSpaces> OF_CHARACTER_SET = Map.ofEntries(
            entry("armscii8", "a0", ""),
            entry("cp1250", "a0", "808183889098"),
            entry("cp850", "", "ff"),
            entry("cp852", "ff", ""),
            entry("cp866", "ff", ""),
            entry("dec8", "a0", ""),
            entry("geostd8", "a0", ""),
            entry("greek", "a0", ""),
            entry("hebrew", "a0", "fdfe"),
            entry("hp8", "", "808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0b1b2f2f3f4f5ff"),
            entry("keybcs2", "ff", ""),
            entry("latin1", "a0", ""),
            entry("latin2", "a0", ""),
            entry("latin5", "a0", ""),
            entry("latin7", "a0", "8183888a8c90989a9c9fa1a5"),
            entry("macroman", "", "80cbe5"));

    private final String spaces;
    private final String controls;

    private HighSpaces(String spaces, String controls) {
        this.spaces = spaces;
        this.controls = controls;
    }

    /** Those that have any. */
    public static Set<String> characterSets() {
        return OF_CHARACTER_SET.keySet();
    }

    /** Puts a blank for each of them that is outside quotes, which changes nothing for the server. */
    static String blank(String sql, String characterSet, LexicalRules rules) {
        HighSpaces bytes = OF_CHARACTER_SET.get(characterSet);
        if (bytes == null || Utf8View.isAscii(sql)) {
            return sql;
        }
        char[] text = sql.toCharArray();
        for (int at = 0; at < text.length; at++) {
            if (bytes.spaces.indexOf(text[at]) >= 0
                    || (bytes.controls.indexOf(text[at]) >= 0 && sql.startsWith("--", at - 2))) {
                text[at] = ' ';
            }
        }
        for (Lexer lexer = new Lexer(new String(text), rules); lexer.next() != TokenKind.END; ) {
            sql.getChars(lexer.start(), lexer.end(), text, lexer.start());
        }
        return new String(text);
    }

    private static Map.Entry<String, HighSpaces> entry(String characterSet, String hexSpaces, String hexControls) {
        return Map.entry(characterSet, new HighSpaces(view(hexSpaces), view(hexControls)));
    }

    private static String view(String hex) {
        return new String(HexFormat.of().parseHex(hex), StandardCharsets.ISO_8859_1);
    }
}
