package sqlrelay.daemons.endpoints.plan;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Row;

/**
 * A table's column or a statement's parameter, as far as its values must be checked.
 *
 * @param type UNKNOWN for one that only the database can judge
 * @param typeName the database's, in lower case
 * @param size its most characters, bytes or decimal digits; for a whole number, its bits; 0 for no limit
 * @param scale its most digits after the point, or {@link #ANY_SCALE}
 */
public record Field(String name, ValueType type, String typeName, long size, int scale, Set<Trait> traits) {
    static final int ANY_SCALE = Integer.MIN_VALUE;

    public enum Trait {
        NULLABLE,
        HAS_DEFAULT,
        AUTO_INCREMENT,
        UNSIGNED,
        /** MySQL's TIMESTAMP, which goes in and out as Unix seconds. */
        UNIX_TIME
    }

    /** By the codes of {@code java.sql.Types}. */
    private static final Map<ValueType, Set<Integer>> CODES = Map.ofEntries(
            Map.entry(ValueType.BOOLEAN, Set.of(16, -7)),
            Map.entry(ValueType.SMALLINT, Set.of(5, -6)),
            Map.entry(ValueType.INTEGER, Set.of(4)),
            Map.entry(ValueType.BIGINT, Set.of(-5)),
            Map.entry(ValueType.DECIMAL, Set.of(2, 3)),
            Map.entry(ValueType.REAL, Set.of(7)),
            Map.entry(ValueType.DOUBLE, Set.of(6, 8)),
            Map.entry(ValueType.TEXT, Set.of(1, 12, -1, -9, -15, -16, 2005, 2011)),
            Map.entry(ValueType.BINARY, Set.of(-2, -3, -4, 2004)),
            Map.entry(ValueType.DATE, Set.of(91)),
            Map.entry(ValueType.TIME, Set.of(92)),
            Map.entry(ValueType.TIMESTAMP, Set.of(93)),
            Map.entry(ValueType.TIMESTAMP_WITH_ZONE, Set.of(2014)));

    private static final int DOMAIN = 2001;
    private static final int ARRAY = 2003;
    private static final int FIREBIRD_SECOND_DIGITS = 4;
    private static final Map<String, Integer> MYSQL_BITS =
            Map.of("tinyint", 8, "smallint", 16, "year", 16, "mediumint", 24, "int", 32, "bigint", 64);

    static Field parameter(String name, ValueType type) {
        return new Field(name, type, "", type == ValueType.BIGINT ? Long.SIZE : 0, ANY_SCALE, Set.of(Trait.NULLABLE));
    }

    /** From a row of the listing of columns. */
    static Field of(Row row, Database database, boolean isRowId) {
        String fullName = String.valueOf(row.text(5)).toLowerCase(Locale.ROOT);
        String typeName = fullName.replace(" unsigned", "");
        int code = Math.toIntExact(number(row.text(4), 0));
        long size = Math.max(0, number(row.text(6), 0));
        ValueType type = code == DOMAIN && database == Database.POSTGRESQL
                ? baseType(Math.toIntExact(number(row.text(21), 0)), size)
                : type(code, typeName, database);
        boolean isMysql = database == Database.MYSQL;
        boolean isBits = isMysql && typeName.equals("bit");
        int scale = (int) number(row.text(8), ANY_SCALE);
        // A router's sources show MySQL's columns too.
        boolean isUnsigned = !fullName.equals(typeName);
        if (isWhole(type) && !isBits) {
            int bits = type == ValueType.SMALLINT ? Short.SIZE : type == ValueType.INTEGER ? Integer.SIZE : Long.SIZE;
            size = isMysql || isUnsigned ? MYSQL_BITS.getOrDefault(typeName, bits) : bits;
        }
        boolean isFloat = type == ValueType.REAL || type == ValueType.DOUBLE;
        boolean hasFraction = code == DOMAIN || code == ARRAY || typeName.matches("timetz|interval");
        if ((isFloat && !isMysql)
                || (database == Database.SQLITE && type != ValueType.DECIMAL)
                || (type == ValueType.UNKNOWN && !hasFraction)) {
            scale = ANY_SCALE;
        } else if (database == Database.FIREBIRD && typeName.startsWith("time")) {
            scale = FIREBIRD_SECOND_DIGITS;
        }
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        Map.of(
                        Trait.NULLABLE,
                        !"0".equals(row.text(10)),
                        Trait.HAS_DEFAULT,
                        row.text(12) != null || (row.size() > 23 && "YES".equals(row.text(23))),
                        Trait.AUTO_INCREMENT,
                        isRowId || (row.size() > 22 && "YES".equals(row.text(22))),
                        Trait.UNSIGNED,
                        isBits || isUnsigned,
                        Trait.UNIX_TIME,
                        isMysql && typeName.equals("timestamp"))
                .forEach((trait, holds) -> {
                    if (holds) {
                        traits.add(trait);
                    }
                });
        return new Field(String.valueOf(row.text(3)), type, typeName, size, scale, traits);
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public boolean isWhole() {
        return isWhole(type);
    }

    /** The same without its limits, for a bound that its values are compared with. */
    Field unlimited() {
        return new Field(name, type, typeName, 0, ANY_SCALE, traits);
    }

    private static boolean isWhole(ValueType type) {
        return type == ValueType.SMALLINT || type == ValueType.INTEGER || type == ValueType.BIGINT;
    }

    /** Of a domain. Most codes stand for several of PostgreSQL's types, and so leave it to the database. */
    private static ValueType baseType(int code, long size) {
        ValueType coded = coded(code);
        return switch (coded) {
            case SMALLINT, INTEGER, DECIMAL, DATE, BINARY -> coded;
            case TEXT -> size > 0 ? coded : ValueType.UNKNOWN;
            default -> ValueType.UNKNOWN;
        };
    }

    private static ValueType coded(int code) {
        return CODES.entrySet().stream()
                .filter(entry -> entry.getValue().contains(code))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(ValueType.UNKNOWN);
    }

    private static ValueType type(int code, String typeName, Database database) {
        ValueType coded = coded(code);
        if (database == Database.POSTGRESQL) {
            return switch (typeName) {
                case "timestamptz" -> ValueType.TIMESTAMP_WITH_ZONE;
                case "text", "varchar", "bpchar", "citext" -> ValueType.TEXT;
                case "bit", "money", "oid", "timetz" -> ValueType.UNKNOWN;
                default -> coded == ValueType.TEXT ? ValueType.UNKNOWN : coded;
            };
        } else if (database == Database.MYSQL && typeName.equals("bit")) {
            return ValueType.BIGINT;
        }
        return typeName.isEmpty() ? ValueType.UNKNOWN : coded;
    }

    private static long number(@Nullable String text, long fallback) {
        return text == null ? fallback : Long.parseLong(text);
    }
}
