package sqlrelay.bench;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what load generators print. */
final class Reports {
    private Reports() {}

    /** The number in the pattern's first group. A report without one is a failed run, and is the error's message. */
    static double number(String pattern, String report) {
        Matcher match = Pattern.compile(pattern).matcher(report);
        if (!match.find()) {
            throw new AssertionError(report);
        }
        return Double.parseDouble(match.group(1));
    }
}
