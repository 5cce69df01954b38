package sqlrelay.daemons.frontend.sqlrclient;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Command;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.Listing;

/** One request from a client. */
@SuppressWarnings("ArrayRecordComponent") // Messages are passed on once, and never compared.
sealed interface Message {
    /** In place of a cursor's id: allocate one. */
    int NEW_CURSOR = -1;

    Command command();

    /** What the client expects to read next, and so what form a failure must take. */
    enum Answer {
        NONE,
        STATUS,
        RESULT,
        ROWS
    }

    default Answer answer() {
        Command command = command();
        if (command == Command.FETCH) {
            return Answer.ROWS;
        }
        if (command == Command.ABORT || command == Command.SUSPEND_RESULT || command == Command.END_SESSION) {
            return Answer.NONE;
        }
        boolean result = this instanceof Query
                || this instanceof Open
                || this instanceof ListRequest
                || this instanceof CatalogRequest
                || command == Command.NEW_QUERY
                || command == Command.REEXECUTE;
        return result ? Answer.RESULT : Answer.STATUS;
    }

    /** How many rows to send, where 0 is all; a lazy request gets none until it fetches. */
    record Window(boolean lazy, long limit) {}

    /**
     * One entry of a list of binds.
     *
     * @param type one of {@link BindType}
     * @param capacity the most bytes that an in/out string may come back with
     * @param scale a double's digits after the point, or 0
     * @param zone a date's time zone, or empty
     */
    record Bind(String name, int type, Value value, long capacity, int precision, int scale, String zone) {
        Bind(String name, int type, Value value, long capacity) {
            this(name, type, value, capacity, 0, 0, "");
        }
    }

    record Binds(List<Bind> inputs, List<Bind> outputs, List<Bind> inOuts) {
        static final Binds NONE = new Binds(List.of(), List.of(), List.of());

        boolean hasOutputs() {
            return !outputs.isEmpty() || !inOuts.isEmpty();
        }
    }

    /** A command with at most a number (a cursor, flag or vocabulary) and a text. */
    record Simple(Command command, int number, String text) implements Message {}

    record Login(Command command, String user, byte[] secret) implements Message {}

    /** NEW_QUERY, or REEXECUTE with no SQL. */
    record Query(
            Command command,
            int cursor,
            String clientInfo,
            byte @Nullable [] sql,
            Binds binds,
            int options,
            Window window)
            implements Message {}

    /** Asks for a result that already exists: a suspended one, a bind cursor's, or the next one. */
    record Open(Command command, int cursor, boolean wantsDescriptions, Window window) implements Message {}

    record Fetch(Command command, int cursor, long skip, long limit) implements Message {}

    /** One of the base protocol's lists. */
    record ListRequest(Command command, int cursor, int layout, String pattern, String object, int kinds, Window window)
            implements Message {}

    record CatalogRequest(Command command, int cursor, Listing listing, Window window) implements Message {}

    record Describe(Command command, String sql, List<ValueType> types) implements Message {}

    record LoadBegin(Command command, String table, List<String> columns) implements Message {}

    record LoadRows(Command command, long rows, byte[] values) implements Message {}

    /** Bytes that can't be read. There is no framing, so nothing after them can be read either. */
    record Malformed(Command command, RelayError reason) implements Message {}
}
