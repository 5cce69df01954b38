package sqlrelay.core;

import java.util.Set;

/**
 * A result's column.
 *
 * @param table the table that it comes from, or empty
 * @param typeName the database's own name for the type, such as {@code int4} or {@code VARCHAR}
 * @param length the storage size of a fixed-width type or the declared length of another; 0 if there is none
 */
public record Column(
        String name,
        String table,
        ValueType type,
        String typeName,
        long length,
        int precision,
        int scale,
        Set<Flag> flags) {

    public enum Flag {
        NULLABLE,
        PRIMARY_KEY,
        UNIQUE,
        PART_OF_KEY,
        UNSIGNED,
        ZERO_FILLED,
        BINARY,
        AUTO_INCREMENT
    }

    /** A column that the relay itself makes up. */
    public static Column of(String name, ValueType type) {
        return new Column(name, "", type, type.name(), 0, 0, 0, Set.of(Flag.NULLABLE));
    }

    public boolean is(Flag flag) {
        return flags.contains(flag);
    }
}
