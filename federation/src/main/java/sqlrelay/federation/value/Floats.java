package sqlrelay.federation.value;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** PostgreSQL's floating-point arithmetic and texts. */
public final class Floats {
    private static final int DOUBLE_DIGITS = 15;
    private static final int REAL_DIGITS = 6;
    private static final int LEAST_PLAIN_EXPONENT = -4;

    private Floats() {}

    /** Unlike the hardware, it fails where a result is too large or too small. */
    public static double compute(int operator, double left, double right, boolean isReal) {
        if (operator == '/' && right == 0 && !Double.isNaN(left)) {
            throw Errors.divisionByZero();
        }
        double exact =
                switch (operator) {
                    case '+' -> left + right;
                    case '-' -> left - right;
                    case '*' -> left * right;
                    default -> left / right;
                };
        double result = isReal ? (double) (float) exact : exact;
        if (Double.isFinite(left) && Double.isFinite(right)) {
            if (Double.isInfinite(result)) {
                throw Errors.outOfRange("value out of range: overflow");
            }
            if (result == 0 && left != 0 && right != 0 && (operator == '*' || operator == '/')) {
                throw Errors.outOfRange("value out of range: underflow");
            }
        }
        return result;
    }

    /** Reads any server's spelling; throws NumberFormatException for what is no number. */
    public static double parse(String text, Type type) {
        if (!Numerics.isFinite(text)) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "nan", "-nan" -> Double.NaN;
                case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
                case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
                default -> throw new NumberFormatException(text);
            };
        }
        double value = type.is(Type.Kind.FLOAT4) ? (double) Float.parseFloat(text) : Double.parseDouble(text);
        if (Double.isInfinite(value) || (value == 0 && new BigDecimal(text).signum() != 0)) {
            throw Errors.outOfRange("\"" + text + "\" is out of range for type " + type.sql());
        }
        return value;
    }

    /** The fewest digits that are nearer to this value than to its neighbours. */
    public static String text(double value, Type type) {
        if (value == 0 || !Double.isFinite(value)) {
            return Double.toString(value).replace(".0", "");
        }
        BigDecimal digits = shortest(value, type).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent >= LEAST_PLAIN_EXPONENT && exponent < safeDigits(type)) {
            return digits.toPlainString();
        }
        return digits.scaleByPowerOfTen(-exponent).toPlainString()
                + (exponent < 0 ? "e-" : "e+")
                + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }

    public static String toNumeric(String text, Type type) {
        double value = parse(text, type);
        return Double.isFinite(value)
                ? Numerics.text(round(new BigDecimal(value), safeDigits(type)).stripTrailingZeros())
                : text;
    }

    private static BigDecimal shortest(double value, Type type) {
        boolean isReal = type.is(Type.Kind.FLOAT4);
        BigDecimal exact = new BigDecimal(value);
        double gap = isReal ? (double) Math.ulp((float) value) : Math.ulp(value);
        boolean isTiny = Math.abs(value) < (isReal ? (double) Float.MIN_NORMAL : Double.MIN_NORMAL);
        for (int digits = isTiny ? 1 : safeDigits(type); ; digits++) {
            BigDecimal near = round(exact, digits);
            boolean readsBack = isReal ? near.floatValue() == (float) value : near.doubleValue() == value;
            if (readsBack
                    && near.subtract(exact)
                                    .abs()
                                    .multiply(BigDecimal.valueOf(2))
                                    .compareTo(new BigDecimal(gap))
                            < 0) {
                return near;
            }
        }
    }

    private static BigDecimal round(BigDecimal exact, int digits) {
        return exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
    }

    private static int safeDigits(Type type) {
        return type.is(Type.Kind.FLOAT4) ? REAL_DIGITS : DOUBLE_DIGITS;
    }
}
