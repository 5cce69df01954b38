package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgProtocol;

/** The messages that a server has yet to answer, in order, and where its protocol state stands. */
public final class ReplyQueue {
    private record Expected(byte request, Reply reply) {}

    private final Deque<Expected> expected = new ArrayDeque<>();
    private byte status = PgProtocol.IDLE;
    private boolean unsynced;
    private boolean skipping;
    private boolean runSinceReady;
    private boolean copyingIn;

    /** Notes a message that is being sent. A request that ends in Sync can also be noted as that Sync alone. */
    public void expect(byte request, Reply reply) {
        if (request == PgProtocol.SYNC) {
            unsynced = false;
            skipping = false;
        } else if (isExtended(request)) {
            unsynced = true;
        }
        expected.add(new Expected(request, reply));
    }

    public boolean isEmpty() {
        return expected.isEmpty();
    }

    /** Whether extended messages were sent that no Sync has followed. */
    public boolean isUnsynced() {
        return unsynced;
    }

    /** Whether the server has answered everything, up to a ReadyForQuery. */
    public boolean isAtRest() {
        return expected.isEmpty() && !unsynced;
    }

    /** Whether the server ignores everything until it gets a Sync. */
    public boolean isSkipping() {
        return skipping;
    }

    /** Whether a statement has completed that {@link #status} does not reflect yet. */
    public boolean hasRunSinceReady() {
        return runSinceReady;
    }

    public boolean isCopyingIn() {
        return copyingIn;
    }

    public void onCopyEnded() {
        copyingIn = false;
    }

    /** The status in the last ReadyForQuery. */
    public byte status() {
        return status;
    }

    /** Who takes the answer to the latest message, while it is unanswered. */
    public @Nullable Reply last() {
        Expected last = expected.peekLast();
        return last == null ? null : last.reply();
    }

    @Nullable
    Reply head() {
        Expected head = expected.peek();
        return head == null ? null : head.reply();
    }

    void dispatch(byte type, ByteBuf message) {
        Expected head = expected.peek();
        if (head == null) {
            throw new RelayError(
                    ErrorKind.PROTOCOL_VIOLATION, "the server sent an unasked message '" + (char) type + "'");
        }
        if (type == PgProtocol.COPY_IN || type == PgProtocol.ERROR) {
            copyingIn = type == PgProtocol.COPY_IN;
        }
        runSinceReady = type == PgProtocol.COMMAND_COMPLETE || (runSinceReady && type != PgProtocol.READY);
        if (ends(head.request(), type)) {
            expected.poll();
            if (type == PgProtocol.READY) {
                status = message.getByte(message.readerIndex() + PgProtocol.HEADER);
                unsynced &= !expected.isEmpty();
            } else if (type == PgProtocol.ERROR) {
                skipToSync();
            }
        }
        head.reply().onMessage(type, message);
    }

    private void skipToSync() {
        Deque<Reply> skipped = new ArrayDeque<>();
        while (!expected.isEmpty() && expected.peek().request() != PgProtocol.SYNC) {
            skipped.push(expected.poll().reply());
        }
        skipping = expected.isEmpty();
        skipped.forEach(Reply::onSkipped); // Last first, so that each can undo what it did.
    }

    private static boolean isExtended(byte request) {
        return request != PgProtocol.SYNC && request != PgProtocol.QUERY && request != PgProtocol.FUNCTION_CALL;
    }

    private static boolean ends(byte request, byte type) {
        return switch (type) {
            case PgProtocol.READY, PgProtocol.ERROR -> isExtended(request) == (type == PgProtocol.ERROR);
            case PgProtocol.PARSE_COMPLETE -> request == PgProtocol.PARSE;
            case PgProtocol.BIND_COMPLETE -> request == PgProtocol.BIND;
            case PgProtocol.CLOSE_COMPLETE -> request == PgProtocol.CLOSE;
            case PgProtocol.ROW_DESCRIPTION, PgProtocol.NO_DATA -> request == PgProtocol.DESCRIBE;
            case PgProtocol.COMMAND_COMPLETE, PgProtocol.EMPTY_QUERY, PgProtocol.PORTAL_SUSPENDED ->
                request == PgProtocol.EXECUTE;
            default -> false;
        };
    }
}
