package sqlrelay.tui.kit;

import com.googlecode.lanterna.SGR;
import com.googlecode.lanterna.TextCharacter;
import com.googlecode.lanterna.TextColor.ANSI;

/** What text means. The terminal's own background and palette are used, so that light and dark themes both work. */
public enum Style {
    PLAIN(ANSI.DEFAULT),
    STRONG(ANSI.DEFAULT, SGR.BOLD),
    FAINT(ANSI.BLACK_BRIGHT),
    ACCENT(ANSI.CYAN),
    HEADING(ANSI.CYAN, SGR.BOLD),
    SECOND(ANSI.MAGENTA),
    GOOD(ANSI.GREEN),
    WARNING(ANSI.YELLOW),
    BAD(ANSI.RED, SGR.BOLD),
    SELECTED(ANSI.CYAN, SGR.REVERSE),
    BADGE(ANSI.CYAN, SGR.REVERSE, SGR.BOLD),
    INPUT(ANSI.DEFAULT, SGR.UNDERLINE);

    @SuppressWarnings("ImmutableEnumChecker") // Lanterna's characters are immutable.
    private final TextCharacter plain;

    private final ANSI colour;

    Style(ANSI colour, SGR... modifiers) {
        this.colour = colour;
        this.plain = TextCharacter.fromCharacter(' ', ANSI.DEFAULT, ANSI.DEFAULT, modifiers)[0];
    }

    /** A blank cell in this style. */
    TextCharacter blank(boolean coloured) {
        return coloured ? plain.withForegroundColor(colour) : plain;
    }
}
