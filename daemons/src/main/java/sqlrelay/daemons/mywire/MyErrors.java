package sqlrelay.daemons.mywire;

import io.netty.buffer.ByteBuf;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;

/** Converts between {@link RelayError} and the ERR packet. */
public final class MyErrors {
    public static final int ER_UNKNOWN_ERROR = 1105;
    public static final int ER_QUERY_INTERRUPTED = 1317;

    /** Clients keep no more of a message than this. */
    private static final int LONGEST_MESSAGE = 511;

    private record Codes(int number, String sqlState) {}

    private MyErrors() {}

    /** An error as the server itself would give it. */
    public static RelayError of(int number, String sqlState, String message) {
        return new RelayError(ErrorKind.DATABASE, message).withCodes(sqlState, number);
    }

    public static RelayError interrupted() {
        return of(ER_QUERY_INTERRUPTED, "70100", "Query execution was interrupted");
    }

    /** The error with the codes that a client would get. One without a number that fits gets those of its kind. */
    public static RelayError numbered(RelayError error) {
        if (error.number() > 0 && error.number() < 0xffff) {
            return error.kind() == ErrorKind.FORBIDDEN ? error.withCodes("42000", error.number()) : error;
        }
        Codes codes = codesOf(error);
        return error.withCodes(codes.sqlState(), codes.number());
    }

    public static RelayError unknownCommand() {
        return of(1047, "08S01", "Unknown command");
    }

    public static RelayError unknownStatement(int id, String command) {
        return of(
                1243,
                "HY000",
                "Unknown prepared statement handler (" + Integer.toUnsignedString(id) + ") given to " + command);
    }

    public static RelayError unknownThread(long id) {
        return of(1094, "HY000", "Unknown thread id: " + Long.toUnsignedString(id));
    }

    /** Reads the packet from its first byte. */
    public static RelayError read(MyReader payload) {
        int number = payload.skip(1).int2();
        String sqlState = payload.remaining() >= 6 && payload.peek() == '#'
                ? payload.skip(1).text(5)
                : "HY000";
        return of(number, sqlState, Utf8View.toText(payload.rest()));
    }

    /** Returns the next sequence number. */
    public static int write(ByteBuf out, int sequence, RelayError error) {
        RelayError codes = numbered(error);
        String message = Utf8View.of(error.fullText());
        int length = Math.min(message.length(), LONGEST_MESSAGE);
        while (length < message.length() && (message.charAt(length) & 0xc0) == 0x80) {
            length--;
        }
        int begun = MyWriter.begin(out);
        out.writeByte(MyProtocol.ERR).writeShortLE((int) codes.number()).writeByte('#');
        MyWriter.text(out, codes.sqlState().length() == 5 ? codes.sqlState() : "HY000");
        return MyWriter.end(MyWriter.text(out, message.substring(0, length)), begun, sequence);
    }

    private static Codes codesOf(RelayError error) {
        return switch (error.kind()) {
            case DATABASE -> new Codes(ER_UNKNOWN_ERROR, error.sqlState());
            case LOGIN_REFUSED, ACCESS_DENIED -> new Codes(1045, "28000");
            case FORBIDDEN -> new Codes(1227, "42000");
            case UNKNOWN_DATABASE -> new Codes(1049, "42000");
            case QUEUE_FULL, POOL_EXHAUSTED -> new Codes(1040, "08004");
            case DATABASE_DOWN -> new Codes(1429, "08S01");
            case CONNECTION_LOST -> new Codes(1158, "08S01");
            case CANCELLED -> new Codes(ER_QUERY_INTERRUPTED, "70100");
            case IDLE_TIMEOUT -> new Codes(1159, "08S01");
            case SHUTTING_DOWN -> new Codes(1053, "08S01");
            case PROTOCOL_VIOLATION -> new Codes(1835, "HY000");
            case LIMIT_EXCEEDED -> new Codes(1226, "42000");
            case INVALID_INPUT -> new Codes(1210, "HY000");
            case UNSUPPORTED -> new Codes(1235, "42000");
            case CONFIGURATION, INTERNAL -> new Codes(ER_UNKNOWN_ERROR, "HY000");
        };
    }
}
