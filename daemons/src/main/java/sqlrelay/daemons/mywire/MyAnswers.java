package sqlrelay.daemons.mywire;

import static sqlrelay.daemons.mywire.MyProtocol.HEADER;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_MORE_RESULTS_EXISTS;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.RowPackets;

/** Reads the answers to a client's commands, one command at a time. */
public final class MyAnswers {
    /** Takes the answer to one command. */
    public interface Handler {
        /** A statement has been prepared; its columns follow, if it has any. */
        default void onPrepared(int statementId, int parameterCount) {}

        /** The status is that of the packet which ends the definitions. */
        default void onColumns(List<MyColumn> columns, int status) {}

        /** Takes a row's payload, which is valid only during the call. False stops the reading. */
        default boolean onRow(ByteBuf payload) {
            return true;
        }

        /** What takes the rows of the current result in runs where it can, or null. */
        default @Nullable RowPackets rowPackets() {
            return null;
        }

        /** A statement has ended, with or without rows. */
        default void onResult(MyOk outcome, boolean hadRows) {}

        void onEnd(@Nullable RelayError failure);
    }

    private enum Part {
        RESULT,
        PREPARED,
        PARAMETERS,
        PREPARED_COLUMNS,
        COLUMNS,
        ROWS
    }

    private final MyFramer input = new MyFramer();
    private @Nullable Handler handler;
    private Part part = Part.RESULT;
    private List<MyColumn> columns = new ArrayList<>();
    private boolean preparedHasColumns;
    private @Nullable RowPackets runs;
    private int status;

    public MyFramer input() {
        return input;
    }

    /** The status flags that the server sent last. */
    public int status() {
        return status;
    }

    /** Waits for the answer to any command but COM_STMT_PREPARE. */
    public void expectResults(Handler next) {
        handler = next;
        part = Part.RESULT;
    }

    public void expectPrepared(Handler next) {
        handler = next;
        part = Part.PREPARED;
    }

    /** Ends the awaited answer, if there is one. */
    public void end(@Nullable RelayError failure) {
        Handler ended = handler;
        handler = null;
        runs = null;
        if (ended != null) {
            ended.onEnd(failure);
        }
    }

    /** The handler is not called again. */
    public void abandon() {
        handler = null;
    }

    /** Reads what is here. False means that the handler has asked for a pause. */
    public boolean read() {
        boolean goesOn = true;
        while (goesOn && handler != null && input.hasPayload()) {
            if (part == Part.ROWS && runs != null && rowSize(input.bytes().readerIndex(), runLimit()) > 0) {
                goesOn = readRun(runs);
                continue;
            }
            int first = input.first();
            ByteBuf payload = input.payload();
            input.skipPayload();
            boolean isEof = MyOk.isEof(first, payload.readableBytes());
            if (part == Part.ROWS && !isEof && first != MyProtocol.ERR) {
                goesOn = handler.onRow(payload);
            } else if (first == MyProtocol.ERR) {
                end(MyErrors.read(new MyReader(payload)));
            } else {
                read(handler, new MyReader(payload), isEof);
            }
        }
        input.trim();
        return goesOn;
    }

    private boolean readRun(RowPackets target) {
        ByteBuf bytes = input.bytes();
        int start = bytes.readerIndex();
        int limit = runLimit();
        int end = start;
        int count = 0;
        for (int size = rowSize(end, limit); size > 0; size = rowSize(end, limit)) {
            end += size;
            count++;
        }
        return target.onRows(bytes.readSlice(end - start), count);
    }

    private int runLimit() {
        return input.bytes().readerIndex() + Math.min(input.bytes().readableBytes(), RowPackets.MOST_BYTES);
    }

    /** The size of the packet here if it is a row that ends within the limit, or else 0. */
    private int rowSize(int at, int limit) {
        if (limit - at <= HEADER) {
            return 0;
        }
        // No short row starts as an EOF or an error does.
        int size = HEADER + input.bytes().getUnsignedMediumLE(at);
        return size > limit - at || input.bytes().getUnsignedByte(at + HEADER) >= MyProtocol.EOF ? 0 : size;
    }

    private void read(Handler target, MyReader payload, boolean isEof) {
        switch (part) {
            case RESULT -> {
                if (payload.peek() == MyProtocol.OK || isEof) {
                    onResult(target, MyOk.read(payload), false);
                } else {
                    columns = new ArrayList<>();
                    part = Part.COLUMNS;
                }
            }
            case PREPARED -> {
                int id = payload.skip(1).int4();
                preparedHasColumns = payload.int2() > 0;
                int parameters = payload.int2();
                columns = new ArrayList<>();
                target.onPrepared(id, parameters);
                if (parameters > 0) {
                    part = Part.PARAMETERS;
                } else {
                    onParametersRead();
                }
            }
            case PARAMETERS -> {
                if (isEof) {
                    onParametersRead();
                }
            }
            case PREPARED_COLUMNS, COLUMNS -> {
                if (!isEof) {
                    columns.add(MyColumn.read(payload));
                    return;
                }
                target.onColumns(columns, MyOk.read(payload).status());
                if (part == Part.COLUMNS) {
                    part = Part.ROWS;
                    runs = target.rowPackets();
                } else {
                    end(null);
                }
            }
            case ROWS -> onResult(target, MyOk.read(payload), true);
        }
    }

    private void onParametersRead() {
        part = Part.PREPARED_COLUMNS;
        if (!preparedHasColumns) {
            end(null);
        }
    }

    private void onResult(Handler target, MyOk outcome, boolean hadRows) {
        status = outcome.status();
        part = Part.RESULT;
        target.onResult(outcome, hadRows);
        if (!outcome.has(SERVER_MORE_RESULTS_EXISTS)) {
            end(null);
        }
    }
}
