package sqlrelay.sqlrsh.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Cells;
import sqlrelay.sqlrsh.tool.TextFiles;

/** A CSV file's records, one at a time, as UTF-8. Every failure is a {@link RelayError}. The caller closes the stream. */
public final class CsvRows implements Cells {
    private static final int MAX_COLUMNS = 65_535;
    /** A quote that never closes makes one value of the rest of the file, and must not exhaust the heap. */
    private static final int MAX_RECORD =
            (int) Math.min(1 << 29, Runtime.getRuntime().maxMemory() / 16);

    private final String name;
    private final CsvFormat format;
    private final char[] nullText;
    private final Iterator<Boolean> records;
    private byte[] bytes = new byte[4096];
    private int[] offsets = new int[16];
    private int[] lengths = new int[16];
    private int used;
    private int size;
    private long line;
    private boolean blank;
    private boolean heldBack;
    private long lastCheckedLine;
    private Runnable check = () -> {};

    /** The name is for messages. */
    public CsvRows(InputStream in, String name, CsvFormat format) {
        this.name = name;
        this.format = format;
        this.nullText = format.nullText().toCharArray();
        try {
            this.records = CsvReader.builder()
                    .fieldSeparator(format.separator())
                    .skipEmptyLines(false)
                    .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .allowUnclosedQuote(false)
                    .maxBufferSize(MAX_RECORD)
                    .build(new Collector(), TextFiles.reader(in, format.encoding()))
                    .iterator();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Moves to the next record, which may be an empty line. */
    public boolean next() {
        if (heldBack) {
            heldBack = false;
            return true;
        }
        try {
            boolean found = records.hasNext() && records.next();
            if (found && line <= lastCheckedLine) {
                check.run();
            }
            return found;
        } catch (UncheckedIOException e) {
            throw unreadable(Objects.requireNonNull(e.getCause()));
        } catch (CsvParseException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            if (cause instanceof RelayError error) {
                throw error;
            }
            if (String.valueOf(cause.getMessage()).contains("maximum buffer size")) {
                throw tooLarge();
            }
            throw error(
                    "the quotes are out of order",
                    String.valueOf(cause.getMessage()).lines().findFirst().orElse(""),
                    "A quoted value ends with a quote just before the separator, and a quote inside it is doubled.");
        }
    }

    /** Makes {@link #next} give this record once more. */
    void holdBack() {
        heldBack = true;
    }

    /** Runs the check, which may throw, on each record that starts within so many lines from here. */
    void checkNext(int lines, Runnable recordCheck) {
        lastCheckedLine = line + lines;
        check = recordCheck;
    }

    /** Whether the record is a line of nothing but spaces. */
    boolean isEmptyLine() {
        return size == 1 && (blank || (lengths[0] > 0 && String.valueOf(text(0)).isBlank()));
    }

    public int size() {
        return size;
    }

    /** The line on which the record starts, from 1. */
    public long line() {
        return line;
    }

    /** Whether the record has nothing but separators. */
    boolean isBlank() {
        return blank;
    }

    CsvFormat format() {
        return format;
    }

    String name() {
        return name;
    }

    @Override
    public int length(int column) {
        return lengths[column];
    }

    @Override
    public byte[] array(int column) {
        return bytes;
    }

    @Override
    public int offset(int column) {
        return offsets[column];
    }

    public @Nullable String text(int column) {
        return lengths[column] < 0 ? null : new String(bytes, offsets[column], lengths[column], UTF_8);
    }

    /** The record as a header, in which nothing is NULL. */
    List<String> names() {
        List<String> names = new ArrayList<>();
        for (int column = 0; column < size; column++) {
            String text = text(column);
            names.add(text == null ? format.nullText() : text);
        }
        return names;
    }

    /** An error about the present record. */
    RelayError error(String what, String detail, String hint) {
        return new RelayError(ErrorKind.INVALID_INPUT, name + ", line " + line + ": " + what, detail, hint);
    }

    /** The next step if the record looks like values with another separator between them; otherwise the fallback. */
    String separatorHint(String fallback) {
        String first = size == 0 || lengths[0] < 0 ? "" : String.valueOf(text(0));
        for (char other : ";\t|,".toCharArray()) {
            if (other != format.separator() && first.indexOf(other) >= 0) {
                String shown = other == '\t' ? "tab" : "'" + other + "'";
                return "The file seems to have another separator; add: delimiter " + shown;
            }
        }
        return fallback;
    }

    private RelayError tooLarge() {
        return error(
                "the row is larger than " + (MAX_RECORD >> 20) + " MB, or a quote in it never closes",
                "",
                "A row may take a sixteenth of the heap, up to 512 MB. Raise -Xmx in SQLRELAY_JAVA_OPTS.");
    }

    private RelayError unreadable(IOException cause) {
        if (cause instanceof CharacterCodingException) {
            return new RelayError(
                    ErrorKind.INVALID_INPUT,
                    name + " is not " + format.encoding() + " text" + (line > 1 ? " after line " + line : ""),
                    "",
                    "Save it as UTF-8, or name its encoding, as in: encoding windows-1252, or encoding utf-16");
        }
        return TextFiles.unreadable(name, cause);
    }

    private void append(char[] characters, int offset, int length) {
        reserve(length);
        byte[] target = bytes;
        int start = used;
        for (int at = 0; at < length; at++) {
            char character = characters[offset + at];
            if (character >= 0x80) {
                byte[] encoded = new String(characters, offset, length).getBytes(UTF_8);
                reserve(encoded.length);
                System.arraycopy(encoded, 0, bytes, start, encoded.length);
                used += encoded.length;
                return;
            }
            target[start + at] = (byte) character;
        }
        used += length;
    }

    private void reserve(int length) {
        if (length > bytes.length - used) {
            if ((long) used + length > MAX_RECORD) {
                throw tooLarge();
            }
            bytes = Arrays.copyOf(bytes, Math.max(used + length, Math.min(MAX_RECORD, 2 * bytes.length)));
        }
    }

    private final class Collector extends AbstractBaseCsvCallbackHandler<Boolean> {
        @Override
        protected void handleBegin(long startingLine) {
            line = startingLine;
            size = 0;
            used = 0;
            blank = true;
        }

        @Override
        protected void handleField(int index, char[] characters, int offset, int length, boolean quoted) {
            if (size == offsets.length) {
                if (size > MAX_COLUMNS) {
                    throw error("the row has more than " + MAX_COLUMNS + " values", "", "Check the separator.");
                }
                offsets = Arrays.copyOf(offsets, 2 * size);
                lengths = Arrays.copyOf(lengths, 2 * size);
            }
            blank &= length == 0 && !quoted;
            offsets[size] = used;
            if (!quoted
                    && length == nullText.length
                    && Arrays.equals(characters, offset, offset + length, nullText, 0, length)) {
                lengths[size] = -1;
            } else {
                append(characters, offset, length);
                lengths[size] = used - offsets[size];
            }
            size++;
        }

        @Override
        protected void handleEmpty() {
            handleField(0, nullText, 0, 0, false);
        }

        @Override
        protected Boolean buildRecord() {
            return true;
        }
    }
}
