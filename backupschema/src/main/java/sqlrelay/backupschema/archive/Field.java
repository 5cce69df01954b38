package sqlrelay.backupschema.archive;

import java.util.List;
import java.util.stream.Stream;
import sqlrelay.core.ValueType;

/**
 * A table's column.
 *
 * @param declared the type in its database's own words
 * @param type how its values are written; {@code UNKNOWN} is the database's own text
 * @param size a text's length in characters or a decimal's precision, or 0
 * @param defaultSql in its database's own SQL, or empty
 */
public record Field(
        String name, String declared, ValueType type, int size, int scale, String defaultSql, List<Trait> traits) {
    public enum Trait {
        NOT_NULL,
        GENERATED,
        IDENTITY,
        /** A SQLite column with values of several kinds, each written after a letter and a colon. */
        TAGGED
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public Field as(ValueType other) {
        return new Field(name, declared, other, size, scale, defaultSql, traits);
    }

    public Field withDefault(String sql) {
        return new Field(name, declared, type, size, scale, sql, traits);
    }

    public Field with(Trait trait) {
        List<Trait> more = Stream.concat(traits.stream(), Stream.of(trait)).toList();
        return new Field(name, declared, type, size, scale, defaultSql, more);
    }
}
