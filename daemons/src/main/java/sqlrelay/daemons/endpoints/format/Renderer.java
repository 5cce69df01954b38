package sqlrelay.daemons.endpoints.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.endpoints.format.Format.Piece;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;

/** A format, compiled for one set of columns and one content type. It keeps no state, so threads may share it. */
public final class Renderer {
    private interface Step {
        void write(Row row, Page page);
    }

    private final List<Column> columns;
    private final Medium medium;
    private final byte[] begin;
    private final byte[] separator;
    private final byte[] end;
    private final Step[] steps;

    public Renderer(Format format, List<Column> columns, String contentType, boolean isList) {
        this.columns = columns;
        this.medium = Medium.of(contentType).around(format);
        Format.Scan scan = isList ? format.scan() : null;
        Page head = Page.of(format.begin() + (scan == null ? "" : scan.head()));
        run(compile(format.header()), new ArrayRow(new byte[columns.size()][]), head);
        begin = head.toBytes();
        separator = (scan == null ? "" : scan.separator()).getBytes(UTF_8);
        end = ((scan == null ? "" : scan.tail()) + format.end()).getBytes(UTF_8);
        steps = format.isRaw() ? new Step[] {Renderer::writeRaw} : compile(format.row());
    }

    public void writeRow(Row row, boolean isFirst, Page page) {
        page.write(isFirst ? begin : separator);
        run(steps, row, page);
    }

    public void writeEnd(Page page) {
        page.write(end);
    }

    private static void run(Step[] steps, Row row, Page page) {
        for (Step step : steps) {
            step.write(row, page);
        }
    }

    private static void writeRaw(Row row, Page page) {
        byte[] value = row.bytes(0);
        if (value != null) {
            page.write(value);
        }
    }

    private Step[] compile(Format.@Nullable Row template) {
        Program program = new Program(false);
        if (template != null) {
            program.add(template.head(), -1);
            Format.Item item = template.item();
            for (int column = 0; item != null && column < columns.size(); column++) {
                program.addText(column == 0 ? "" : template.separator());
                program.addItem(item, column);
            }
            program.add(template.tail(), -1);
        }
        return program.finish();
    }

    /** Steps in the making. Whatever does not depend on the row is joined into one. */
    private final class Program {
        private final List<Step> made = new ArrayList<>();
        private final Page constant = new Page();
        private boolean isInQuotes;

        Program(boolean isInQuotes) {
            this.isInQuotes = isInQuotes;
        }

        void addText(String text) {
            constant.write(text);
            isInQuotes ^= text.chars().filter(character -> character == '"').count() % 2 == 1;
        }

        void addItem(Format.Item item, int column) {
            List<Piece> ifNull = item.ifNull();
            if (ifNull == null) {
                add(item.pieces(), column);
                return;
            }
            Step[] present = new Program(isInQuotes).add(item.pieces(), column).finish();
            Step[] absent = new Program(isInQuotes).add(ifNull, column).finish();
            addStep((row, page) -> run(row.length(column) < 0 ? absent : present, row, page));
        }

        Program add(List<Piece> pieces, int current) {
            for (Piece piece : pieces) {
                int column = piece.isPosition() ? Integer.parseInt(piece.text()) - 1 : current;
                if (piece.isLiteral()) {
                    addText(piece.text());
                } else if (piece.text().equals("name")) {
                    new ValueWriter(piece, ValueType.TEXT, medium, isInQuotes)
                            .write(columns.get(column).name().getBytes(UTF_8), constant);
                } else if (column < columns.size()) {
                    ValueWriter writer =
                            new ValueWriter(piece, columns.get(column).type(), medium, isInQuotes);
                    addStep((row, page) -> writer.write(row.bytes(column), page));
                }
            }
            return this;
        }

        Step[] finish() {
            endConstant();
            return made.toArray(Step[]::new);
        }

        private void addStep(Step step) {
            endConstant();
            made.add(step);
        }

        private void endConstant() {
            if (constant.size() > 0) {
                byte[] text = constant.toBytes();
                made.add((row, page) -> page.write(text));
                constant.clear();
            }
        }
    }
}
