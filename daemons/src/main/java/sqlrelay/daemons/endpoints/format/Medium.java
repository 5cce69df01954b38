package sqlrelay.daemons.endpoints.format;

import java.util.Locale;

/** What a content type's reader gives a meaning to, and so what a value must be escaped against. */
enum Medium {
    PLAIN,
    MARKUP,
    JSON,
    SCRIPT,
    CSV;

    static Medium of(String contentType) {
        String type = contentType.split(";", -1)[0].strip().toLowerCase(Locale.ROOT);
        if (type.endsWith("html") || type.endsWith("xml") || type.endsWith("/xsl")) {
            return MARKUP;
        } else if (type.contains("json")) {
            return JSON;
        } else if (type.endsWith("script")) {
            return SCRIPT;
        }
        return type.endsWith("csv") || type.endsWith("excel") ? CSV : PLAIN;
    }

    /** A built-in format under another's content type, which it may only have inherited, keeps its own escapes. */
    Medium around(Format format) {
        boolean isForeign = format.isBuiltIn("XML") ? this != MARKUP : format.isBuiltIn("JSON") && this == CSV;
        return isForeign ? PLAIN : this;
    }
}
