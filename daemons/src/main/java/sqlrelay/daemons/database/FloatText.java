package sqlrelay.daemons.database;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Writes floating-point numbers that a server sent in binary, the way MySQL writes them. */
public final class FloatText {
    private static final int PLAIN_DIGITS = 15;
    private static final int MOST_DIGITS = 17;

    private FloatText() {}

    /** The fewest digits that read back as the same number. */
    public static String shortest(double value) {
        if (value == 0 || !Double.isFinite(value)) {
            return Double.toString(value).replace(".0", "");
        }
        // Double.toString gives a digit too many for some numbers before Java 19.
        BigDecimal exact = new BigDecimal(value);
        int digits = Math.abs(value) < Double.MIN_NORMAL ? 1 : PLAIN_DIGITS;
        while (digits < MOST_DIGITS && round(exact, digits).doubleValue() != value) {
            digits++;
        }
        return write(round(exact, digits));
    }

    public static String shortest(float value) {
        return shortest(Double.parseDouble(Float.toString(value)));
    }

    public static String rounded(double value, int digits) {
        return write(round(new BigDecimal(value), digits));
    }

    public static String fixed(double value, int decimals) {
        return new BigDecimal(shortest(value)).scale() <= decimals
                ? new BigDecimal(shortest(value))
                        .setScale(decimals, RoundingMode.UNNECESSARY)
                        .toPlainString()
                : new BigDecimal(value)
                        .setScale(decimals, RoundingMode.HALF_EVEN)
                        .toPlainString();
    }

    private static BigDecimal round(BigDecimal exact, int digits) {
        return exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
    }

    private static String write(BigDecimal value) {
        BigDecimal number = value.stripTrailingZeros();
        int point = number.precision() - number.scale();
        if (point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || number.scale() > 0)) {
            return number.toPlainString();
        }
        return number.scaleByPowerOfTen(1 - point).toPlainString() + "e" + (point - 1);
    }
}
