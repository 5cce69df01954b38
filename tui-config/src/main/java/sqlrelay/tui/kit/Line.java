package sqlrelay.tui.kit;

import java.util.ArrayList;
import java.util.List;

/** Text in one style. */
public record Line(String text, Style style) {
    public static final Line EMPTY = of("");

    public static Line of(String text) {
        return new Line(text, Style.PLAIN);
    }

    /** Broken at spaces and semicolons where it can be, so that no part is wider than {@code width}. */
    public List<Line> wrapped(int width) {
        List<Line> parts = new ArrayList<>();
        String rest = text;
        while (width > 1 && Canvas.widthOf(rest) > width) {
            int fits = Math.min(width, rest.length());
            while (Canvas.widthOf(rest.substring(0, fits)) > width) {
                fits--;
            }
            int space = rest.lastIndexOf(' ', fits);
            int gap = Math.max(space, rest.lastIndexOf(';', fits - 1) + 1);
            int end = gap > fits / 2 ? gap : fits;
            parts.add(new Line(rest.substring(0, end), style));
            rest = rest.substring(end == space ? end + 1 : end);
        }
        parts.add(new Line(rest, style));
        return parts;
    }
}
