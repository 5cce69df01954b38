package sqlrelay.daemons.backend.jdbc.engine;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.ValueType;

/**
 * What a SQLite column's declared type says.
 *
 * @param name in capitals and without its size; empty for an expression
 */
record SqliteDeclaration(ValueType type, String name, int precision, int scale) {
    private static final Pattern SIZE = Pattern.compile("\\s*\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");
    private static final int MOST_KNOWN = 1000;
    private static final int LONGEST_KNOWN = 100;

    /** Every result's columns are read afresh, and a schema has few types. */
    private static final Map<String, SqliteDeclaration> KNOWN = new ConcurrentHashMap<>();

    static SqliteDeclaration of(String text) {
        SqliteDeclaration declaration = KNOWN.get(text);
        if (declaration == null) {
            declaration = read(text);
            if (KNOWN.size() < MOST_KNOWN && text.length() <= LONGEST_KNOWN) {
                KNOWN.put(text, declaration);
            }
        }
        return declaration;
    }

    private static SqliteDeclaration read(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        boolean isSized = size.find();
        int precision = isSized ? Integer.parseInt(size.group(1)) : 0;
        int scale = isSized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
        return new SqliteDeclaration(SqliteTypes.declared(text), size.replaceFirst(""), precision, scale);
    }
}
