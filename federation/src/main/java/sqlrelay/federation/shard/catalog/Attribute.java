package sqlrelay.federation.shard.catalog;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.federation.shard.map.KeyType;
import sqlrelay.federation.shard.sql.Readings;

/**
 * A table's column.
 *
 * @param looseType its type, or its domain's, without a length or precision, so that a cast to it cuts nothing off
 * @param exactType the same with them
 * @param defaultSql its default, the next value of its identity, or empty
 * @param identity {@code a} for GENERATED ALWAYS, {@code d} for BY DEFAULT, or empty
 * @param isGenerated whether it is computed from other columns
 */
public record Attribute(
        int number,
        String name,
        String looseType,
        String exactType,
        KeyType keyType,
        String defaultSql,
        String identity,
        boolean isGenerated) {

    public String defaultOrNull() {
        return defaultSql.isEmpty() ? "NULL" : defaultSql;
    }

    public boolean defaultReadsClock() {
        return !isGenerated && Readings.mayBeIn(defaultSql);
    }

    /** Whether a {@link #storedKey} is within the range of the column's type. */
    public boolean holds(String key) {
        int bits = looseType.equals("smallint") ? Short.SIZE : looseType.equals("integer") ? Integer.SIZE : Long.SIZE;
        return keyType != KeyType.INTEGER || new BigInteger(key).bitLength() < bits;
    }

    /** The canonical text of a key that is stored in this column, or null if storing may round or cut it. */
    public @Nullable String storedKey(String text) {
        String canonical = keyType.canonical(text);
        if (canonical == null) {
            return null;
        }
        if (keyType == KeyType.TEXT && canonical.endsWith(" ")) {
            // Blanks beyond a varchar's length are dropped, and anything else there is an error.
            String value = Utf8View.toText(canonical);
            int excess = value.codePointCount(0, value.length()) - declaredScale();
            return excess <= 0 ? canonical : canonical.substring(0, canonical.length() - excess);
        }
        int point = canonical.indexOf('.');
        int scale = point < 0 ? 0 : canonical.length() - point - 1;
        boolean isKept =
                switch (keyType) {
                    case INTEGER -> scale == 0;
                    case NUMERIC, TIMESTAMP, TIMESTAMPTZ -> scale <= declaredScale();
                    case TEXT, CHAR, UUID, BOOLEAN, BYTEA, DATE, OTHER -> true;
                };
        return isKept ? canonical : null;
    }

    /** The last number of {@code numeric(10,2)}, {@code character varying(8)} or {@code timestamp(3) with time zone}. */
    private int declaredScale() {
        int close = exactType.indexOf(')');
        int start = Math.max(exactType.indexOf('('), exactType.indexOf(',')) + 1;
        return close < 0 ? Integer.MAX_VALUE : Integer.parseInt(exactType, start, close, 10);
    }
}
