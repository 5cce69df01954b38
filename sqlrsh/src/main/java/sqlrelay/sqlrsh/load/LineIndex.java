package sqlrelay.sqlrsh.load;

import java.util.BitSet;
import java.util.OptionalLong;

/** Remembers on which lines rows start, at a bit a line, since a database names a bad row only by its number. */
final class LineIndex {
    /** 32 MB. Beyond it rows are named by number. */
    private static final int MAX_LINES = 1 << 28;

    /** Set for the lines that start no row, so that an ordinary file takes no memory at all. */
    private final BitSet others = new BitSet();

    private long lastLine;
    private long rows;

    void addRow(long line) {
        if (line == lastLine + 1 || line < MAX_LINES) {
            if (line > lastLine + 1) {
                others.set((int) lastLine + 1, (int) line);
            }
            lastLine = line;
            rows++;
        } else {
            lastLine = Long.MIN_VALUE;
        }
    }

    /** The line of a row, both from 1. */
    OptionalLong lineOf(long row) {
        if (row < 1 || row > rows) {
            return OptionalLong.empty();
        }
        long line = row;
        for (int other = others.nextSetBit(0); other >= 0 && other <= line; other = others.nextSetBit(other + 1)) {
            line++;
        }
        return OptionalLong.of(line);
    }
}
