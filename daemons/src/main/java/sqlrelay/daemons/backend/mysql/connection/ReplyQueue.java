package sqlrelay.daemons.backend.mysql.connection;

import static sqlrelay.daemons.mywire.MyProtocol.ERR;
import static sqlrelay.daemons.mywire.MyProtocol.HEADER;
import static sqlrelay.daemons.mywire.MyProtocol.LONGEST_PACKET;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Reply.Part;
import sqlrelay.daemons.backend.mysql.connection.Reply.Shape;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;

/** Finds where each answer in a server's stream ends, and hands it to whoever sent its command. Rows are not decoded. */
final class ReplyQueue {
    private enum Stage {
        START,
        COLUMNS,
        ROWS
    }

    private record Expected(Shape shape, Reply reply) {}

    private final MyFramer input = new MyFramer();
    private final Deque<Expected> expected = new ArrayDeque<>();
    private final Consumer<RelayError> onFatal;
    private Stage stage = Stage.START;
    private int listsLeft;
    private long rows;
    private boolean rowGoesOn;
    private boolean begun;
    private boolean failed;
    private boolean statusStale;
    private int status = MyProtocol.SERVER_STATUS_AUTOCOMMIT;

    /** The callback gets an error that answers nothing, after which the stream is not read. */
    ReplyQueue(Consumer<RelayError> onFatal) {
        this.onFatal = onFatal;
    }

    void expect(Shape shape, Reply reply) {
        expected.add(new Expected(shape, reply));
    }

    boolean isEmpty() {
        return expected.isEmpty();
    }

    boolean isOwnNext() {
        return !expected.isEmpty() && expected.element().reply() instanceof Answer;
    }

    /** Whether some but not all of an answer has been handed on. */
    boolean isMidAnswer() {
        return begun;
    }

    /** The flags of the last OK or EOF packet. An error has none, so it may have changed them unseen. */
    int status() {
        return status;
    }

    boolean isStatusStale() {
        return statusStale;
    }

    /** Takes over the buffer. It throws if the server breaks the protocol. */
    void read(ByteBuf more) {
        input.add(more);
        while (!failed && input.bytes().isReadable() && step()) {
            // Each step consumes a packet, or a run of rows.
        }
        input.trim();
    }

    /** Nothing more is handed on. */
    void stop() {
        failed = true;
    }

    void release() {
        input.release();
    }

    private boolean step() {
        Expected head = expected.peek();
        ByteBuf bytes = input.bytes();
        if (head != null && input.isInPieces()) {
            int start = bytes.readerIndex();
            input.movePiece(null);
            head.reply().onBytes(Part.ROWS, bytes, start, bytes.readerIndex() - start);
            return true;
        }
        if (head != null && (stage == Stage.ROWS || head.shape() == Shape.ROWS)) {
            int run = rowRunLength(bytes, head.reply().sequenceShift());
            if (run > 0) {
                begun = true;
                input.beginPieces(run);
                return true;
            }
        }
        if (!input.hasMessage()) {
            return false;
        }
        int start = bytes.readerIndex();
        int first = input.first();
        int size = input.size();
        input.skip();
        MyReader payload = new MyReader(bytes, start + HEADER, size - HEADER);
        if (head == null) {
            failed = true;
            onFatal.accept(first == ERR ? MyErrors.read(payload) : MyReader.malformed());
        } else {
            begun = true;
            shift(bytes, start, head.reply().sequenceShift());
            onPacket(head, first, payload, start, size);
        }
        return true;
    }

    /** The length of the unbroken run of rows that starts here; its last packet may not have arrived in full. */
    private int rowRunLength(ByteBuf bytes, int shift) {
        int at = bytes.readerIndex();
        int end = bytes.writerIndex();
        while (end - at >= HEADER) {
            int length = bytes.getUnsignedMediumLE(at);
            if (!rowGoesOn) {
                if (length == 0) {
                    throw MyReader.malformed();
                }
                int first = end - at == HEADER ? ERR : bytes.getUnsignedByte(at + HEADER);
                if (first == ERR || MyOk.isEof(first, length)) {
                    break;
                }
                rows++;
            }
            rowGoesOn = length == LONGEST_PACKET;
            shift(bytes, at, shift);
            at += HEADER + length;
        }
        return at - bytes.readerIndex();
    }

    private static void shift(ByteBuf bytes, int header, int shift) {
        if (shift != 0) {
            bytes.setByte(header + 3, bytes.getByte(header + 3) + shift);
        }
    }

    private void onPacket(Expected head, int first, MyReader payload, int start, int size) {
        Reply reply = head.reply();
        Shape shape = head.shape();
        ByteBuf bytes = input.bytes();
        if (first == ERR) {
            reply.onBytes(Part.STATUS, bytes, start, size);
            statusStale = true;
            reply.onError(MyErrors.read(payload));
            finish();
        } else if (stage == Stage.COLUMNS && !MyOk.isEof(first, size - HEADER)) {
            reply.onBytes(Part.COLUMN, bytes, start, size);
        } else if (stage != Stage.START || shape == Shape.ROWS || isOk(shape, first)) {
            MyOk outcome = MyOk.read(payload);
            status = outcome.status();
            statusStale = false;
            reply.onBytes(Part.STATUS, bytes, start, size);
            onStatus(head, outcome);
        } else if (shape == Shape.LOGIN || (shape == Shape.RESULTS && first == MyProtocol.LOCAL_INFILE)) {
            reply.onBytes(Part.REQUEST, bytes, start, size);
        } else {
            reply.onBytes(Part.HEAD, bytes, start, size);
            listsLeft = shape == Shape.ONE_PACKET ? 0 : 1;
            if (shape == Shape.PREPARED) {
                listsLeft = Integer.signum(payload.skip(5).int2()) + Integer.signum(payload.int2());
            }
            stage = Stage.COLUMNS;
            if (listsLeft == 0) {
                finish();
            }
        }
    }

    private static boolean isOk(Shape shape, int first) {
        return first == MyProtocol.OK && shape != Shape.PREPARED && shape != Shape.ONE_PACKET;
    }

    private void onStatus(Expected head, MyOk outcome) {
        Shape shape = head.shape();
        if (shape == Shape.PREPARED) {
            if (--listsLeft == 0) {
                finish();
            }
        } else if (stage == Stage.COLUMNS
                && !(shape == Shape.CURSOR && outcome.has(MyProtocol.SERVER_STATUS_CURSOR_EXISTS))) {
            stage = Stage.ROWS;
        } else {
            head.reply().onResult(outcome, stage == Stage.START && shape != Shape.ROWS ? -1 : rows);
            stage = Stage.START;
            rows = 0;
            if (shape == Shape.ROWS || !outcome.has(MyProtocol.SERVER_MORE_RESULTS_EXISTS)) {
                finish();
            }
        }
    }

    private void finish() {
        stage = Stage.START;
        rows = 0;
        begun = false;
        expected.remove().reply().onDone();
    }
}
