package sqlrelay.daemons.pgwire;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;

/** Converts between {@link RelayError} and ErrorResponse or NoticeResponse. */
public final class PgErrors {
    public static final String ERROR = "ERROR";
    public static final String FATAL = "FATAL";

    private static final String RESULT_TYPE_CHANGED = "cached plan must not change result type";

    private PgErrors() {}

    /** Drivers know this error by its routine, and answer it by preparing the statement again. */
    public static RelayError resultTypeChanged() {
        return new RelayError(ErrorKind.UNSUPPORTED, RESULT_TYPE_CHANGED);
    }

    /** An ErrorResponse if the severity is ERROR or FATAL, and otherwise a NoticeResponse. */
    public static void write(ByteBuf out, String severity, RelayError error) {
        boolean isError = severity.equals(ERROR) || severity.equals(FATAL);
        int begun = PgWriter.begin(out, isError ? PgProtocol.ERROR : PgProtocol.NOTICE);
        field(out, 'S', severity);
        field(out, 'V', severity);
        field(out, 'C', error.sqlState());
        field(out, 'M', error.getMessage());
        field(out, 'D', error.detail());
        field(out, 'H', error.hint());
        field(out, 'P', error.position() == 0 ? "" : Integer.toString(error.position()));
        field(out, 'R', error.getMessage().equals(RESULT_TYPE_CHANGED) ? "RevalidateCachedQuery" : "");
        out.writeByte(0);
        PgWriter.end(out, begun);
    }

    /** The fields of the message at the buffer's reader index, by their code letters. */
    public static Map<Character, String> fields(ByteBuf message) {
        Map<Character, String> fields = new HashMap<>();
        PgReader reader = new PgReader(message);
        for (byte code = reader.int8(); code != 0; code = reader.int8()) {
            fields.put((char) code, Utf8View.toText(reader.string()));
        }
        return fields;
    }

    public static RelayError read(ByteBuf message) {
        Map<Character, String> fields = fields(message);
        return new RelayError(
                        ErrorKind.DATABASE,
                        fields.getOrDefault('M', ""),
                        fields.getOrDefault('D', ""),
                        fields.getOrDefault('H', ""))
                .withCodes(fields.getOrDefault('C', ErrorKind.DATABASE.sqlState()), 0)
                .withPosition(Integer.parseInt(fields.getOrDefault('P', "0")));
    }

    /** Appends a copy of the message in which one field's raw text is changed. */
    public static void copyChanging(ByteBuf out, ByteBuf message, char field, UnaryOperator<String> change) {
        int begun = PgWriter.begin(out, message.getByte(message.readerIndex()));
        PgReader reader = new PgReader(message);
        for (byte code = reader.int8(); code != 0; code = reader.int8()) {
            String text = reader.string();
            PgWriter.string(out.writeByte(code), code == field ? change.apply(text) : text);
        }
        PgWriter.end(out.writeByte(0), begun);
    }

    /** The untranslated severity. */
    public static String severity(ByteBuf message) {
        return fields(message).getOrDefault('V', ERROR);
    }

    /** Whether the server closes the connection after this error. */
    public static boolean isFatal(ByteBuf message) {
        return !severity(message).equals(ERROR);
    }

    private static void field(ByteBuf out, char code, String text) {
        if (!text.isEmpty() || code == 'M') {
            out.writeByte(code);
            PgWriter.string(out, Utf8View.of(text.replace('\0', ' ')));
        }
    }
}
