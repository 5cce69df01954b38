package sqlrelay.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A login password in one of the forms that the file may hold, and the verifiers that can be had from that form. */
public final class StoredPassword {
    private static final String FAMILY = "SQLRELAY-HASH-";
    private static final String VERSION = FAMILY + "1";
    private static final Pattern HASH = Pattern.compile(
            VERSION + ",([^,]+),mysql_native_password=([0-9a-f]{40}),caching_sha2_password=([0-9a-f]{64})");
    private static final Pattern POSTGRES_MD5 = Pattern.compile("md5[0-9a-f]{32}");

    private enum Kind {
        CLEAR,
        SCRAM,
        POSTGRES_MD5,
        MYSQL_NATIVE,
        CACHING_SHA2,
        MD5,
        SHA1,
        SHA256
    }

    private final Map<Kind, String> parts;

    private StoredPassword(Map<Kind, String> parts) {
        this.parts = parts;
    }

    /** The value for a {@code password} attribute: a verifier for each protocol's method, with a fresh salt. */
    public static String hash(String password) {
        return VERSION + "," + ScramVerifier.of(password).render()
                + ",mysql_native_password=" + twice("SHA-1", password)
                + ",caching_sha2_password=" + twice("SHA-256", password);
    }

    /**
     * Reads the result of {@link #hash}, or either of PostgreSQL's {@code rolpassword} forms. Anything else is the
     * password itself.
     *
     * @throws IllegalArgumentException for a damaged hash, which must not pass for a clear password
     */
    public static StoredPassword parse(String stored) {
        Matcher hash = HASH.matcher(stored);
        try {
            if (hash.matches()) {
                return new StoredPassword(Map.of(
                        Kind.SCRAM, ScramVerifier.parse(hash.group(1)).render(),
                        Kind.MYSQL_NATIVE, hash.group(2),
                        Kind.CACHING_SHA2, hash.group(3)));
            }
            if (stored.strip().startsWith(FAMILY) || stored.strip().startsWith(ScramVerifier.PREFIX)) {
                return new StoredPassword(
                        Map.of(Kind.SCRAM, ScramVerifier.parse(stored).render()));
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "the password's hash is damaged or from a later version; set it again with relayctl passwd", e);
        }
        return POSTGRES_MD5.matcher(stored).matches()
                ? new StoredPassword(Map.of(Kind.POSTGRES_MD5, stored.substring("md5".length())))
                : ofClear(stored);
    }

    /** Whether an attribute's value is {@code [file]}, which stands for that file's content. */
    public static boolean namesFile(String written) {
        return written.length() > 2 && written.startsWith("[") && written.endsWith("]");
    }

    public static StoredPassword ofClear(String password) {
        return new StoredPassword(Map.of(Kind.CLEAR, password));
    }

    /** The original's one-way modules: {@code md5}, {@code sha1} or {@code sha256} of the bare password. */
    static StoredPassword ofDigest(String module, String hex) {
        Kind kind = Kind.valueOf(module.toUpperCase(Locale.ROOT));
        int digits = Digests.hex(algorithm(kind), "").length();
        if (!hex.matches("\\p{XDigit}{" + digits + "}")) {
            throw new IllegalArgumentException(
                    "expected the password's " + module + " digest, as " + digits + " hexadecimal digits");
        }
        return new StoredPassword(Map.of(kind, hex.toLowerCase(Locale.ROOT)));
    }

    /** Checks a clear password, in a time that does not depend on how much of it is right. */
    public boolean matches(String user, String password) {
        Kind kind = parts.containsKey(Kind.SCRAM)
                ? Kind.SCRAM
                : parts.keySet().iterator().next();
        String stored = part(kind).orElseThrow();
        return switch (kind) {
            case SCRAM -> ScramVerifier.parse(stored).matches(password);
            case CLEAR -> Digests.sameSecret(stored, password);
            case POSTGRES_MD5 -> Digests.sameSecret(stored, Digests.hex("MD5", password + user));
            case MD5, SHA1, SHA256 -> Digests.sameSecret(stored, Digests.hex(algorithm(kind), password));
            case MYSQL_NATIVE, CACHING_SHA2 -> throw new IllegalStateException("never stored without SCRAM");
        };
    }

    /** The password itself, if that is what is stored. */
    public Optional<String> clear() {
        return part(Kind.CLEAR);
    }

    /** The stored SCRAM verifier. For a clear password, make one with {@link ScramVerifier#of}. */
    public Optional<ScramVerifier> scram() {
        return part(Kind.SCRAM).map(ScramVerifier::parse);
    }

    /** md5(password + user) in hexadecimal, for PostgreSQL's MD5 challenge. */
    public Optional<String> postgresMd5(String user) {
        return part(Kind.POSTGRES_MD5).or(() -> clear().map(password -> Digests.hex("MD5", password + user)));
    }

    /** SHA1(SHA1(password)) in hexadecimal, for {@code mysql_native_password}. */
    public Optional<String> mysqlNative() {
        return part(Kind.MYSQL_NATIVE).or(() -> clear().map(password -> twice("SHA-1", password)));
    }

    /** SHA256(SHA256(password)) in hexadecimal, for {@code caching_sha2_password}. */
    public Optional<String> cachingSha2() {
        return part(Kind.CACHING_SHA2).or(() -> clear().map(password -> twice("SHA-256", password)));
    }

    private Optional<String> part(Kind kind) {
        return Optional.ofNullable(parts.get(kind));
    }

    private static String algorithm(Kind digest) {
        return digest.name().replace("SHA", "SHA-");
    }

    private static String twice(String algorithm, String password) {
        return HexFormat.of().formatHex(Digests.digest(algorithm, Digests.digest(algorithm, password.getBytes(UTF_8))));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StoredPassword that && parts.equals(that.parts);
    }

    @Override
    public int hashCode() {
        return parts.hashCode();
    }

    @Override
    public String toString() {
        return ConnectString.MASK;
    }
}
