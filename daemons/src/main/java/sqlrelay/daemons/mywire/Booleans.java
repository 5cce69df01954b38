package sqlrelay.daemons.mywire;

import java.util.Locale;

/** MySQL has no Boolean type, and writes 1 and 0. */
public final class Booleans {
    private Booleans() {}

    /** Any text that is no Boolean stays as it is. */
    public static String asDigit(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "t", "true" -> "1";
            case "f", "false" -> "0";
            default -> text;
        };
    }
}
