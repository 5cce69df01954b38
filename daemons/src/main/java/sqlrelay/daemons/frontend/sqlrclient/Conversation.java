package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.client.protocol.Command;
import sqlrelay.config.EndOfSession;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.TransactionStatus;

/**
 * A logged-in client's session: it takes one request at a time, and may outlive a socket by being suspended.
 *
 * <pre>
 * READY &lt;--> BUSY --SUSPEND_SESSION--> SUSPENDED --a client at the resume address--> READY
 * any of those --the end, clean or not--> ENDING --commit or rollback, end queries--> CLOSED
 * </pre>
 */
final class Conversation implements ClientSocket.Peer, Client.Control {
    private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);

    /** How long the end queries of a client that is gone may take. */
    private static final int FAREWELL_SECONDS = 30;

    private enum State {
        READY,
        BUSY,
        SUSPENDED,
        ENDING,
        CLOSED
    }

    private final SqlrclientFrontEnd frontEnd;
    private final Profile profile;
    private final Client client;
    private final Replies replies;
    private final SessionAccess access;
    private final Transactions transactions;
    private final Cursors cursors;
    private final Loads loads;
    private final Commands commands;
    private State state = State.READY;
    private CompletableFuture<Void> current = SessionAccess.DONE;
    private boolean mayReadAhead;
    private boolean started;
    private boolean lastFailed;
    private @Nullable Suspension suspension;

    Conversation(SqlrclientFrontEnd frontEnd, Profile profile, ClientSocket socket, Client.Identity identity) {
        this.frontEnd = frontEnd;
        this.profile = profile;
        client = new Client(identity, socket.channel().eventLoop(), this);
        replies = new Replies(socket, profile, this::transactionState);
        access = new SessionAccess(
                frontEnd.instance().openSession(client), client.loop(), profile.rules(), replies::notice);
        transactions = new Transactions(access, profile, replies.dialect());
        cursors = new Cursors(access, profile);
        loads = new Loads(access, replies, transactions);
        commands = new Commands(access, profile, replies, transactions, cursors, loads);
        frontEnd.instance().join(client);
    }

    Client client() {
        return client;
    }

    /** Takes over a socket whose client has logged in. The extension's is owed the login's signature. */
    void attach(ClientSocket socket, String signature) {
        endSuspension();
        replies.attach(socket);
        socket.decoder().admit(profile.limits());
        socket.decoder().setEncoding(replies.encoding());
        socket.handTo(this);
        state = State.READY;
        touch();
        if (replies.dialect().isExtended()) {
            replies.ok(signature);
            Wire.s16(socket.out(), profile.identity());
            Wire.s16(socket.out(), profile.database().bindFormat());
        }
        serve(false);
    }

    @Override
    public void onReady() {
        if (state == State.READY) {
            serve(false);
        } else if (state == State.BUSY) {
            lookForCancel();
            access.onProgress();
        }
    }

    @Override
    public void onClosed() {
        if (state == State.READY || state == State.BUSY) {
            abandon();
        }
    }

    @Override
    public void cancel() {
        if (state == State.BUSY || loads.isRunning()) {
            access.cancel();
        }
    }

    @Override
    public void disconnect(RelayError reason) {
        boolean silent = reason.kind() == ErrorKind.IDLE_TIMEOUT;
        if (state == State.CLOSED || (silent && state != State.READY)) {
            return;
        }
        if (state == State.READY && replies.dialect().isExtended()) {
            replies.expect(Message.Answer.STATUS);
        }
        replies.error(reason, true);
        replies.socket().closeAfterReply();
        if (reason.kind() == ErrorKind.SHUTTING_DOWN || state == State.ENDING) {
            close();
        } else {
            abandon();
        }
    }

    /** Ends a session whose client did not end it, which always rolls back. */
    void abandon() {
        if (!started || profile.endQueries().isEmpty()) {
            close();
            return;
        }
        state = State.ENDING;
        endSuspension();
        Future<?> deadline = client.loop().schedule(this::close, FAREWELL_SECONDS, TimeUnit.SECONDS);
        access.interrupt();
        current.handle((done, failure) -> true)
                .thenCompose(idle -> finish(false))
                .whenComplete((done, failure) -> {
                    deadline.cancel(false);
                    close();
                });
    }

    private void serve(boolean hasReplied) {
        ClientSocket socket = replies.socket();
        boolean owesFlush = hasReplied;
        while (state == State.READY && socket.channel().isWritable()) {
            Message message = socket.next();
            if (message == null) {
                break;
            }
            if (owesFlush && !access.hasAnswer()) {
                socket.flush();
            }
            owesFlush = begin(message);
        }
        if (state == State.READY) {
            socket.flush();
        } else if (state == State.BUSY) {
            lookForCancel();
        }
    }

    /** Starts a request, and tells whether it is already answered. */
    private boolean begin(Message message) {
        state = State.BUSY;
        mayReadAhead = replies.dialect().isExtended()
                && !(message instanceof Message.Simple && message.command() == Command.NEXT_RESULT);
        access.forgetCancel();
        replies.expect(message.answer());
        if (access.isStreaming()) {
            client.setActivity(Client.Activity.ACTIVE, System.nanoTime());
        }
        CompletableFuture<Void> reply;
        try {
            reply = answer(message);
        } catch (RuntimeException failure) {
            reply = failedFuture(failure);
        }
        current = reply;
        if (reply.isDone()) {
            reply.whenComplete((done, failure) -> onAnswered(message, failure));
            return true;
        }
        reply.whenComplete((done, failure) -> {
            onAnswered(message, failure);
            serve(true);
        });
        return false;
    }

    private CompletableFuture<Void> answer(Message message) {
        Command command = message.command();
        if (message instanceof Message.Malformed malformed) {
            disconnect(malformed.reason());
            return SessionAccess.DONE;
        }
        if (command == Command.END_SESSION || command == Command.FINISH_SESSION) {
            return end(command == Command.FINISH_SESSION);
        }
        if (command == Command.CANCEL) {
            if (loads.isRunning()) {
                access.cancel();
            }
            return SessionAccess.DONE;
        }
        if (loads.isRunning() && command != Command.LOAD_ROWS && command != Command.LOAD_END) {
            throw Errors.malformed(command + " was sent during a load");
        }
        if (!started && message.answer() != Message.Answer.NONE) {
            started = true;
            if (!profile.startQueries().isEmpty()) {
                return runStartQueries().thenCompose(ready -> answer(message));
            }
        }
        if (command == Command.SUSPEND_SESSION) {
            return suspend();
        }
        if (message instanceof Message.Login login) {
            return Greeting.confirm(frontEnd.instance(), replies.socket(), login, client.identity());
        }
        if (message instanceof Message.Query query && !query.clientInfo().isEmpty()) {
            client.setLabel(query.clientInfo());
        }
        return commands.answer(message, lastFailed);
    }

    private void onAnswered(Message message, @Nullable Throwable cause) {
        if (state != State.BUSY) {
            return;
        }
        if (message.answer() != Message.Answer.NONE && message.command() != Command.CANCEL) {
            lastFailed = cause != null;
        }
        if (cause != null) {
            RelayError failure = RelayError.from(cause);
            if (failure.kind() == ErrorKind.INTERNAL) {
                LOG.error("client {}: {} failed", client.id(), message.command(), failure);
            }
            if (Errors.isFatal(failure, replies.dialect())) {
                replies.error(failure, true);
                replies.socket().closeAfterReply();
                abandon();
                return;
            }
            replies.error(failure, false);
            access.onErrorSent();
        }
        replies.expect(Message.Answer.NONE);
        state = State.READY;
        touch();
    }

    /** The back end can't see a client that reads from the spool, nor tell a half-read result from a running query. */
    private void touch() {
        if (profile.timesIdleClients()) {
            boolean holds = access.isStreaming() || access.status() != TransactionStatus.IDLE;
            client.setActivity(holds ? Client.Activity.IDLE_IN_TRANSACTION : Client.Activity.IDLE, System.nanoTime());
        }
    }

    private void lookForCancel() {
        if (mayReadAhead && replies.socket().takeCancel()) {
            access.cancel();
        }
    }

    /** A start query may be what sets a role or a tenant, so the session can't go on without it. */
    private CompletableFuture<Void> runStartQueries() {
        return runAll(profile.startQueries()).whenComplete((done, cause) -> {
            if (cause != null && state == State.BUSY) {
                LOG.warn(
                        "client {}: a session start query failed: {}",
                        client.id(),
                        RelayError.from(cause).fullText());
                disconnect(RelayError.from(cause));
            }
        });
    }

    private CompletableFuture<Void> suspend() {
        cursors.freeUnlessSuspended();
        Suspension opening = new Suspension(frontEnd, profile, this);
        suspension = opening;
        return opening.open(replies.socket()).whenComplete((done, failure) -> {
            if (failure != null || state != State.BUSY) {
                endSuspension();
                return;
            }
            Wire.s16(replies.ok(), opening.socketPath()).writeShort(opening.port());
            replies.expect(Message.Answer.NONE);
            replies.socket().closeAfterReply();
            state = State.SUSPENDED;
        });
    }

    private CompletableFuture<Void> end(boolean withReply) {
        state = State.ENDING;
        return finish(profile.config().get(Settings.END_OF_SESSION) == EndOfSession.COMMIT)
                .whenComplete((done, cause) -> {
                    if (cause != null) {
                        RelayError failure = RelayError.from(cause);
                        LOG.warn("client {}: its session did not end cleanly: {}", client.id(), failure.fullText());
                        replies.error(failure, true);
                    } else if (withReply) {
                        replies.ok();
                    }
                    replies.socket().close();
                    close();
                });
    }

    private CompletableFuture<Void> finish(boolean commit) {
        access.forgetCancel();
        cursors.closeAll();
        return loads.abort()
                .thenCompose(aborted -> transactions.end(commit))
                .thenCompose(ended -> runAll(started ? profile.endQueries() : List.of()));
    }

    private CompletableFuture<Void> runAll(List<String> queries) {
        CompletableFuture<Void> all = SessionAccess.DONE;
        for (String sql : queries) {
            all = all.thenCompose(previous -> access.run(sql));
        }
        return all;
    }

    private void endSuspension() {
        if (suspension != null) {
            suspension.close();
            suspension = null;
        }
    }

    private void close() {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            endSuspension();
            access.close();
            cursors.closeAll();
            frontEnd.instance().leave(client);
        }
    }

    private int transactionState() {
        return transactions.state();
    }
}
