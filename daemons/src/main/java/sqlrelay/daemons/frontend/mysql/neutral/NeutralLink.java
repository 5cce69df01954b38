package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static sqlrelay.daemons.mywire.MyProtocol.COM_CHANGE_USER;
import static sqlrelay.daemons.mywire.MyProtocol.COM_INIT_DB;
import static sqlrelay.daemons.mywire.MyProtocol.COM_PING;
import static sqlrelay.daemons.mywire.MyProtocol.COM_PROCESS_KILL;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUIT;
import static sqlrelay.daemons.mywire.MyProtocol.COM_RESET_CONNECTION;
import static sqlrelay.daemons.mywire.MyProtocol.COM_SET_OPTION;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_CLOSE;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_EXECUTE;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_FETCH;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_PREPARE;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_RESET;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_SEND_LONG_DATA;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;

/** MySQL's command phase over a neutral session: one command at a time, each answered before the next is read. */
final class NeutralLink implements MyLink {
    private static final Logger LOG = LoggerFactory.getLogger(NeutralLink.class);
    private static final int READ_AHEAD_BYTES = 64 * 1024;

    private final Context context;
    private final Replies replies;
    private final Statements statements;
    private final PreparedStatements prepared;
    private final MyFramer input = new MyFramer();
    private final long longestPayload;
    private boolean busy;
    private boolean pumping;
    private boolean closed;

    NeutralLink(Context context) {
        this.context = context;
        this.replies = context.replies;
        this.statements = new Statements(context);
        this.prepared = new PreparedStatements(context, statements);
        this.longestPayload = context.source.instance().config().get(Settings.MAX_QUERY_SIZE);
        context.client.loop().execute(() -> {
            if (!closed) {
                context.peer.onStarted(context.status());
            }
        });
    }

    @Override
    public void receive(ByteBuf bytes) {
        if (closed) {
            bytes.release();
        } else {
            input.add(bytes);
            pump();
        }
    }

    @Override
    public void onPeerWritable() {
        context.turns.onProgress();
        pump();
    }

    @Override
    public void cancel() {
        if (busy) {
            context.turns.cancel();
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            context.turns.close();
            replies.close();
            input.release();
        }
    }

    private void pump() {
        if (pumping || closed) {
            return;
        }
        pumping = true;
        boolean isWaiting = false;
        try {
            while (!closed && !busy && !isWaiting && replies.takesMore()) {
                isWaiting = !readCommand();
            }
        } finally {
            pumping = false;
        }
        replies.flush();
        if (!closed) {
            input.trim();
            context.peer.setReading(isWaiting || input.bytes().readableBytes() < READ_AHEAD_BYTES);
        }
    }

    /** False means that it is not all here. */
    private boolean readCommand() {
        int size = input.wholeSize();
        if (input.hasHeader() && input.sequence() != 0) {
            replies.startAt(input.sequence() + 1);
            end(Errors.of(1156, "08S01", "Got packets out of order"));
        } else if ((size < 0 ? input.bytes().readableBytes() : size) > longestPayload + MyProtocol.HEADER) {
            replies.startAt(1);
            end(Errors.of(1153, "08S01", "Got a packet bigger than the relay's maxquerysize"));
        } else if (size < 0) {
            return false;
        } else if (input.first() == COM_CHANGE_USER) {
            ByteBuf unread = input.bytes().retain();
            replies.flush();
            close();
            context.peer.onChangeUser(unread);
        } else {
            MyReader payload = new MyReader(input.payload());
            replies.startAt(input.skipPayload());
            busy = true;
            context.turns.clearCancel();
            completedFuture(payload).thenCompose(this::run).whenComplete((done, failure) -> onAnswered(failure));
        }
        return true;
    }

    private CompletableFuture<Void> run(MyReader payload) {
        return switch (payload.int1()) {
            case COM_QUERY -> statements.query(text(payload), new Lookahead(input, longestPayload, statements));
            case COM_STMT_PREPARE -> prepared.prepare(text(payload));
            case COM_STMT_EXECUTE -> prepared.execute(payload);
            case MyProtocol.COM_STMT_BULK_EXECUTE -> prepared.executeBulk(payload);
            case COM_STMT_FETCH -> prepared.fetch(payload);
            case COM_STMT_SEND_LONG_DATA -> now(() -> prepared.addLongData(payload));
            case COM_STMT_RESET -> now(() -> prepared.reset(payload));
            case COM_STMT_CLOSE -> now(() -> prepared.close(payload));
            case COM_PING -> acknowledge(() -> {});
            case COM_INIT_DB -> acknowledge(() -> context.use(text(payload)));
            case COM_PROCESS_KILL ->
                acknowledge(() -> LocalCommands.kill(context, Integer.toUnsignedLong(payload.int4()), false));
            case COM_RESET_CONNECTION ->
                acknowledge(() -> {
                    prepared.closeAll();
                    context.reset();
                });
            case COM_SET_OPTION ->
                now(() -> {
                    statements.allowSeveral(payload.int2() == 0);
                    replies.eof(0);
                });
            case COM_QUIT -> now(() -> end(null));
            default -> throw Errors.own(MyErrors.unknownCommand());
        };
    }

    private void onAnswered(@Nullable Throwable failure) {
        busy = false;
        if (failure != null && !closed) {
            RelayError error = Errors.translate(RelayError.from(failure), context.database);
            context.turns.forgive();
            context.diagnostics.add("ERROR", error);
            if (error.kind() == ErrorKind.INTERNAL) {
                LOG.error("client {} is disconnected after an internal error", context.client.id(), failure);
            }
            if (error.kind() == ErrorKind.CONNECTION_LOST || error.kind() == ErrorKind.INTERNAL) {
                end(error);
            } else {
                replies.error(error);
            }
        }
        pump();
    }

    private void end(@Nullable RelayError reason) {
        if (reason != null) {
            replies.error(reason);
        }
        replies.flush();
        close();
        context.peer.onClosed();
    }

    private String text(MyReader payload) {
        return context.variables.client().decode(payload.bytes(payload.remaining()));
    }

    private CompletableFuture<Void> acknowledge(Runnable work) {
        work.run();
        return now(() -> replies.ok(0));
    }

    private static CompletableFuture<Void> now(Runnable work) {
        work.run();
        return completedFuture(null);
    }
}
