package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Extension;
import sqlrelay.config.Protocol;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.auth.Authenticator;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.pool.PoolSnapshot;
import sqlrelay.daemons.session.Client;

/** A socket from its first byte until its client has logged in, when a {@link Conversation} takes over. */
final class Greeting implements ClientSocket.Peer {
    private static final Logger LOG = LoggerFactory.getLogger(Greeting.class);

    /** The original's words, which programs match on. */
    private static final String REFUSED = "Authentication Error.";

    /** What a socket leads to. */
    interface Entrance {
        /** Gives the socket to its conversation, or throws. */
        void admit(ClientSocket socket, Client.Identity identity, String signature);

        /** For one of the original's clients that sends no login: admits it and says so, if it may come in without. */
        default boolean admitWithoutLogin(ClientSocket socket) {
            return false;
        }

        /** The user that a client's certificate must name for it to come in without a login, or null if none does. */
        default @Nullable String certifiedUser() {
            return null;
        }
    }

    private final Instance instance;
    private final Profile profile;
    private final ClientSocket socket;
    private final Entrance entrance;
    private final Replies replies;
    private final Future<?> deadline;
    private boolean waiting;
    private boolean done;
    private @Nullable Login challenged;

    Greeting(Instance instance, Profile profile, ClientSocket socket, Entrance entrance) {
        this.instance = instance;
        this.profile = profile;
        this.socket = socket;
        this.entrance = entrance;
        this.replies = new Replies(socket, profile, () -> 0);
        this.deadline = socket.channel()
                .eventLoop()
                .schedule(this::onDeadline, Authenticator.LOGIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Checks a login that is sent within a session, which can't change its user. */
    static CompletableFuture<Void> confirm(
            Instance instance, ClientSocket socket, Message.Login request, Client.Identity known) {
        if (socket.decoder().dialect().isExtended()) {
            throw Errors.malformed("the client is already logged in");
        }
        return checkPassword(instance, socket, request).thenAccept(identity -> requireSameUser(identity, known));
    }

    static void requireSameUser(Client.Identity identity, Client.Identity known) {
        if (!identity.user().equals(known.user())) {
            throw new RelayError(
                    ErrorKind.LOGIN_REFUSED, "this session belongs to another user", "", "Log in as that user.");
        }
    }

    @Override
    public void onReady() {
        try {
            while (!waiting && !done && socket.channel().isWritable() && step()) {
                socket.flush();
            }
        } catch (RuntimeException failure) {
            refuse(RelayError.from(failure));
        }
    }

    @Override
    public void onClosed() {
        finish();
    }

    private boolean step() {
        Command next = socket.peekCommand();
        Dialect dialect = socket.decoder().dialect();
        if (next != null && next != Command.AUTH && dialect.isSupported() && !dialect.isExtended() && skipLogin()) {
            return false;
        }
        Message message = socket.next();
        if (message == null) {
            return false;
        }
        if (message instanceof Message.Malformed malformed) {
            refuse(malformed.reason(), message.answer());
        } else if (message.command() == Command.END_SESSION) {
            finish();
            socket.close();
        } else if (message instanceof Message.Login login) {
            logIn(login, dialect);
            return !done;
        } else {
            answerStranger(message.command());
        }
        return true;
    }

    private boolean skipLogin() {
        if (entrance.admitWithoutLogin(socket)) {
            finish();
            return true;
        }
        String user = entrance.certifiedUser();
        if (user != null) {
            await(begin(instance, socket, user).thenCompose(Login::withCertificate), identity -> admit(identity, ""));
        }
        return user != null;
    }

    private void answerStranger(Command command) {
        RelayError refusal = instance.authenticator().refusalOfAddress(socket.channel());
        if (refusal != null) {
            throw refusal;
        }
        if (command == Command.IDENTIFY) {
            replies.ok(profile.identity());
        } else if (command != Command.PING) {
            throw Errors.of(
                    ErrorCode.NOT_LOGGED_IN,
                    ErrorKind.ACCESS_DENIED,
                    "a command was sent before logging in",
                    "Log in first. To resume a suspended session without, use its socket or set openresumeport.");
        } else if (instance.backend().snapshot().servers().stream()
                .allMatch(server -> server.health() == PoolSnapshot.Health.DOWN)) {
            throw new RelayError(ErrorKind.DATABASE_DOWN, "every database is down");
        } else {
            replies.ok();
        }
    }

    private void logIn(Message.Login request, Dialect dialect) {
        if (!dialect.isSupported()) {
            throw Errors.unsupportedVersion();
        }
        Login login = challenged;
        String secret = new String(request.secret(), ISO_8859_1);
        if (request.command() == Command.AUTH && !dialect.isExtended()) {
            await(checkPassword(instance, socket, request), identity -> admit(identity, ""));
        } else if (request.command() == Command.LOGIN && login == null) {
            await(begin(instance, socket, request.user()), begun -> challenge(begun, secret));
        } else if (request.command() == Command.LOGIN_PROOF && login != null) {
            switch (login.method()) {
                case SCRAM -> await(login.withScramProof(secret), identity -> admit(identity, login.scramSignature()));
                case CERTIFICATE -> await(login.withCertificate(), identity -> admit(identity, ""));
                case MD5, PASSWORD ->
                    await(login.withPassword(new String(request.secret(), UTF_8)), identity -> admit(identity, ""));
            }
        } else {
            throw Errors.malformed(request.command() + " is out of turn");
        }
    }

    private void challenge(Login login, String clientFirst) {
        String challenge = login.method() == Login.Method.SCRAM ? login.scramChallenge(clientFirst, null) : "";
        int method =
                switch (login.method()) {
                    case SCRAM -> Extension.LOGIN_SCRAM;
                    case CERTIFICATE -> Extension.LOGIN_CERTIFICATE;
                    case MD5, PASSWORD -> Extension.LOGIN_PASSWORD;
                };
        Wire.s16(replies.ok().writeShort(method), challenge);
        socket.flush();
        challenged = login;
    }

    private static CompletableFuture<Client.Identity> checkPassword(
            Instance instance, ClientSocket socket, Message.Login request) {
        return begin(instance, socket, request.user())
                .thenCompose(login -> login.method() == Login.Method.CERTIFICATE
                        ? login.withCertificate()
                        : login.withPassword(new String(request.secret(), UTF_8)));
    }

    private static CompletableFuture<Login> begin(Instance instance, ClientSocket socket, String user) {
        return instance.authenticator().begin(socket.channel(), Protocol.SQLRCLIENT, user);
    }

    private void admit(Client.Identity identity, String signature) {
        finish();
        entrance.admit(socket, identity, signature);
    }

    private <T> void await(CompletableFuture<T> future, Consumer<T> next) {
        boolean later = !future.isDone();
        waiting = true;
        future.thenAccept(result -> {
                    if (!done) {
                        next.accept(result);
                    }
                })
                .whenComplete((passed, failure) -> {
                    waiting = false;
                    if (failure != null) {
                        refuse(RelayError.from(failure));
                    } else if (later) {
                        onReady();
                    }
                });
    }

    private void onDeadline() {
        finish();
        socket.close();
    }

    private void refuse(RelayError reason) {
        boolean plain =
                reason.kind() == ErrorKind.LOGIN_REFUSED && !replies.dialect().isExtended();
        refuse(plain ? new RelayError(ErrorKind.LOGIN_REFUSED, REFUSED) : reason, Message.Answer.STATUS);
    }

    private void refuse(RelayError reason, Message.Answer answer) {
        if (reason.kind() == ErrorKind.INTERNAL) {
            LOG.error("{}: login failed", Addresses.describe(socket.channel()), reason);
        }
        finish();
        replies.expect(answer);
        replies.error(reason, true);
        socket.closeAfterReply();
    }

    private void finish() {
        done = true;
        deadline.cancel(false);
    }
}
