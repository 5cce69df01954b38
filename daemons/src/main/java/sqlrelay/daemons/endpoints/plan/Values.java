package sqlrelay.daemons.endpoints.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.plan.Field.Trait;

/** Makes bind values of a request's text. What a database would round, cut, clamp or read as zero is a {@link Misfit}. */
final class Values {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,3})?");
    private static final Pattern PLAIN_INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");
    private static final Pattern FRACTION = Pattern.compile("\\.\\d*[1-9]");
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
    private static final int LONGEST_NUMBER = 1000;
    private static final int SQLITE_DIGITS = 15;
    private static final int DIGITS_IN_ANY_LONG = 18;

    private Values() {}

    static Value of(Field field, Input input, Database database) {
        byte[] bytes = input.bytes();
        if (bytes == null) {
            if (!field.is(Trait.NULLABLE)) {
                throw new Misfit("can't be NULL");
            }
            return new Value(field.type(), null);
        }
        if (field.type() == ValueType.BINARY) {
            return binary(field, input.isJson() ? fromHex(bytes) : bytes);
        }
        if (field.type() == ValueType.TEXT || field.type() == ValueType.UNKNOWN) {
            return text(field, bytes, database);
        }
        String text = new String(bytes, ISO_8859_1);
        if (field.is(Trait.UNIX_TIME)) {
            return decimal(
                    new Field(field.name(), ValueType.DECIMAL, "", 0, field.scale(), field.traits()), text, database);
        }
        return switch (field.type()) {
            case BOOLEAN -> Value.of(ValueType.BOOLEAN, truth(text));
            case SMALLINT, INTEGER, BIGINT -> whole(field, text);
            case DECIMAL -> decimal(field, text, database);
            case REAL, DOUBLE -> floating(field, text, database);
            default -> Value.of(field.type(), Times.read(field, text, database));
        };
    }

    /** Whether a narrower column would round it or trim its spaces, which databases do without an error. */
    static boolean canBend(Value value) {
        byte[] bytes = value.bytes();
        if (bytes == null || value.type() == ValueType.BINARY) {
            return false;
        }
        String text = new String(bytes, ISO_8859_1);
        return switch (value.type()) {
            case TIME, TIMESTAMP, TIMESTAMP_WITH_ZONE, DOUBLE -> true;
            case TEXT ->
                text.endsWith(" ")
                        || (text.contains(".") && NUMBER.matcher(text).matches());
            default -> text.endsWith(" ") || FRACTION.matcher(text).find();
        };
    }

    private static Value binary(Field field, byte[] bytes) {
        if (field.size() > 0 && bytes.length > field.size()) {
            throw new Misfit("takes at most " + field.size() + " bytes");
        }
        return new Value(ValueType.BINARY, bytes);
    }

    private static byte[] fromHex(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        if (!text.startsWith("\\x")
                || text.length() % 2 != 0
                || !text.chars().skip(2).allMatch(HexFormat::isHexDigit)) {
            throw new Misfit("is binary, which JSON spells as \\x and pairs of hex digits");
        }
        return HexFormat.of().parseHex(text, 2, text.length());
    }

    private static Value text(Field field, byte[] bytes, Database database) {
        if (!ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8)) {
            throw new Misfit("is not UTF-8 text");
        }
        String text = new String(bytes, UTF_8);
        if (database == Database.POSTGRESQL && text.indexOf('\0') >= 0) {
            throw new Misfit("has a zero byte, which PostgreSQL's text can't hold");
        }
        if (field.type() == ValueType.TEXT) {
            if (field.size() > 0 && text.codePointCount(0, text.length()) > field.size()) {
                throw new Misfit("takes at most " + field.size() + " characters");
            }
            return new Value(ValueType.TEXT, bytes);
        }
        if (field.scale() != Field.ANY_SCALE
                && FRACTION.matcher(text)
                        .results()
                        .anyMatch(digits -> digits.group().length() - 1 > field.scale())) {
            throw tooPrecise(field);
        }
        // Where SQLite has no declared type to go by, no text equals a number.
        boolean isInteger =
                database == Database.SQLITE && PLAIN_INTEGER.matcher(text).matches();
        return new Value(isInteger ? ValueType.BIGINT : ValueType.UNKNOWN, bytes);
    }

    private static String truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "1" -> "true";
            case "false", "f", "0" -> "false";
            default -> throw new Misfit("must be true or false");
        };
    }

    private static Value whole(Field field, String text) {
        boolean isFlag = (field.typeName().equals("tinyint") || field.typeName().equals("bit"))
                && (text.equals("true") || text.equals("false"));
        BigInteger value = isFlag ? BigInteger.valueOf(text.equals("true") ? 1 : 0) : wholeNumber(text);
        boolean isUnsigned = field.is(Trait.UNSIGNED);
        int bits = (int) field.size() - (isUnsigned ? 0 : 1);
        if (field.size() > 0 && (value.bitLength() > bits || (isUnsigned && value.signum() < 0))) {
            BigInteger beyond = BigInteger.ONE.shiftLeft(bits);
            BigInteger least = isUnsigned ? BigInteger.ZERO : beyond.negate();
            throw new Misfit("must be from " + least + " to " + beyond.subtract(BigInteger.ONE));
        }
        // MySQL would take 24 for 2024.
        if (field.typeName().equals("year") && field.size() > 0 && value.signum() != 0 && value.intValue() < 1901) {
            throw new Misfit("must be a year from 1901 to 2155");
        }
        ValueType type = field.size() > 0 && !isUnsigned ? field.type() : ValueType.BIGINT;
        return value.bitLength() < Long.SIZE
                ? Value.of(type, Long.toString(value.longValue()))
                : Value.of(ValueType.DECIMAL, value.toString());
    }

    private static BigInteger wholeNumber(String text) {
        int digits = 0;
        while (digits < text.length() && text.charAt(digits) >= '0' && text.charAt(digits) <= '9') {
            digits++;
        }
        if (digits == text.length() && digits > 0 && digits <= DIGITS_IN_ANY_LONG) {
            return BigInteger.valueOf(Long.parseLong(text));
        }
        BigDecimal number = number(text, "a whole number").stripTrailingZeros();
        if (number.scale() > 0) {
            throw new Misfit("must be a whole number");
        }
        return number.toBigInteger();
    }

    private static Value decimal(Field field, String text, Database database) {
        if (database == Database.POSTGRESQL && NOT_FINITE.contains(text)) {
            return Value.of(ValueType.DECIMAL, text);
        }
        BigDecimal number = number(text, "a number");
        BigDecimal least = number.stripTrailingZeros();
        requireDigits(field, least);
        boolean isLong = least.scale() <= 0 && least.toBigInteger().bitLength() < Long.SIZE;
        double stored = least.doubleValue();
        boolean isDouble =
                least.precision() <= SQLITE_DIGITS && Double.isFinite(stored) && Math.abs(stored) >= Double.MIN_NORMAL;
        if (database == Database.SQLITE && !isLong && !isDouble) {
            throw new Misfit("has more than the " + SQLITE_DIGITS + " digits that SQLite keeps");
        }
        // An unconstrained numeric keeps the zeros that it is given.
        boolean keepsZeros = database == Database.POSTGRESQL;
        return Value.of(ValueType.DECIMAL, (keepsZeros ? number : least).toPlainString());
    }

    private static Value floating(Field field, String text, Database database) {
        if (database == Database.POSTGRESQL && NOT_FINITE.contains(text)) {
            return Value.of(field.type(), text);
        }
        BigDecimal number = number(text, "a number");
        double value = field.type() == ValueType.REAL ? Float.parseFloat(text) : Double.parseDouble(text);
        if (Double.isInfinite(value) || (value == 0 && number.signum() != 0)) {
            throw new Misfit("is out of range");
        }
        requireDigits(field, number.stripTrailingZeros());
        // A float equals only the double that it widens to.
        return Value.of(ValueType.DOUBLE, Double.toString(value));
    }

    private static void requireDigits(Field field, BigDecimal number) {
        if (field.is(Trait.UNSIGNED) && field.size() > 0 && number.signum() < 0) {
            throw new Misfit("can't be negative");
        }
        if (field.scale() == Field.ANY_SCALE || number.signum() == 0) {
            return;
        }
        if (number.scale() > field.scale()) {
            throw tooPrecise(field);
        }
        if (field.size() > 0 && number.precision() - number.scale() > field.size() - field.scale()) {
            throw new Misfit("takes at most " + (field.size() - field.scale()) + " digits before the point");
        }
    }

    private static Misfit tooPrecise(Field field) {
        return new Misfit("takes at most " + field.scale() + " digits after the point");
    }

    private static BigDecimal number(String text, String what) {
        if (text.length() > LONGEST_NUMBER || !NUMBER.matcher(text).matches()) {
            throw new Misfit("must be " + what);
        }
        return new BigDecimal(text);
    }
}
