package sqlrelay.relayctl;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.control.Table;
import sqlrelay.core.Column;

/** Prints a view in columns as ps does, which suits both eyes and awk, or as JSON. */
final class TablePrinter {
    private TablePrinter() {}

    static void columns(Table table, PrintWriter out) {
        List<Column> columns = table.columns();
        List<Object> header = new ArrayList<>();
        for (Column column : columns) {
            header.add(column.name());
        }
        int[] widths = new int[columns.size()];
        List<String[]> lines = new ArrayList<>();
        lines.add(cells(header, widths));
        for (List<@Nullable Object> row : table.rows()) {
            lines.add(cells(row, widths));
        }
        StringBuilder text = new StringBuilder();
        for (String[] cells : lines) {
            for (int i = 0; i < cells.length; i++) {
                String padding = " ".repeat(widths[i] - width(cells[i]));
                if (columns.get(i).type().isNumber()) {
                    text.append(padding).append(cells[i]);
                } else {
                    text.append(cells[i]).append(i + 1 < cells.length ? padding : "");
                }
                text.append(i + 1 < cells.length ? "  " : "\n");
            }
        }
        out.print(text);
    }

    static void json(Table table, PrintWriter out) throws IOException {
        JsonFactory factory = JsonFactory.builder()
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                // Terminals obey some control characters that JSON would leave bare.
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .build();
        try (JsonGenerator json = factory.createGenerator(out).useDefaultPrettyPrinter()) {
            json.writeStartArray();
            for (List<@Nullable Object> row : table.rows()) {
                json.writeStartObject();
                for (int i = 0; i < row.size(); i++) {
                    json.writeObjectField(table.columns().get(i).name(), row.get(i));
                }
                json.writeEndObject();
            }
            json.writeEndArray();
        }
        out.println();
    }

    private static String[] cells(List<? extends @Nullable Object> row, int[] widths) {
        String[] cells = new String[row.size()];
        for (int i = 0; i < cells.length; i++) {
            String text = Table.printable(String.valueOf(row.get(i)));
            cells[i] = text.isEmpty() ? "-" : text;
            widths[i] = Math.max(widths[i], width(cells[i]));
        }
        return cells;
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
