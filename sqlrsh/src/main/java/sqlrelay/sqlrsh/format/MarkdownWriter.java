package sqlrelay.sqlrsh.format;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A table in GitHub's Markdown, which always has a header. No value can become markup or HTML. */
final class MarkdownWriter implements ResultWriter {
    private static final String MARKUP = "\\|`*_~[]<>&$";

    private final Output out;
    private final ValueType[] types;
    private final String nullText;

    MarkdownWriter(List<Column> columns, Output out, Style style) {
        this.out = out;
        this.types = Values.types(columns);
        this.nullText = style.nullText;
        for (Column column : columns) {
            cell(column.name());
        }
        out.put("|\n");
        for (ValueType type : types) {
            out.put(type.isNumber() ? "| ---: " : "| --- ");
        }
        out.put("|\n");
    }

    @Override
    public void row(Cells row) {
        for (int column = 0; column < types.length; column++) {
            String text = Values.text(row, column, types[column]);
            cell(text == null ? nullText : text);
        }
        out.put("|\n");
    }

    @Override
    public void finish() {
        out.flush();
    }

    private void cell(String value) {
        String text = Printable.text(value);
        StringBuilder cell = new StringBuilder("| ");
        for (int at = 0; at < text.length(); at++) {
            char character = text.charAt(at);
            if (character == '\n') {
                cell.append("<br>");
            } else if (MARKUP.indexOf(character) >= 0 && !isInnerUnderscore(text, at)) {
                cell.append('\\').append(character);
            } else {
                cell.append(character);
            }
        }
        out.put(cell.append(' ').toString());
    }

    /** Inside a word an underscore is no emphasis, and column names are full of them. */
    private static boolean isInnerUnderscore(String text, int at) {
        return text.charAt(at) == '_'
                && at > 0
                && at + 1 < text.length()
                && Character.isLetterOrDigit(text.charAt(at - 1))
                && Character.isLetterOrDigit(text.charAt(at + 1));
    }
}
