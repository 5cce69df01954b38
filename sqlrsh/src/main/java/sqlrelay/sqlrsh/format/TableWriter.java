package sqlrelay.sqlrsh.format;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** Columns side by side. Rows are measured a batch at a time, so a later batch may widen a column. */
final class TableWriter implements ResultWriter {
    private static final int BATCH_ROWS = 1000;
    private static final long BATCH_WEIGHT = 8 << 20;
    /** A longer value overflows its column, rather than have every other row padded to match. */
    private static final int WIDEST_COLUMN = 1000;

    private final List<Column> columns;
    private final Output out;
    private final Style style;
    private final boolean plain;
    private final ValueType[] types;
    private final List<Block> names;
    private final int[] widths;
    private final List<List<Block>> batch = new ArrayList<>();
    private long batchWeight;
    private boolean started;
    private @Nullable VerticalWriter vertical;

    /** Spaces that are written only if something follows them on the line. */
    private int padding;

    TableWriter(List<Column> columns, Output out, Style style, boolean plain) {
        this.columns = columns;
        this.out = out;
        this.style = style;
        this.plain = plain;
        this.types = Values.types(columns);
        this.names = Block.ofNames(columns, style);
        this.widths = new int[types.length];
        if (style.header) {
            measure(names);
        }
    }

    @Override
    public void row(Cells row) {
        List<Block> blocks = Block.ofRow(row, types, style);
        measure(blocks);
        batch.add(blocks);
        if (batch.size() == BATCH_ROWS || batchWeight > BATCH_WEIGHT) {
            finish();
        }
    }

    @Override
    public void finish() {
        if (!started) {
            start();
        }
        for (List<Block> row : batch) {
            if (vertical != null) {
                vertical.write(row);
            } else {
                write(row);
            }
        }
        batch.clear();
        batchWeight = 0;
        out.flush();
    }

    @Override
    public void abandon() {
        if (!batch.isEmpty()) {
            finish();
        }
    }

    private void measure(List<Block> row) {
        for (int column = 0; column < widths.length; column++) {
            widths[column] = Math.max(
                    widths[column], Math.min(WIDEST_COLUMN, row.get(column).width()));
            batchWeight += row.get(column).weight();
        }
    }

    private void start() {
        started = true;
        int total = -1;
        for (int width : widths) {
            total += width + (plain ? 1 : 3);
        }
        if (total > style.verticalBeyond && widths.length > 1 && !batch.isEmpty()) {
            vertical = new VerticalWriter(columns, out, style);
        } else if (style.header) {
            write(names);
            if (style.divider) {
                writeRule(total);
            }
        }
    }

    private void writeRule(int total) {
        if (plain) {
            out.repeat('=', total);
        } else {
            for (int column = 0; column < widths.length; column++) {
                out.repeat('+', column == 0 ? 0 : 1);
                out.repeat('-', widths[column] + 2);
            }
        }
        out.put('\n');
    }

    private void write(List<Block> row) {
        int height = 1;
        for (Block block : row) {
            height = Math.max(height, block.height());
        }
        for (int line = 0; line < height; line++) {
            padding = 0;
            for (int column = 0; column < widths.length; column++) {
                writeCell(column, row.get(column), line);
            }
            out.put('\n');
        }
    }

    private void writeCell(int column, Block block, int line) {
        int spare = Math.max(0, widths[column] - block.width(line));
        boolean right = !plain && types[column].isNumber();
        if (!plain && column > 0) {
            mark('|');
        }
        padding += (plain ? 0 : 1) + (right ? spare : 0);
        if (!block.isBlank(line)) {
            pad();
            block.write(line, out);
        }
        padding += right ? 0 : spare;
        if (!plain && line + 1 < block.height()) {
            mark('+'); // The value goes on in the next line.
        } else {
            padding++;
        }
    }

    private void mark(char character) {
        pad();
        out.put(character);
    }

    private void pad() {
        out.repeat(' ', padding);
        padding = 0;
    }
}
