package sqlrelay.federation.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.regex.Pattern;

/** PostgreSQL's arithmetic on numerics, whose values here are its texts. */
public final class Numerics {
    /** A sum's fraction is added up in two parts of this many digits. */
    public static final int FRACTION_PART_DIGITS = 24;

    private static final int LEAST_QUOTIENT_DIGITS = 16;
    private static final int MOST_QUOTIENT_SCALE = 1000;
    private static final int MOST_SCALE = 16_383;
    private static final int MOST_WHOLE_DIGITS = 131_072;
    /** PostgreSQL stores numerics in groups of four digits, which shows in the scale of a quotient. */
    private static final int GROUP = 4;

    private static final int EXPONENT_BIAS = 500_000;
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d{1,6})?");

    private Numerics() {}

    public static boolean isFinite(String text) {
        return NUMBER.matcher(text).matches();
    }

    public static BigDecimal parse(String text) {
        if (text.endsWith("N") || text.endsWith("y")) {
            throw Errors.unsupported("computing with the numeric value " + text);
        }
        return new BigDecimal(text);
    }

    public static String text(BigDecimal value) {
        if (value.precision() - value.scale() > MOST_WHOLE_DIGITS) {
            throw Errors.outOfRange("value overflows numeric format");
        }
        return value.setScale(Math.max(0, Math.min(value.scale(), MOST_SCALE)), RoundingMode.HALF_UP)
                .toPlainString();
    }

    public static String compute(String operator, String leftText, String rightText) {
        BigDecimal left = parse(leftText);
        BigDecimal right = parse(rightText);
        if (right.signum() == 0 && (operator.equals("/") || operator.equals("%"))) {
            throw Errors.divisionByZero();
        }
        return text(
                switch (operator) {
                    case "+" -> left.add(right);
                    case "-" -> left.subtract(right);
                    case "*" -> left.multiply(right);
                    case "/" -> left.divide(right, quotientScale(left, right), RoundingMode.HALF_UP);
                    default ->
                        left.remainder(right).setScale(Math.max(left.scale(), right.scale()), RoundingMode.UNNECESSARY);
                });
    }

    public static String round(String text, int scale, RoundingMode mode) {
        return text(parse(text).setScale(Math.max(-2000, Math.min(scale, 2000)), mode));
    }

    /** The value as a numeric(precision, scale) holds it. */
    public static String constrain(String text, int precision, int scale) {
        BigDecimal rounded = parse(text).setScale(scale, RoundingMode.HALF_UP);
        if (rounded.signum() != 0 && rounded.precision() > precision) {
            throw Errors.outOfRange("numeric field overflow");
        }
        return text(rounded);
    }

    /** A sum, from the sums of its terms' whole parts and two fraction parts, and their greatest scale. */
    public static String total(List<String> parts) {
        int scale = Integer.parseInt(parts.get(3));
        if (scale > 2 * FRACTION_PART_DIGITS) {
            throw Errors.unsupported(
                    "a sum of numbers with over " + 2 * FRACTION_PART_DIGITS + " decimals", "Round them first.");
        }
        return text(new BigDecimal(parts.get(0))
                .add(new BigDecimal(parts.get(1)).movePointLeft(FRACTION_PART_DIGITS))
                .add(new BigDecimal(parts.get(2)).movePointLeft(2 * FRACTION_PART_DIGITS))
                .setScale(scale, RoundingMode.UNNECESSARY));
    }

    /** A text whose bytes compare as the numbers do, and which is the same for equal numbers of any scale. */
    public static String sortKey(String text) {
        if (text.endsWith("N") || text.endsWith("y")) {
            return text.equals("NaN") ? "6" : text.startsWith("-") ? "1" : "5";
        }
        BigDecimal value = new BigDecimal(text).stripTrailingZeros();
        if (value.signum() == 0) {
            return "3";
        }
        String magnitude = Integer.toString(EXPONENT_BIAS + value.precision() - value.scale())
                + value.unscaledValue().abs();
        if (value.signum() > 0) {
            return "4" + magnitude;
        }
        StringBuilder mirrored = new StringBuilder("2");
        magnitude.chars().forEach(digit -> mirrored.append((char) ('9' - digit + '0')));
        return mirrored.append('~').toString();
    }

    private static int quotientScale(BigDecimal dividend, BigDecimal divisor) {
        int weight = weight(dividend) - weight(divisor) - (firstGroup(dividend) <= firstGroup(divisor) ? 1 : 0);
        int scale = Math.max(LEAST_QUOTIENT_DIGITS - weight * GROUP, Math.max(dividend.scale(), divisor.scale()));
        return Math.max(0, Math.min(scale, MOST_QUOTIENT_SCALE));
    }

    private static int weight(BigDecimal value) {
        return value.signum() == 0 ? 0 : Math.floorDiv(value.precision() - value.scale() - 1, GROUP);
    }

    private static int firstGroup(BigDecimal value) {
        return value.abs().movePointLeft(weight(value) * GROUP).intValue();
    }
}
