package sqlrelay.daemons.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ScramVerifier;
import sqlrelay.config.StoredPassword;
import sqlrelay.core.Scram;

/** One user's stored password, in the forms that logins are checked against. PBKDF2 runs off the event loops. */
final class Account {
    static final Executor HASHERS = Executors.newFixedThreadPool(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 4),
            new DefaultThreadFactory("relay-hasher", true));
    private static final byte[] PROCESS_SECRET = new byte[32];
    private static final int SALT_BYTES = 16;

    static {
        new SecureRandom().nextBytes(PROCESS_SECRET);
    }

    private final String name;
    private final StoredPassword password;
    private final @Nullable ScramVerifier stored;
    private final CompletableFuture<@Nullable ScramSecret> scram;
    private volatile byte[] acceptedTag = {};

    Account(String name, StoredPassword password) {
        this.name = name;
        this.password = password;
        this.stored = password.scram().orElse(null);
        this.scram = password.clear()
                .map(clear -> CompletableFuture.<@Nullable ScramSecret>supplyAsync(
                        () -> new ScramSecret(ScramVerifier.of(clear, salt(name), ScramVerifier.ITERATIONS)), HASHERS))
                .orElseGet(() -> completedFuture(stored == null ? null : new ScramSecret(stored)));
    }

    private Account(String name, Account model) {
        this.name = name;
        this.password = model.password;
        this.stored = model.stored;
        this.scram = model.scram.thenApply(real -> real == null ? null : decoySecret(name, real.verifier.iterations()));
    }

    /** A model for decoys where there is no real account to imitate. Nobody knows its password. */
    static Account unguessable() {
        return new Account(
                "",
                StoredPassword.parse(
                        decoySecret("", ScramVerifier.ITERATIONS).verifier.render()));
    }

    /** A stand-in for an unknown user. It is asked for the same things and takes as long; its claim must object. */
    Account decoy(String unknownName) {
        return new Account(unknownName, this);
    }

    StoredPassword password() {
        return password;
    }

    /** Completes with null if the stored form is of no use to SCRAM. */
    CompletableFuture<@Nullable ScramSecret> scram() {
        return scram;
    }

    /** The strongest method that the stored form allows. */
    Login.Method bestMethod() {
        if (stored != null || password.clear().isPresent()) {
            return Login.Method.SCRAM;
        }
        return md5() == null ? Login.Method.PASSWORD : Login.Method.MD5;
    }

    @Nullable
    String md5() {
        return password.postgresMd5(name).orElse(null);
    }

    /** May complete on any thread. The slow hash is skipped for a client that has left, or a password seen before. */
    CompletableFuture<Boolean> accepts(String clear, BooleanSupplier isStillWanted) {
        if (stored == null) {
            return completedFuture(password.matches(name, clear));
        }
        byte[] tag = keyed("password " + clear);
        if (MessageDigest.isEqual(tag, acceptedTag)) {
            return completedFuture(true);
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    if (!MessageDigest.isEqual(tag, acceptedTag)
                            && isStillWanted.getAsBoolean()
                            && password.matches(name, clear)) {
                        acceptedTag = tag;
                    }
                    return MessageDigest.isEqual(tag, acceptedTag);
                },
                HASHERS);
    }

    private static ScramSecret decoySecret(String name, int iterations) {
        String key = ScramExchange.encode(keyed("key " + name));
        return new ScramSecret(new ScramVerifier(iterations, ScramExchange.encode(salt(name)), key, key));
    }

    /** The same on every attempt, as a stored salt is, whether or not the user exists. */
    private static byte[] salt(String name) {
        return Arrays.copyOf(keyed("salt " + name), SALT_BYTES);
    }

    private static byte[] keyed(String text) {
        return Scram.hmac(PROCESS_SECRET, text.getBytes(UTF_8));
    }
}
