package sqlrelay.backupschema.translate;

import java.math.BigDecimal;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.core.ValueType;

/** What a column's values need of a type, and a fingerprint of them that does not depend on their order. */
final class Survey {
    final Field column;

    /** In UTF-16 units, which no database's count of characters exceeds. */
    int longest;

    int wholeDigits;
    int scale;

    /** The most digits of any one number that is not a 64-bit integer. */
    int longestNumber;

    long highest;
    long fingerprint;

    Survey(Field column) {
        this.column = column;
    }

    /** Takes a value that is not NULL, and gives its canonical form. */
    String add(String text) {
        String value = Canonical.of(column.type(), text);
        longest = Math.max(longest, value.length());
        if (column.type() == ValueType.DECIMAL) {
            BigDecimal number = new BigDecimal(value);
            wholeDigits = Math.max(wholeDigits, number.signum() == 0 ? 0 : number.precision() - number.scale());
            scale = Math.max(scale, number.scale());
            if (number.scale() > 0 || number.unscaledValue().bitLength() >= Long.SIZE) {
                longestNumber = Math.max(longestNumber, Math.max(number.precision(), number.scale()));
            }
        } else if (isCounter()) {
            highest = Math.max(highest, Long.parseLong(value));
        }
        fingerprint += hash(value);
        return value;
    }

    boolean isCounter() {
        return column.has(Field.Trait.IDENTITY)
                && column.type().isNumber()
                && column.type().compareTo(ValueType.BIGINT) <= 0;
    }

    /** Mixed after each character, so that two changes can't cancel out in the sum. */
    private static long hash(String value) {
        long hash = 1;
        for (int at = 0; at <= value.length(); at++) {
            hash = (hash + (at < value.length() ? value.charAt(at) : -7)) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 29;
        }
        return hash;
    }
}
