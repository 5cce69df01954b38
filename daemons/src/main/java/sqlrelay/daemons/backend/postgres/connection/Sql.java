package sqlrelay.daemons.backend.postgres.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/** Pieces of the relay's own SQL that mean the same under any client encoding and string syntax. Text is raw. */
public final class Sql {
    private Sql() {}

    /** An expression for text that is in the database's encoding. */
    public static String literal(String text) {
        if (isPlain(text)) {
            return "'" + text + "'";
        }
        return "pg_catalog.convert_from(pg_catalog.decode('%s', 'hex'), pg_catalog.getdatabaseencoding())"
                .formatted(HexFormat.of().formatHex(text.getBytes(ISO_8859_1)));
    }

    /** An expression that gives another's text, unconverted, in a form that {@link #fromHex} reads. */
    public static String hex(String expression) {
        return "pg_catalog.encode(pg_catalog.convert_to(%s, pg_catalog.getdatabaseencoding()), 'hex')"
                .formatted(expression);
    }

    static boolean isPlain(String text) {
        return text.chars().allMatch(c -> c >= ' ' && c <= '~' && c != '\'' && c != '\\');
    }

    public static String fromHex(String hex) {
        return new String(HexFormat.of().parseHex(hex), ISO_8859_1);
    }

    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
