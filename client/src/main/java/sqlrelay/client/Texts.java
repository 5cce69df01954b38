package sqlrelay.client;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Reads numbers and truth values as databases write them. Errors leave the value out, since it may be a secret. */
public final class Texts {
    private static final int MAX_LONG_DIGITS = 19;

    private Texts() {}

    /** Drops a fraction, and refuses what doesn't fit. */
    public static long toLong(String text) {
        BigDecimal number = toDecimal(text);
        long wholeDigits = (long) number.precision() - number.scale();
        if (wholeDigits <= 0 || number.signum() == 0) {
            return 0;
        }
        try {
            if (wholeDigits <= MAX_LONG_DIGITS) {
                return number.setScale(0, RoundingMode.DOWN).longValueExact();
            }
        } catch (ArithmeticException overflow) {
            throw outOfRange("long");
        }
        throw outOfRange("long");
    }

    public static double toDouble(String text) {
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException notPlain) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "inf" -> Double.POSITIVE_INFINITY;
                case "-inf" -> Double.NEGATIVE_INFINITY;
                default -> toDecimal(text).doubleValue();
            };
        }
    }

    public static BigDecimal toDecimal(String text) {
        try {
            return new BigDecimal(text.strip());
        } catch (NumberFormatException notANumber) {
            return switch (text) {
                case "t", "true" -> BigDecimal.ONE;
                case "f", "false" -> BigDecimal.ZERO;
                default -> throw notA("number");
            };
        }
    }

    public static boolean toBoolean(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "t", "true", "y", "yes", "on", "1" -> true;
            case "f", "false", "n", "no", "off", "0" -> false;
            default -> {
                if (!text.matches("-?[0-9]+(\\.[0-9]*)?")) {
                    throw notA("boolean");
                }
                yield toDecimal(text).signum() != 0;
            }
        };
    }

    public static RelayError outOfRange(String javaType) {
        return new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "the value is out of range for " + javaType,
                        "",
                        "Read it as a wider type.")
                .withCodes("22003", 0);
    }

    public static RelayError notA(String wanted) {
        return new RelayError(ErrorKind.INVALID_INPUT, "the value is not a " + wanted, "", "Read it as a string.")
                .withCodes("22018", 0);
    }
}
