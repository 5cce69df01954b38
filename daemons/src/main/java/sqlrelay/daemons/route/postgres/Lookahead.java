package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.sharing.session.Sharing;

/**
 * Finds the messages at the head of a client's input that belong together: {@code [[Parse] Bind [Describe]] Execute}, or
 * {@code Parse [Describe]}. Waiting for what follows them is safe, since a client expects no reply before Sync or Flush.
 */
final class Lookahead {
    private static final byte MISSING = 0;
    private static final int NONE = -1;

    /** Where each message starts, or a negative number. */
    int parse;

    int bind;
    int describe;
    int execute;

    /** Where the message after them starts. */
    int end;

    /** Whether another statement may come before the next Sync. */
    boolean moreMayFollow;

    private final int longest;

    Lookahead(int longest) {
        this.longest = longest;
    }

    /** False if more input is needed. */
    boolean scan(ByteBuf input) {
        parse = NONE;
        bind = NONE;
        describe = NONE;
        execute = NONE;
        int at = input.readerIndex();
        byte type = typeAt(input, at);
        if (type == MISSING) {
            return false;
        }
        end = after(input, at);
        if (type == PgProtocol.PARSE) {
            parse = at;
            return scanAfterParse(input);
        }
        if (type == PgProtocol.BIND) {
            boolean isKnown = scanRun(input, at);
            bind = at;
            return isKnown;
        }
        if (type == PgProtocol.EXECUTE) {
            execute = at;
            return scanToSync(input);
        }
        return true;
    }

    private boolean scanAfterParse(ByteBuf input) {
        int name = parse + PgProtocol.HEADER;
        byte next = typeAt(input, end);
        if (next == PgProtocol.DESCRIBE && refersTo(input, end, PgProtocol.STATEMENT, name)) {
            describe = end;
            end = after(input, end);
        } else if (next == PgProtocol.BIND) {
            PgReader names = new PgReader(input, end);
            names.string();
            return !isSameName(input, names.position(), name) || scanRun(input, end);
        }
        return next != MISSING;
    }

    /** Takes in the Bind at this index if its Execute follows. */
    private boolean scanRun(ByteBuf input, int bindAt) {
        int name = bindAt + PgProtocol.HEADER;
        int at = after(input, bindAt);
        int describeAt = NONE;
        if (typeAt(input, at) == PgProtocol.DESCRIBE && refersTo(input, at, PgProtocol.PORTAL, name)) {
            describeAt = at;
            at = after(input, at);
        }
        byte type = typeAt(input, at);
        if (type != PgProtocol.EXECUTE || !isSameName(input, at + PgProtocol.HEADER, name)) {
            return type != MISSING;
        }
        bind = bindAt;
        describe = describeAt;
        execute = at;
        end = after(input, at);
        return scanToSync(input);
    }

    private boolean scanToSync(ByteBuf input) {
        boolean wasFlushed = false;
        int at = end;
        byte type = typeAt(input, at);
        while (type == PgProtocol.FLUSH || type == PgProtocol.CLOSE) {
            wasFlushed |= type == PgProtocol.FLUSH;
            at = after(input, at);
            type = typeAt(input, at);
        }
        moreMayFollow = type != PgProtocol.SYNC;
        return type != MISSING || wasFlushed;
    }

    /** Of a message that is all here. */
    private byte typeAt(ByteBuf input, int at) {
        if (input.writerIndex() - at < PgProtocol.HEADER) {
            return MISSING;
        }
        int length = input.getInt(at + 1);
        byte type = input.getByte(at);
        if (length < Integer.BYTES || type == MISSING) {
            throw new RelayError(ErrorKind.PROTOCOL_VIOLATION, "invalid message length");
        }
        if (length > longest) {
            throw Sharing.tooLong("message", longest, "Send less at once, use COPY");
        }
        return input.writerIndex() - at > length ? type : MISSING;
    }

    private static int after(ByteBuf input, int at) {
        return at + 1 + input.getInt(at + 1);
    }

    private static boolean refersTo(ByteBuf input, int message, byte kind, int name) {
        return new PgReader(input, message).int8() == kind && isSameName(input, message + PgProtocol.HEADER + 1, name);
    }

    private static boolean isSameName(ByteBuf input, int one, int other) {
        for (int at = 0; Math.max(one, other) + at < input.writerIndex(); at++) {
            byte next = input.getByte(one + at);
            if (next != input.getByte(other + at) || next == 0) {
                return next == input.getByte(other + at);
            }
        }
        return false;
    }
}
