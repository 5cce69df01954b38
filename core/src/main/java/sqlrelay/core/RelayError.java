package sqlrelay.core;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The one error type: what happened, the particulars, and the next step. It never holds a secret. */
public final class RelayError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorKind kind;
    private final String message;
    private final String detail;
    private final String hint;
    private final String sqlState;
    private final long number;
    private final int position;

    public RelayError(ErrorKind kind, String message) {
        this(kind, message, "", "");
    }

    public RelayError(ErrorKind kind, String message, String detail, String hint) {
        this(kind, message, detail, hint, kind.sqlState(), 0, 0);
    }

    private RelayError(
            ErrorKind kind, String message, String detail, String hint, String sqlState, long number, int position) {
        super(message);
        this.kind = kind;
        this.message = message;
        this.detail = detail;
        this.hint = hint;
        this.sqlState = sqlState;
        this.number = number;
        this.position = position;
    }

    /** The error behind a failed future, or an internal error that stands for any other failure. */
    public static RelayError from(@Nullable Throwable failure) {
        Throwable cause = failure;
        while (cause instanceof CompletionException || cause instanceof ExecutionException) {
            cause = cause.getCause();
        }
        if (cause instanceof RelayError error) {
            return error;
        }
        RelayError internal = new RelayError(ErrorKind.INTERNAL, "internal error: " + cause);
        internal.initCause(cause);
        return internal;
    }

    /** In PostgreSQL's words, which some drivers look for. */
    public static RelayError cancelled() {
        return new RelayError(ErrorKind.CANCELLED, "canceling statement due to user request");
    }

    /** Blocks until the future is done, and throws the error behind it if it has failed. */
    public static <T> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException failure) {
            throw from(failure);
        }
    }

    /** This error with a database's own SQLSTATE and error number. */
    public RelayError withCodes(String sqlState, long number) {
        return new RelayError(kind, message, detail, hint, sqlState, number, position);
    }

    public RelayError withPosition(int position) {
        return new RelayError(kind, message, detail, hint, sqlState, number, position);
    }

    public ErrorKind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return message;
    }

    /** The particulars, or empty. */
    public String detail() {
        return detail;
    }

    /** The next step, or empty. */
    public String hint() {
        return hint;
    }

    public String sqlState() {
        return sqlState;
    }

    /** The database's own error number, or 0. */
    public long number() {
        return number;
    }

    /** The place in the SQL text, in characters from 1, or 0. */
    public int position() {
        return position;
    }

    /** Message, detail and hint on one line, for logs and for protocols with a single text field. */
    public String fullText() {
        return message + (detail.isEmpty() ? "" : " (" + detail + ")") + (hint.isEmpty() ? "" : ". " + hint);
    }
}
