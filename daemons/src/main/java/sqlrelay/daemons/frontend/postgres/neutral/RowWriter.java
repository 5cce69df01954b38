package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pgwire.Bytea;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Row;

/** Writes a result's RowDescription and DataRows, in the types that the client is told and the formats it chose. */
public final class RowWriter {
    private static final int DATE_LENGTH = "2000-01-01".length();

    private final List<Column> told;
    private final List<Column> actual;
    private final PgType[] types;
    private final boolean[] isBinary;
    private final BinaryForm[] forms;

    /** {@code actual} has the columns of the rows, whose types can differ where a database types each value. */
    public RowWriter(List<Column> told, List<Column> actual, Formats formats) {
        formats.check(told.size(), "result formats", "columns");
        this.told = told;
        this.actual = actual;
        this.types = new PgType[told.size()];
        this.isBinary = new boolean[types.length];
        this.forms = new BinaryForm[types.length];
        for (int column = 0; column < types.length; column++) {
            types[column] = wireType(told.get(column));
            isBinary[column] = formats.isBinary(column);
            forms[column] = isBinary[column] ? requireNonNull(BinaryForm.of(types[column])) : BinaryForm.TEXT;
        }
    }

    /** Each database writes intervals in its own way, which a driver could only misread. */
    public static PgType wireType(ValueType type) {
        return type == ValueType.INTERVAL ? PgType.TEXT : PgType.of(type);
    }

    /** A column that has PostgreSQL's own name for its type has PostgreSQL's texts too. */
    private static PgType wireType(Column column) {
        return switch (column.typeName()) {
            case "interval" -> PgType.INTERVAL;
            case "jsonb" -> PgType.JSONB;
            case "name" -> PgType.NAME;
            default -> wireType(column.type());
        };
    }

    /** For a column that the client was told has a type which its neutral type doesn't express. */
    public void setBinaryForm(int column, BinaryForm form) {
        forms[column] = form;
    }

    /** Writes NoData if there are no columns. */
    public void describe(ByteBuf out) {
        if (told.isEmpty()) {
            PgWriter.empty(out, PgProtocol.NO_DATA);
            return;
        }
        int begun = PgWriter.begin(out, PgProtocol.ROW_DESCRIPTION);
        out.writeShort(types.length);
        for (int column = 0; column < types.length; column++) {
            PgWriter.string(out, Utf8View.of(told.get(column).name().replace('\0', ' ')));
            out.writeInt(0).writeShort(0).writeInt(types[column].oid()).writeShort(types[column].size());
            out.writeInt(modifier(told.get(column))).writeShort(isBinary[column] ? 1 : 0);
        }
        PgWriter.end(out, begun);
    }

    /** Writes nothing if it throws. */
    public void write(Row row, ByteBuf out) {
        int start = out.writerIndex();
        int begun = PgWriter.begin(out, PgProtocol.DATA_ROW);
        out.writeShort(types.length);
        for (int column = 0; column < types.length; column++) {
            int lengthAt = out.writerIndex();
            out.writeInt(-1);
            if (row.length(column) < 0) {
                continue;
            }
            try {
                writeValue(row, column, out);
            } catch (IllegalArgumentException | ArithmeticException | DateTimeException misfit) {
                out.writerIndex(start);
                throw Errors.of(
                        "42804",
                        "a value in column \"%s\" is not of the column's type, %s"
                                .formatted(told.get(column).name(), types[column].catalogName()),
                        "Cast the column to text in the query.");
            }
            out.setInt(lengthAt, out.writerIndex() - lengthAt - Integer.BYTES);
        }
        PgWriter.end(out, begun);
    }

    private void writeValue(Row row, int column, ByteBuf out) {
        PgType type = types[column];
        if (type == PgType.BYTEA && isBinary[column]) {
            row.writeTo(column, out);
        } else if (type == PgType.BYTEA || actual.get(column).type() == ValueType.BINARY) {
            if (isBinary[column] && type != PgType.TEXT) {
                throw new IllegalArgumentException("raw bytes");
            }
            Bytea.encode(requireNonNull(row.bytes(column)), out);
        } else if (type == PgType.BOOL) {
            boolean value = truth(requireNonNull(row.text(column)));
            out.writeByte(isBinary[column] ? (value ? 1 : 0) : (value ? 't' : 'f'));
        } else if (isBinary[column]) {
            writeBinary(row, column, out);
        } else {
            int start = out.writerIndex();
            row.writeTo(column, out);
            boolean isTimestamp = type == PgType.TIMESTAMP || type == PgType.TIMESTAMPTZ;
            if (isTimestamp && row.length(column) > DATE_LENGTH && out.getByte(start + DATE_LENGTH) == 'T') {
                out.setByte(start + DATE_LENGTH, ' ');
            }
        }
    }

    private void writeBinary(Row row, int column, ByteBuf out) {
        if (forms[column] == BinaryForm.TEXT) {
            row.writeTo(column, out);
        } else {
            forms[column].write(requireNonNull(row.text(column)), out);
        }
    }

    static boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "t", "true", "1" -> true;
            case "f", "false", "0" -> false;
            default -> throw new IllegalArgumentException("not a boolean");
        };
    }

    private static int modifier(Column column) {
        boolean isSized = column.type() == ValueType.CHAR || column.type() == ValueType.VARCHAR;
        if (isSized && column.length() > 0 && column.length() < Integer.MAX_VALUE - PgType.MODIFIER_OFFSET) {
            return (int) column.length() + PgType.MODIFIER_OFFSET;
        }
        if (column.type() == ValueType.DECIMAL
                && column.precision() > 0
                && column.precision() <= 1000
                && column.scale() >= 0) {
            return ((column.precision() << 16) | column.scale()) + PgType.MODIFIER_OFFSET;
        }
        return -1;
    }
}
