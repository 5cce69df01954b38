package sqlrelay.sqlrsh.format;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A line for each column, under a rule that numbers the row. */
final class VerticalWriter implements ResultWriter {
    private static final int LONGEST_RULE = 60;

    private final Output out;
    private final Style style;
    private final ValueType[] types;
    private final List<Block> names;
    private final int nameWidth;
    private long count;

    VerticalWriter(List<Column> columns, Output out, Style style) {
        this.out = out;
        this.style = style;
        this.types = Values.types(columns);
        this.names = Block.ofNames(columns, style);
        this.nameWidth = widest(names);
    }

    @Override
    public void row(Cells row) {
        write(Block.ofRow(row, types, style));
    }

    @Override
    public void finish() {
        out.flush();
    }

    void write(List<Block> row) {
        count++;
        if (style.header) {
            String title = "-[ RECORD " + count + " ]";
            out.put(title);
            out.repeat('-', Math.min(LONGEST_RULE, nameWidth + 3 + widest(row)) - title.length());
            out.put('\n');
        } else if (count > 1) {
            out.put('\n');
        }
        for (int column = 0; column < types.length; column++) {
            Block name = names.get(column);
            Block value = row.get(column);
            for (int line = 0; line < value.height(); line++) {
                name.write(line, out);
                out.repeat(' ', nameWidth - name.width(line));
                out.put(value.isBlank(line) ? " |" : " | ");
                value.write(line, out);
                out.put('\n');
            }
        }
    }

    private static int widest(List<Block> blocks) {
        int widest = 0;
        for (Block block : blocks) {
            widest = Math.max(widest, block.width());
        }
        return widest;
    }
}
