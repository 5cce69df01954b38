package sqlrelay.tui.editor;

import com.github.difflib.DiffUtils;
import com.github.difflib.patch.AbstractDelta;
import com.github.difflib.patch.Chunk;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.Masking;
import sqlrelay.config.xml.XmlException;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;

/** The differences between two texts, line by line. */
final class Changes {
    private Changes() {}

    /** The real lines are compared and the masked ones shown, so that a changed secret counts but can't be read. */
    static List<Line> diff(ConfigDocument before, ConfigDocument after) {
        List<String> oldShown = Masking.lines(before);
        List<String> newShown = Masking.lines(after);
        List<Line> lines = new ArrayList<>();
        for (AbstractDelta<String> delta : deltas(before, after)) {
            lines.add(new Line("line " + (delta.getTarget().getPosition() + 1), Style.ACCENT));
            add(lines, oldShown, delta.getSource(), "- ", Style.BAD);
            add(lines, newShown, delta.getTarget(), "+ ", Style.GOOD);
        }
        return lines;
    }

    static List<Line> whole(ConfigDocument document) {
        return Masking.lines(document).stream()
                .map(line -> new Line("+ " + narrow(line), Style.GOOD))
                .toList();
    }

    /** Both sets of changes to {@code base}, unless they touch the same lines. */
    static Optional<ConfigDocument> merge(ConfigDocument base, ConfigDocument ours, ConfigDocument theirs) {
        List<AbstractDelta<String>> all = new ArrayList<>(deltas(base, ours));
        deltas(base, theirs).stream().filter(delta -> !all.contains(delta)).forEach(all::add);
        all.sort(Comparator.comparingInt(
                        (AbstractDelta<String> delta) -> delta.getSource().getPosition())
                .reversed());
        List<String> lines = new ArrayList<>(linesOf(base));
        int limit = Integer.MAX_VALUE;
        for (AbstractDelta<String> delta : all) {
            int start = delta.getSource().getPosition();
            int end = start + delta.getSource().size();
            if (end > limit || start == limit) {
                return Optional.empty();
            }
            lines.subList(start, end).clear();
            lines.addAll(start, delta.getTarget().getLines());
            limit = start;
        }
        try {
            return Optional.of(ConfigDocument.parse(String.join("", lines)));
        } catch (XmlException e) {
            return Optional.empty();
        }
    }

    private static void add(List<Line> lines, List<String> shown, Chunk<String> chunk, String sign, Style style) {
        shown.subList(chunk.getPosition(), chunk.getPosition() + chunk.size())
                .forEach(line -> lines.add(new Line(sign + narrow(line), style)));
    }

    private static String narrow(String line) {
        return line.replace("    ", "\t").replace("\t", "  ");
    }

    private static List<AbstractDelta<String>> deltas(ConfigDocument before, ConfigDocument after) {
        return DiffUtils.diff(linesOf(before), linesOf(after)).getDeltas();
    }

    /** Each with its own line ending. */
    private static List<String> linesOf(ConfigDocument document) {
        return List.of(document.text().split("(?<=\n)|(?<=\r)(?!\n)"));
    }
}
