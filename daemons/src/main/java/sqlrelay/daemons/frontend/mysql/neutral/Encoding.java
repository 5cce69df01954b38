package sqlrelay.daemons.frontend.mysql.neutral;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyProtocol;

/** One of MySQL's character sets, with the number of its default collation. */
public record Encoding(String name, int collation, String javaName) {
    static final Encoding UTF8 = new Encoding("utf8mb4", MyProtocol.UTF8MB4_GENERAL_CI, "UTF-8");

    private static final char REPLACEMENT = 0xfffd;
    private static final Encoding LATIN1 = new Encoding("latin1", 8, "windows-1252");
    private static final Set<Integer> OTHER_LATIN1 = Set.of(5, 15, 31, 47, 48, 49, 94);
    private static final Set<Integer> OTHER_UTF8 = Set.of(0, 46, 76, 83);
    private static final int FIRST_UNICODE_COLLATION = 192;
    private static final List<Encoding> ALL = List.of(
            UTF8,
            LATIN1,
            new Encoding("utf8mb3", 33, "UTF-8"),
            new Encoding("utf8", 33, "UTF-8"),
            new Encoding("binary", MyProtocol.UTF8MB4_GENERAL_CI, "UTF-8"),
            new Encoding("ascii", 11, "US-ASCII"),
            new Encoding("latin2", 9, "ISO-8859-2"),
            new Encoding("latin5", 30, "ISO-8859-9"),
            new Encoding("greek", 25, "ISO-8859-7"),
            new Encoding("hebrew", 16, "ISO-8859-8"),
            new Encoding("cp1250", 26, "windows-1250"),
            new Encoding("cp1251", 51, "windows-1251"),
            new Encoding("cp1256", 57, "windows-1256"),
            new Encoding("cp1257", 59, "windows-1257"),
            new Encoding("koi8r", 7, "KOI8-R"),
            new Encoding("sjis", 13, "Shift_JIS"),
            new Encoding("cp932", 95, "windows-31j"),
            new Encoding("ujis", 12, "EUC-JP"),
            new Encoding("euckr", 19, "EUC-KR"),
            new Encoding("big5", 1, "Big5"),
            new Encoding("gbk", 28, "GBK"),
            new Encoding("gb18030", 248, "GB18030"));

    public static Encoding named(String name) {
        return ALL.stream()
                .filter(encoding -> encoding.name.equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> unknown("'" + name + "'"));
    }

    static Encoding ofCollation(int collation) {
        for (Encoding encoding : ALL) {
            if (encoding.collation == collation) {
                return encoding;
            }
        }
        if (OTHER_LATIN1.contains(collation)) {
            return LATIN1;
        }
        if (OTHER_UTF8.contains(collation) || collation == MyProtocol.BINARY || collation >= FIRST_UNICODE_COLLATION) {
            return UTF8;
        }
        throw unknown("that of collation " + collation);
    }

    boolean isUtf8() {
        return javaName.equals(UTF8.javaName);
    }

    /** Null if the bytes are not text in this character set. */
    @Nullable
    String tryDecode(byte[] bytes) {
        if (isUtf8()) {
            String text = new String(bytes, StandardCharsets.UTF_8);
            if (text.indexOf(REPLACEMENT) < 0) {
                return text;
            }
        }
        try {
            return Charset.forName(javaName)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException malformed) {
            return null;
        }
    }

    String decode(byte[] bytes) {
        String text = tryDecode(bytes);
        if (text == null) {
            throw Errors.of(
                    1300,
                    "HY000",
                    "Invalid " + name + " character string. Pass binary data to a server-side prepared statement");
        }
        return text;
    }

    /** As in MySQL, a character that the set lacks becomes a question mark. */
    byte[] encode(String text) {
        return text.getBytes(Charset.forName(javaName));
    }

    private static RelayError unknown(String what) {
        return Errors.of(1115, "42000", "Unknown character set: " + what + ". Use utf8mb4");
    }
}
