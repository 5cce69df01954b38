package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Extension;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;

/** The commands that work on cursors. Each future completes when its reply has been written. */
final class Queries {
    /** The original reads PostgreSQL's results whole, and its programs count on the total. This much is waited for. */
    private static final long COUNTED_BYTES = 64L << 20;

    private static final SessionAccess.Table NO_ROWS = new SessionAccess.Table(List.of(), List.of());

    private final SessionAccess access;
    private final Profile profile;
    private final Replies replies;
    private final Transactions transactions;
    private final Cursors cursors;

    Queries(SessionAccess access, Profile profile, Replies replies, Transactions transactions, Cursors cursors) {
        this.access = access;
        this.profile = profile;
        this.replies = replies;
        this.transactions = transactions;
        this.cursors = cursors;
    }

    CompletableFuture<Void> run(Message.Query query, boolean lastFailed) {
        Cursor cursor = claim(query.cursor());
        if (query.sql() != null) {
            setSql(cursor, query.sql());
        }
        String sql = cursor.sql();
        if (sql == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "this cursor has no SQL to run again", "", "Prepare the query again.");
        }
        if (lastFailed && has(query, Extension.CHAINED) && !access.hasAnswer()) {
            throw Errors.of(
                    ErrorCode.SKIPPED, ErrorKind.CANCELLED, "not run, because the request before it failed", "");
        }
        TransactionText command = TransactionText.of(sql, profile.rules());
        if (command != null) {
            return transactions.perform(command).thenCompose(tag -> {
                cursor.open(access.replay(NO_ROWS, new Completion(tag, -1)), false);
                return deliver(cursor, query.window(), Message.Binds.NONE, false);
            });
        }
        Message.Binds binds = replies.encoding().toUtf8(query.binds());
        Binding binding = cursor.bind(binds, profile, access.rules());
        Request request = binding.request(binds, has(query, Extension.WANT_GENERATED_KEYS));
        return transactions.beforeStatement().thenCompose(ready -> {
            boolean isExtended = replies.dialect().isExtended();
            SpooledResults results = access.execute(
                    request,
                    isExtended,
                    isExtended && wantsAllRows(query) ? () -> foresee(cursor, binding) : Batches.Lookahead.NONE);
            cursor.open(results, has(query, Extension.WANT_DESCRIPTIONS));
            if (binds.hasOutputs()) {
                results.setAside();
            } else if (profile.waitsForTotal() && !replies.dialect().isExtended()) {
                results.readAhead(COUNTED_BYTES);
            }
            return deliver(cursor, query.window(), binds, false);
        });
    }

    /** What {@link #run} will make of the next request, if that only gives the cursor's SQL other values. */
    private @Nullable Request foresee(Cursor cursor, Binding binding) {
        Message.Query next = replies.socket().peekReexecute();
        if (next == null || next.cursor() != cursor.id() || !wantsAllRows(next)) {
            return null;
        }
        Message.Binds binds = replies.encoding().toUtf8(next.binds());
        return binding.fits(binds) && !binds.hasOutputs()
                ? binding.request(binds, has(next, Extension.WANT_GENERATED_KEYS))
                : null;
    }

    /** The reply to such a query lasts until its request has ended. */
    private static boolean wantsAllRows(Message.Query query) {
        return !query.window().lazy() && query.window().limit() == 0;
    }

    CompletableFuture<Void> list(Message.CatalogRequest request) {
        Cursor cursor = claimWithoutSql(request.cursor());
        return access.free().thenCompose(ready -> {
            cursor.open(access.start((session, sink) -> session.list(request.listing(), sink)), true);
            return deliver(cursor, request.window(), Message.Binds.NONE, false);
        });
    }

    CompletableFuture<Void> list(Message.ListRequest request) {
        Cursor cursor = claimWithoutSql(request.cursor());
        return new Lists(access, profile, replies.dialect(), request).answer().thenCompose(table -> {
            cursor.open(
                    access.replay(table, new Completion("SELECT", table.rows().size())), true);
            return deliver(cursor, request.window(), Message.Binds.NONE, false);
        });
    }

    CompletableFuture<Void> fetch(Message.Fetch fetch) {
        Cursor cursor = open(fetch.cursor());
        return access.until(new RowBlock(replies, profile, cursor, fetch.skip(), fetch.limit())::advance);
    }

    CompletableFuture<Void> reopen(Message.Open request) {
        replies.useCursor(request.cursor());
        boolean resumes = request.command() == Command.RESUME_RESULT;
        Cursor cursor = resumes ? cursors.findOpen(request.cursor()) : open(request.cursor());
        if (cursor == null || (resumes && !cursor.isSuspended())) {
            throw Errors.of(
                    ErrorCode.RESULT_NOT_SUSPENDED,
                    ErrorKind.INVALID_INPUT,
                    "result set " + request.cursor() + " is not suspended",
                    "Suspend the result set before the session, and resume it by its id.");
        }
        cursor.setSuspended(false);
        if (request.command() == Command.FETCH_BIND_CURSOR) {
            cursor.setWantsDescriptions(request.wantsDescriptions());
        }
        return deliver(cursor, request.window(), Message.Binds.NONE, resumes);
    }

    CompletableFuture<Void> nextResult(int id) {
        Cursor cursor = open(id);
        requireNonNull(cursor.result()).discard();
        SpooledResults results = cursor.results();
        return access.until(() -> cursor.hasNextResult() || results.hasEnded()).thenRun(() -> {
            boolean more = cursor.hasNextResult();
            if (!more && results.failure() != null) {
                throw cursor.locate(results.failure());
            }
            replies.ok().writeBoolean(more);
            if (more) {
                cursor.toNextResult();
                if (replies.dialect().hasVersion(3)) {
                    replies.socket().decoder().expectWindow(id);
                }
            }
        });
    }

    void suspend(int id) {
        Cursor cursor = cursors.findOpen(id);
        if (cursor != null) {
            cursor.setSuspended(true);
        }
    }

    CompletableFuture<Void> describe(Message.Describe request) {
        return access.call(session -> session.describe(translate(request.sql()), request.types()))
                .thenAccept(description -> {
                    ByteBuf out =
                            replies.ok().writeShort(description.parameters().size());
                    description.parameters().forEach(type -> out.writeShort(Extension.code(type)));
                    out.writeInt(description.columns().size());
                    ColumnDescriptions.write(out, description.columns(), profile, replies.dialect());
                });
    }

    private CompletableFuture<Void> deliver(
            Cursor cursor, Message.Window window, Message.Binds binds, boolean resumed) {
        return access.until(() -> sendHeader(cursor, binds, resumed))
                .thenCompose(sent -> window.lazy()
                        ? SessionAccess.DONE
                        : access.until(new RowBlock(replies, profile, cursor, 0, window.limit())::advance));
    }

    /**
     * The original's clients take a failure among the rows for success. So for them, the header waits for the request's
     * end, or for as many rows as may be read ahead.
     */
    private boolean sendHeader(Cursor cursor, Message.Binds binds, boolean resumed) {
        SpooledResults results = cursor.results();
        SpooledResult result = cursor.result();
        boolean streams = replies.dialect().isExtended() && !binds.hasOutputs();
        RelayError failure = results.failure();
        if (failure != null && !resumed && (!streams || result == null || result.completion() == null)) {
            cursors.close(cursor);
            throw cursor.locate(failure);
        }
        if (!results.hasEnded() && (result == null || !(streams || results.isFull()))) {
            return false;
        }
        if (result == null) {
            cursor.open(access.replay(NO_ROWS, new Completion("", -1)), cursor.wantsDescriptions());
        }
        ByteBuf outputs = null;
        if (binds.hasOutputs()) {
            outputs = OutputValues.encode(binds, cursor, cursors, profile, replies.dialect());
            if (outputs == null) {
                return false;
            }
        }
        ResultHeader.write(replies, profile, cursor, resumed, outputs);
        results.readAhead(SpooledResults.READ_AHEAD_BYTES);
        return true;
    }

    private void setSql(Cursor cursor, byte[] sql) {
        try {
            cursor.setSql(translate(SqlText.decode(replies.encoding().toUtf8(sql), access.rules())));
        } catch (RelayError unreadable) {
            cursor.setSql(null); // Running it again must not run the SQL before it.
            throw unreadable;
        }
    }

    private String translate(String sql) {
        return profile.translator().translate(sql, access.rules());
    }

    private Cursor claim(int id) {
        Cursor cursor = cursors.claim(id);
        replies.useCursor(cursor.id());
        return cursor;
    }

    private Cursor claimWithoutSql(int id) {
        Cursor cursor = claim(id);
        cursor.setSql(null);
        return cursor;
    }

    private Cursor open(int id) {
        Cursor cursor = cursors.findOpen(id);
        if (cursor == null || cursor.result() == null) {
            throw Errors.noCursor("cursor " + id + " holds no result", "Run a query on it first.");
        }
        return cursor;
    }

    private static boolean has(Message.Query query, int option) {
        return (query.options() & option) != 0;
    }
}
