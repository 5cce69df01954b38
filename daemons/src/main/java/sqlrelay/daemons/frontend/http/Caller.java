package sqlrelay.daemons.frontend.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.Channel;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Pooling;
import sqlrelay.config.Protocol;
import sqlrelay.config.Settings;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Session;

/**
 * Who is behind a connection's current request, and that request's session. Each request proves its own login, as a
 * proxy may send many users' down one connection. A session outlives a request only if it is then as good as new.
 */
final class Caller implements Client.Control {
    private static final Logger LOG = LoggerFactory.getLogger(Caller.class);
    private static final CompletableFuture<Void> DONE = completedFuture(null);
    private static final String BASIC = "Basic ";

    /** How long the same credentials are taken on trust. A reload ends that at once. */
    private static final long TRUST_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final byte[] SALT = new byte[8];

    static {
        new SecureRandom().nextBytes(SALT);
    }

    /** {@code tag} is a salted digest of the Authorization header, which is not kept itself. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Trust(byte[] tag, InstanceConfig config, long since) {}

    private final Instance instance;
    private final Channel channel;
    private final Consumer<RelayError> disconnect;
    private final MessageDigest digest = Digest.named("SHA-256");
    private @Nullable Trust trust;
    private @Nullable Client client;
    private @Nullable Session session;
    private CompletableFuture<Void> renewal = DONE;
    private boolean keepsSessions;
    private boolean hasSessionQueries;
    private boolean isBusy;
    private boolean isClosed;

    Caller(Instance instance, Channel channel, Consumer<RelayError> disconnect) {
        this.instance = instance;
        this.channel = channel;
        this.disconnect = disconnect;
    }

    /** Without credentials the user is empty, unless a client certificate names one. */
    @SuppressWarnings("ReferenceEquality") // A reload always makes a new object.
    CompletableFuture<Void> identify(@Nullable String authorization, boolean hasCertificate) {
        String basic = authorization != null && authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())
                ? authorization
                : "";
        digest.update(SALT);
        Trust asked = new Trust(digest.digest(basic.getBytes(ISO_8859_1)), instance.config(), System.nanoTime());
        if (trust != null
                && trust.config == asked.config
                && asked.since - trust.since < TRUST_NANOS
                && MessageDigest.isEqual(trust.tag, asked.tag)) {
            return DONE;
        }
        trust = null;
        endSession();
        return logIn(basic, hasCertificate).thenAccept(identity -> {
            if (!isClosed) {
                become(identity);
                keepsSessions = asked.config.get(Settings.POOLING) != Pooling.SESSION;
                hasSessionQueries = !asked.config.sessionStartQueries().isEmpty()
                        || !asked.config.sessionEndQueries().isEmpty();
                trust = asked;
            }
        });
    }

    Client client() {
        return requireNonNull(client);
    }

    String user() {
        return client().identity().user();
    }

    boolean isClosed() {
        return isClosed;
    }

    /** The session for one attempt at a request. End the attempt with {@link #giveBack} or {@link #abandon}. */
    CompletableFuture<Session> takeSession() {
        isBusy = true;
        if (!renewal.isDone()) {
            // As with a session that is closed at its work, nothing more is heard once the caller has gone.
            return renewal.thenCompose(renewed -> isClosed ? new CompletableFuture<>() : takeSession());
        }
        if (session != null) {
            return completedFuture(session);
        }
        Session opened = instance.openSession(client());
        session = opened;
        return run(opened, instance.config().sessionStartQueries()).thenApply(ready -> opened);
    }

    void giveBack(boolean isStateless) {
        isBusy = false;
        Session used = session;
        if (used == null || !keepsSessions || !client().pinReason().isEmpty() || (hasSessionQueries && !isStateless)) {
            endSession();
        } else if (!hasSessionQueries) {
            renewal = used.renew(isStateless).thenAccept(isAsNew -> {
                if (!isAsNew && used.equals(session)) {
                    endSession();
                }
            });
        }
    }

    /** Stops the session's work and rolls it back. */
    void abandon() {
        isBusy = false;
        Session ended = session;
        session = null;
        if (ended != null) {
            ended.close();
        }
    }

    void close() {
        isClosed = true;
        if (isBusy) {
            abandon();
        }
        endSession();
        leave();
    }

    @Override
    public void cancel() {
        if (session != null) {
            session.cancel();
        }
    }

    @Override
    public void disconnect(RelayError reason) {
        disconnect.accept(reason);
    }

    private CompletableFuture<Client.Identity> logIn(String basic, boolean hasCertificate) {
        RelayError refusal = instance.authenticator().refusalOfAddress(channel);
        if (refusal != null) {
            throw new Refusal(403, refusal.getMessage() + ".");
        }
        if (basic.isEmpty()) {
            CompletableFuture<Client.Identity> nobody = completedFuture(
                    new Client.Identity("", Protocol.HTTP.toString(), Addresses.describe(channel), null));
            return !hasCertificate
                    ? nobody
                    : begin("")
                            .thenCompose(login ->
                                    login.method() == Login.Method.CERTIFICATE ? login.withCertificate() : nobody);
        }
        String pair = decode(basic.substring(BASIC.length()).strip());
        int colon = pair.indexOf(':');
        if (colon <= 0) {
            throw new Refusal(401, "The Authorization header must hold user:password in Base64.");
        }
        return begin(pair.substring(0, colon)).thenCompose(login -> login.withPassword(pair.substring(colon + 1)));
    }

    private CompletableFuture<Login> begin(String user) {
        return instance.authenticator().begin(channel, Protocol.HTTP, user);
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException malformed) {
            return "";
        }
    }

    private void become(Client.Identity identity) {
        if (client == null || !client.identity().equals(identity)) {
            leave();
            Client next = new Client(identity, channel.eventLoop(), this);
            instance.join(next);
            client = next;
        }
    }

    private void leave() {
        if (client != null) {
            instance.leave(client);
            client = null;
        }
    }

    private void endSession() {
        Session ended = session;
        session = null;
        if (ended != null) {
            run(ended, instance.config().sessionEndQueries()).whenComplete((done, failure) -> {
                if (failure != null) {
                    LOG.warn(
                            "a session end query failed: {}",
                            RelayError.from(failure).fullText());
                }
                ended.close();
            });
        }
    }

    private static CompletableFuture<Void> run(Session session, List<String> queries) {
        CompletableFuture<Void> done = DONE;
        for (String sql : queries) {
            done = done.thenCompose(
                    earlier -> FirstRow.of(session, Request.of(sql)).thenAccept(row -> {}));
        }
        return done;
    }
}
