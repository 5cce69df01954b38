package sqlrelay.sqlrsh.format;

import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import sqlrelay.core.Column;

/** The ways to write a result. Binary values are {@code \x} and hexadecimal digits, except in {@link #QUOTED}. */
public enum Format {
    ALIGNED,
    /** Aligned to the left with spaces alone, as SQL Relay's own shell does. */
    PLAIN,
    VERTICAL,
    /** RFC 4180 with line feeds. NULL is an empty field and the empty string is {@code ""}. */
    CSV,
    /** Every value quoted and byte for byte; NULL is an empty field. */
    QUOTED,
    /** CSV with a byte order mark, and an apostrophe before any text that a spreadsheet would compute. */
    SPREADSHEET,
    /** With backslash escapes, and {@code \N} for NULL. */
    TSV,
    JSON,
    JSONL,
    MARKDOWN;

    /** Begins a result on the stream. */
    public ResultWriter open(List<Column> columns, OutputStream target, Style style) {
        // The layouts for people spell out control characters themselves, and may add colour.
        Output out = new Output(style.terminal && !isForPeople() ? new PrintableStream(target) : target);
        return switch (this) {
            case ALIGNED, PLAIN -> new TableWriter(columns, out, style, this == PLAIN);
            case VERTICAL -> new VerticalWriter(columns, out, style);
            case CSV, QUOTED, SPREADSHEET -> new CsvWriter(columns, out, style, this);
            case TSV -> new TsvWriter(columns, out, style);
            case JSON, JSONL -> new JsonWriter(columns, out, style, this == JSONL);
            case MARKDOWN -> new MarkdownWriter(columns, out, style);
        };
    }

    /** Whether titles and row counts may stand beside the result, since no program will parse it. */
    public boolean isForPeople() {
        return this == ALIGNED || this == PLAIN || this == VERTICAL;
    }

    /** Whether it is usual to leave the header out. */
    public boolean isBare() {
        return this == QUOTED || this == CSV || this == TSV;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
