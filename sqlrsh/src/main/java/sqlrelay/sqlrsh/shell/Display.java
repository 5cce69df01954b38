package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.sqlrsh.format.Cells;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.format.Printable;
import sqlrelay.sqlrsh.format.ResultWriter;
import sqlrelay.sqlrsh.format.Style;
import sqlrelay.sqlrsh.tool.TextFiles;

/** Everything that the shell prints. Output that can't go on, for whatever reason, is an {@link UncheckedIOException}. */
final class Display {
    private static final int MOST_HELD_MESSAGES = 1000;
    /** For the next prompt. */
    private static final int RESERVED_LINES = 1;

    final Appearance appearance = new Appearance();

    private final Streams streams;
    private final @Nullable Screen screen;
    private final Interrupt interrupt;
    private final OutputStream sink = new Sink();
    private final List<String> heldMessages = new ArrayList<>();
    private @Nullable OutputStream file;
    private @Nullable Pager pager;

    Display(Streams streams, @Nullable Screen screen, Interrupt interrupt) {
        this.streams = streams;
        this.screen = screen;
        this.interrupt = interrupt;
        appearance.timing = screen != null;
    }

    /** Sends results to this file from now on, or for null to standard output. */
    void redirect(@Nullable String name) {
        try {
            OutputStream previous = file;
            file = name == null ? null : Files.newOutputStream(TextFiles.path(name));
            if (previous != null) {
                previous.close();
            }
        } catch (IOException e) {
            throw TextFiles.unwritable(name == null ? "the output" : name, e);
        }
    }

    /** Whether a failed write means that the reader has left, rather than that something is lost. */
    boolean hasReader() {
        return file == null && (streams.pipe() || pager != null);
    }

    ResultWriter open(List<Column> columns) {
        return open(columns, appearance.format(), appearance.style());
    }

    ResultWriter open(List<Column> columns, Format format, Style style) {
        style.terminal(file == null && streams.terminal());
        if (screen != null && file == null) {
            style.colour(screen.hasColour());
            if (appearance.vertical == Appearance.Vertical.AUTO && screen.width() > 0) {
                style.verticalBeyond(screen.width());
            }
        }
        return format.open(columns, sink, style);
    }

    /** A result that the shell makes up. The names have commas between them. */
    void table(String names, List<? extends List<? extends @Nullable String>> rows) {
        List<Column> columns = new ArrayList<>();
        for (String name : names.split(", ", -1)) {
            columns.add(Column.of(name, ValueType.TEXT));
        }
        ResultWriter writer = open(columns);
        rows.forEach(row -> writer.row(Cells.ofText(row)));
        writer.finish();
    }

    /** One answer: a bare line, or under its name where the output must stay JSON. */
    void value(String name, Object value) {
        String text = value instanceof Boolean on ? (on ? "on" : "off") : value.toString();
        if (appearance.format() == Format.JSON || appearance.format() == Format.JSONL) {
            table(name, List.of(List.of(text)));
        } else {
            line(text);
        }
    }

    void line(String text) {
        try {
            sink.write((Printable.text(text) + "\n").getBytes(UTF_8));
            sink.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A title or the like, which is left out where a program reads the output. */
    void caption(String text) {
        if (appearance.format().isForPeople() && appearance.headers) {
            line(text);
        }
    }

    /** A row count or a command's outcome. */
    void status(String text) {
        if (!appearance.stats) {
            return;
        }
        if (appearance.format().isForPeople() && file == null && !interrupt.isSet()) {
            line(text);
        } else if (screen != null) {
            message(text + "\n");
        }
    }

    /** Confirms a setting to a person. */
    void acknowledge(String text) {
        if (screen != null) {
            message(text + "\n");
        }
    }

    /** Lines for standard error. They wait for the output that the pager holds. */
    void message(String lines) {
        if (pager != null && heldMessages.size() < MOST_HELD_MESSAGES) {
            heldMessages.add(lines);
        } else {
            streams.error().writeBytes(Printable.text(lines).getBytes(UTF_8));
            streams.error().flush();
        }
    }

    void error(String lines) {
        int label = lines.indexOf("ERROR");
        if (screen == null || !screen.hasColour() || label < 0) {
            message(lines);
            return;
        }
        message(lines.substring(0, label));
        streams.error().print("\033[1;31mERROR\033[0m");
        message(lines.substring(label + "ERROR".length()));
    }

    /** Ends one command's output, and waits for the pager if there is one. */
    void finish() {
        Pager finished = pager;
        pager = null;
        try {
            if (finished != null) {
                finished.close();
            }
        } catch (IOException e) {
            heldMessages.add("cannot write the output: " + e.getMessage() + "\n");
        }
        heldMessages.forEach(this::message);
        heldMessages.clear();
    }

    private OutputStream target() {
        if (file != null) {
            return file;
        }
        if (pager == null
                && appearance.pager
                && screen != null
                && screen.height() > RESERVED_LINES
                && screen.width() > 0) {
            pager = new Pager(streams.out(), screen.width(), screen.height() - RESERVED_LINES);
        }
        return pager != null ? pager : streams.out();
    }

    private final class Sink extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (interrupt.isSet()) {
                throw new InterruptedIOException("interrupted");
            }
            target().write(bytes, offset, length);
        }

        @Override
        public void flush() throws IOException {
            target().flush();
        }
    }
}
