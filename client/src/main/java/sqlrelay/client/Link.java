package sqlrelay.client;

import java.io.IOException;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.protocol.Status;
import sqlrelay.client.wire.StreamOwner;
import sqlrelay.client.wire.Transport;
import sqlrelay.client.wire.UnixTransport;
import sqlrelay.client.wire.WireInput;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * One session on the wire: it starts requests and reads how replies begin. It belongs to one thread, except for
 * {@link #cancel} and {@link #end}.
 */
final class Link implements StreamOwner {
    final Dialect dialect;
    final boolean extended;
    final WireInput in;
    final WireOutput out = new WireOutput();
    final CursorSlots slots = new CursorSlots(this);
    final RelayConnection connection;

    /** The extension's state byte. Without the extension, what this client's own calls imply. */
    int state = Extension.AUTOCOMMIT;

    @Nullable
    String databaseKind;

    @Nullable
    String bindFormat;

    /** The rows that still lie on the wire or in its buffer, and must make way for the next request. */
    @Nullable
    RowStream reader;

    boolean loading;
    volatile boolean cancelled;

    private final Transport transport;
    private final OutputStream stream;
    private final Dialer dialer;
    private final Object writeLock = new Object();
    private @Nullable Login unfinishedLogin;
    private boolean answered;
    private boolean awaitsBegin;
    private volatile boolean established;
    private boolean cancellable;
    private int readTimeoutMillis;

    /** How much of the buffer holds whole messages. More is left only by a request that could not be encoded. */
    private int wholeBytes;

    private volatile @Nullable String ending;

    Link(RelayConnection connection, Dialer dialer, Transport transport) {
        this.connection = connection;
        this.dialect = connection.settings().dialect;
        this.extended = dialect == Dialect.EXTENDED;
        this.dialer = dialer;
        this.transport = transport;
        try {
            in = new WireInput(transport.input(), this);
            stream = transport.output();
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    /** The base protocol resumes a suspended session without a login. */
    void greet(boolean resuming) {
        ConnectionSettings settings = connection.settings();
        try {
            out.u16(dialect.marker).u16(dialect.version);
            if (extended) {
                unfinishedLogin = new Login(this, settings, transport instanceof UnixTransport);
            } else if (!resuming) {
                out.u16(Command.AUTH.code()).s32(settings.user).s32(settings.password);
            }
        } catch (RelayError failure) {
            throw end(failure);
        }
        wholeBytes = out.size();
        established = resuming;
    }

    /** Starts a request, whose fields the caller adds. */
    WireOutput request(Command command) {
        return request(command, false);
    }

    /** With the extension, a BEGIN may go in front of a query. The query must be chained to it. */
    WireOutput request(Command command, boolean afterBegin) {
        dialect.require(command);
        checkOpen();
        if (loading && command != Command.LOAD_ROWS && command != Command.LOAD_END) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "a bulk load is under way", "", "Finish or close the load first.");
        }
        if (reader != null) {
            reader.makeWay();
        }
        in.trim();
        cancelled = false;
        if (connection.debug().isActive()) {
            connection.debug().print("send " + (afterBegin ? "BEGIN and " : "") + command);
        }
        out.truncate(wholeBytes);
        if (afterBegin) {
            out.u16(Command.BEGIN.code());
        }
        return out.u16(command.code());
    }

    /** Lets the request just written wait for the next to be sent with it. */
    void hold() {
        wholeBytes = out.size();
    }

    void send() {
        try {
            int timeout = connection.settings().responseTimeoutMillis;
            if (timeout != readTimeoutMillis) {
                transport.setReadTimeout(timeout);
                readTimeoutMillis = timeout;
            }
            synchronized (writeLock) {
                out.drainTo(stream);
                cancellable |= unfinishedLogin != null;
            }
            wholeBytes = 0;
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    /** Sends a request that may have a BEGIN in front of it. Their two replies will be read as one. */
    void send(boolean afterBegin) {
        send();
        awaitsBegin = afterBegin;
    }

    /** Sends the request and reads its reply as far as the reply's own fields. */
    WireInput call() {
        send();
        readStatus();
        return in;
    }

    /** Completes the login, without waiting for a request to carry it. */
    void logIn() {
        if (unfinishedLogin != null) {
            send();
            finishLogin();
        }
    }

    void readStatus() {
        RelayError error = readOutcome();
        if (error != null) {
            throw error;
        }
    }

    /** Reads how a reply begins, and gives its error if it is one. */
    @Nullable
    RelayError readOutcome() {
        finishLogin();
        RelayError refusal = awaitsBegin ? readOneOutcome() : null;
        awaitsBegin = false;
        if (refusal != null && !isOpen()) {
            return refusal;
        }
        RelayError error = readOneOutcome();
        return refusal != null && error != null && error.number() == ErrorCode.SKIPPED ? refusal : error;
    }

    private @Nullable RelayError readOneOutcome() {
        int status = in.u16();
        answered = true;
        while (extended && status == Status.NOTICE) {
            readNotice();
            status = in.u16();
        }
        if (status == Status.OK) {
            if (!established && !extended) {
                established = true;
            }
            readState();
            return null;
        }
        if (status != Status.ERROR && status != Status.FATAL) {
            throw in.malformed("status " + status);
        }
        long code = in.i64();
        String message = in.s16();
        readState();
        RelayError error = extended ? Reports.read(in, code, message) : Reports.of(code, message);
        connection.debug().printError(error);
        if (status == Status.FATAL || (!extended && Reports.endsOriginalSession(code))) {
            end(error);
        }
        return error;
    }

    void readState() {
        if (extended) {
            state = in.u8();
        }
    }

    void readNotice() {
        String severity = in.s16();
        connection.onNotice(new Notice(severity, Reports.read(in, 0, in.s32())));
    }

    boolean inTransaction() {
        return (state & (Extension.IN_TRANSACTION | Extension.TRANSACTION_FAILED)) != 0;
    }

    void cancel() {
        dialect.require(Command.CANCEL);
        synchronized (writeLock) {
            if (cancellable && isOpen()) {
                cancelled = true;
                try {
                    new WireOutput().u16(Command.CANCEL.code()).drainTo(stream);
                } catch (IOException failure) {
                    failed(failure);
                }
            }
        }
    }

    boolean isOpen() {
        return ending == null;
    }

    /** Whether it ended at the login, so that nothing can have been lost with it. */
    boolean wasRefused() {
        return !established && !isOpen();
    }

    void checkOpen() {
        String reason = ending;
        if (reason != null) {
            throw new RelayError(
                    ErrorKind.CONNECTION_LOST,
                    "the session is over",
                    reason,
                    "Any open transaction is gone; start a new session.");
        }
    }

    RelayError end(RelayError failure) {
        end(failure.getMessage());
        return failure;
    }

    /** Closes the socket. The first reason given is the one that later calls hear of. */
    void end(String reason) {
        if (ending == null) {
            ending = reason;
        }
        try {
            transport.close();
        } catch (IOException failure) {
            connection.debug().print("could not close the socket: " + failure);
        }
    }

    @Override
    public RelayError failed(IOException cause) {
        String detail = Dialer.describe(cause);
        RelayError error;
        if (cause instanceof SocketTimeoutException) {
            error = new RelayError(
                    ErrorKind.CONNECTION_LOST,
                    "the relay at " + dialer + " did not answer within " + readTimeoutMillis + " ms",
                    "the session was given up, and the request may or may not have taken effect",
                    "Raise the response timeout if requests take that long.");
        } else if (cause instanceof ProtocolException) {
            error = new RelayError(
                    ErrorKind.PROTOCOL_VIOLATION,
                    "the reply from " + dialer + " makes no sense",
                    detail,
                    "Check that this is a sqlrclient listener, and the dialect and TLS settings.");
        } else if (!answered) {
            error = new RelayError(
                    ErrorKind.CONNECTION_LOST,
                    "the server at " + dialer + " hung up without answering",
                    detail,
                    "Check the TLS settings. The original SQL Relay needs dialect v3 (from 2.3) or v2,"
                            + " which send the password in clear.");
        } else {
            error = new RelayError(
                    ErrorKind.CONNECTION_LOST,
                    "lost the connection to the relay at " + dialer,
                    detail,
                    "The last request may or may not have taken effect.");
        }
        error.initCause(cause);
        return end(error);
    }

    private void finishLogin() {
        Login login = unfinishedLogin;
        if (login != null) {
            unfinishedLogin = null;
            try {
                login.finish();
                established = true;
            } catch (RelayError failure) {
                throw end(failure);
            }
        }
    }
}
