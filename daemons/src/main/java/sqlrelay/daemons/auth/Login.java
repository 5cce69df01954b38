package sqlrelay.daemons.auth;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.Channel;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.Protocol;
import sqlrelay.config.StoredPassword;
import sqlrelay.config.control.Table;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyPasswords;
import sqlrelay.daemons.pgwire.PgMd5;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.session.Client.Identity;

/**
 * One attempt to log in. The front end asks for what {@link #method} names, or takes a password that its protocol
 * sends anyway, and passes the answer to one {@code with} method. That gives the verdict, on the client's event loop
 * and perhaps at once. Every wrong answer gets the same {@code LOGIN_REFUSED}; a malformed one throws.
 */
public final class Login {
    private static final Logger LOG = LoggerFactory.getLogger(Login.class);
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int NONCE_BYTES = 18;
    private static final int MD5_SALT_BYTES = 4;
    private static final int MAX_LOGGED_NAME = 128;

    public enum Method {
        /** Nothing is to be asked: the client's certificate names the user. */
        CERTIFICATE,
        SCRAM,
        /** PostgreSQL's MD5 challenge. */
        MD5,
        /** The password itself. */
        PASSWORD
    }

    private final Channel channel;
    private final Protocol protocol;
    private final Claim claim;
    private final @Nullable ScramSecret secret;
    private final Throttle throttle;
    private final Strangers strangers;
    private final DatabaseLogins database;
    private @Nullable ScramExchange scram;
    private byte @Nullable [] md5Salt;

    Login(
            Channel channel,
            Protocol protocol,
            Claim claim,
            @Nullable ScramSecret secret,
            Throttle throttle,
            Strangers strangers,
            DatabaseLogins database) {
        this.channel = channel;
        this.protocol = protocol;
        this.claim = claim;
        this.secret = secret;
        this.throttle = throttle;
        this.strangers = strangers;
        this.database = database;
    }

    /** The strongest method that can check this user. */
    public Method method() {
        if (claim.isCertified()) {
            return Method.CERTIFICATE;
        }
        if (secret != null) {
            return Method.SCRAM;
        }
        return allowsMd5() ? Method.MD5 : Method.PASSWORD;
    }

    public boolean allowsMd5() {
        return !claim.isDatabaseUser()
                && claim.account() != null
                && claim.account().md5() != null;
    }

    /** Whether one of MySQL's proofs is enough. If not, the password itself is needed. */
    public boolean allowsMysqlProof() {
        return !claim.isDatabaseUser()
                && claim.account() != null
                && claim.account().password().mysqlNative().isPresent();
    }

    /** Checks a proof of {@code caching_sha2_password}, or else of {@code mysql_native_password}. */
    public CompletableFuture<Identity> withMysqlProof(boolean isSha2, byte[] nonce, byte[] proof) {
        if (claim.account() == null || !allowsMysqlProof()) {
            throw outOfTurn();
        }
        StoredPassword stored = claim.account().password();
        byte[] twice = HexFormat.of().parseHex((isSha2 ? stored.cachingSha2() : stored.mysqlNative()).orElseThrow());
        String algorithm = isSha2 ? "SHA-256" : "SHA-1";
        byte[] key = isSha2 ? MyPasswords.hash(algorithm, twice, nonce) : MyPasswords.hash(algorithm, nonce, twice);
        byte[] once = proof.length == 0 ? MyPasswords.hash(algorithm) : MyPasswords.mask(proof, key);
        return decide(() -> completedFuture(MessageDigest.isEqual(MyPasswords.hash(algorithm, once), twice)), null);
    }

    public CompletableFuture<Identity> withCertificate() {
        return decide(() -> completedFuture(claim.isCertified()), null);
    }

    public CompletableFuture<Identity> withPassword(String password) {
        Account account = claim.account();
        // Some databases take an empty user or password to mean the relay's own account.
        boolean isComplete = !password.isEmpty() && !claim.user().isEmpty();
        return decide(
                () -> account == null ? completedFuture(isComplete) : account.accepts(password, channel::isActive),
                new Credentials(claim.user(), password));
    }

    /**
     * Answers SCRAM's client-first-message with the server-first-message.
     *
     * @param channelBinding the {@code tls-server-end-point} data if the client was offered binding, else null
     */
    public String scramChallenge(String clientFirst, byte @Nullable [] channelBinding) {
        if (secret == null) {
            throw outOfTurn();
        }
        scram = new ScramExchange(secret, clientFirst, channelBinding, ScramExchange.encode(random(NONCE_BYTES)));
        return scram.serverFirst();
    }

    public CompletableFuture<Identity> withScramProof(String clientFinal) {
        if (scram == null || secret == null) {
            throw outOfTurn();
        }
        byte[] clientKey = scram.verify(clientFinal);
        Credentials keys = clientKey == null
                ? null
                : new Credentials(
                        claim.user(),
                        new Credentials.ScramKeys(ScramExchange.encode(clientKey), secret.verifier.serverKey()));
        return decide(() -> completedFuture(clientKey != null), keys);
    }

    /** The server-final-message, to be sent once the proof has been accepted. */
    public String scramSignature() {
        if (scram == null) {
            throw outOfTurn();
        }
        return scram.serverFinal();
    }

    public byte[] md5Salt() {
        md5Salt = random(MD5_SALT_BYTES);
        return md5Salt.clone();
    }

    public CompletableFuture<Identity> withMd5(String answer) {
        String stored = claim.account() == null ? null : claim.account().md5();
        if (md5Salt == null || stored == null || !allowsMd5()) {
            throw outOfTurn();
        }
        String expected = PgMd5.response(stored, md5Salt);
        return decide(
                () -> completedFuture(MessageDigest.isEqual(expected.getBytes(US_ASCII), answer.getBytes(US_ASCII))),
                null);
    }

    private CompletableFuture<Identity> decide(
            Supplier<CompletableFuture<Boolean>> check, @Nullable Credentials given) {
        String origin = Addresses.origin(channel);
        Credentials databaseLogin = claim.isDatabaseUser() ? given : null;
        return after(throttle.millisBeforeCheck(origin, claim.user()))
                .thenCompose(waited -> Authenticator.onLoop(channel, check.get()))
                .thenCompose(isRight -> {
                    if (!claim.objection().isEmpty() || !isRight) {
                        return completedFuture(
                                claim.objection().isEmpty() ? "the password is wrong" : claim.objection());
                    }
                    return databaseLogin == null
                            ? completedFuture("")
                            : Authenticator.onLoop(channel, database.objectionTo(databaseLogin, channel.eventLoop()));
                })
                .thenCompose(
                        objection -> objection.isEmpty() ? accept(origin, databaseLogin) : refuse(origin, objection));
    }

    private CompletableFuture<Identity> accept(String origin, @Nullable Credentials databaseLogin) {
        throttle.onSuccess(origin, claim.user());
        strangers.remove(channel);
        return completedFuture(
                new Identity(claim.user(), protocol.toString(), Addresses.describe(channel), databaseLogin));
    }

    private CompletableFuture<Identity> refuse(String origin, String objection) {
        String name =
                Table.printable(claim.user().substring(0, Math.min(claim.user().length(), MAX_LOGGED_NAME)));
        LOG.warn(
                "{}: {} login as \"{}\" refused: {}",
                Addresses.describe(channel),
                protocol,
                name,
                Table.printable(objection));
        RelayError refusal =
                new RelayError(ErrorKind.LOGIN_REFUSED, "password authentication failed for user \"" + name + "\"");
        return after(throttle.onFailure(origin, claim.user()))
                .thenCompose(waited -> CompletableFuture.failedFuture(refusal));
    }

    private CompletableFuture<Void> after(long millis) {
        CompletableFuture<Void> waited = new CompletableFuture<>();
        if (millis == 0) {
            waited.complete(null);
        } else {
            channel.eventLoop().schedule(() -> waited.complete(null), millis, TimeUnit.MILLISECONDS);
        }
        return waited;
    }

    private static byte[] random(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    private static RelayError outOfTurn() {
        return new RelayError(ErrorKind.PROTOCOL_VIOLATION, "the client answered a challenge that it was not given");
    }
}
