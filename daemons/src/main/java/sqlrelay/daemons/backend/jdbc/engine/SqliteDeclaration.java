package sqlrelay.daemons.backend.jdbc.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.Locale;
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
    private static final int KNOWN_BYTES = 256 << 10;
    private static final int ENTRY_BYTES = 200;

    /** Every result's columns are read afresh, and a schema has few types. */
    private static final LoadingCache<String, SqliteDeclaration> KNOWN = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(KNOWN_BYTES)
            .<String, SqliteDeclaration>weigher((text, declaration) -> ENTRY_BYTES + 2 * text.length())
            .build(SqliteDeclaration::read);

    static SqliteDeclaration of(String text) {
        return KNOWN.get(text);
    }

    private static SqliteDeclaration read(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        boolean isSized = size.find();
        int precision = isSized ? Integer.parseInt(size.group(1)) : 0;
        int scale = isSized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
        return new SqliteDeclaration(SqliteTypes.declared(text), size.replaceFirst(""), precision, scale);
    }
}
