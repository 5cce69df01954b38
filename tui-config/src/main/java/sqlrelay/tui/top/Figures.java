package sqlrelay.tui.top;

import java.util.Locale;

/** Numbers in a few columns. */
final class Figures {
    private Figures() {}

    static String count(double value) {
        if (value >= 999_500_000) {
            return scaled(value / 1e9, "G");
        }
        if (value >= 999_500) {
            return scaled(value / 1e6, "M");
        }
        return value >= 9_999.5 ? scaled(value / 1e3, "k") : Long.toString(Math.round(value));
    }

    static String micros(double value) {
        if (value >= 100e6) {
            return span((long) (value / 1000));
        }
        if (value >= 999_500) {
            return scaled(value / 1e6, "s");
        }
        return value >= 999.5 ? scaled(value / 1e3, "ms") : Math.round(value) + "µs";
    }

    static String span(long millis) {
        long seconds = millis / 1000;
        if (seconds >= 86_400) {
            return seconds / 86_400 + "d" + seconds / 3600 % 24 + "h";
        }
        if (seconds >= 3600) {
            return String.format(Locale.ROOT, "%dh%02dm", seconds / 3600, seconds / 60 % 60);
        }
        return seconds >= 60 ? String.format(Locale.ROOT, "%dm%02ds", seconds / 60, seconds % 60) : seconds + "s";
    }

    private static String scaled(double value, String unit) {
        return String.format(Locale.ROOT, value >= 99.95 ? "%.0f%s" : "%.1f%s", value, unit);
    }
}
