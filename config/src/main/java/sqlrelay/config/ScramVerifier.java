package sqlrelay.config;

import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.Scram;

/** What a server keeps to check SCRAM-SHA-256 logins (RFC 7677). The salt and the keys are in Base64. */
public record ScramVerifier(int iterations, String salt, String storedKey, String serverKey) {
    public static final int ITERATIONS = 4096;

    static final String PREFIX = "SCRAM-SHA-256$";
    private static final String KEY = "([A-Za-z0-9+/]{43}=)";
    private static final Pattern FORM =
            Pattern.compile(Pattern.quote(PREFIX) + "([1-9]\\d{0,6}):([A-Za-z0-9+/]{2,}={0,2})\\$" + KEY + ":" + KEY);

    /** A verifier with a fresh salt. */
    public static ScramVerifier of(String password) {
        byte[] salt = new byte[16];
        new SecureRandom().nextBytes(salt);
        return of(password, salt, ITERATIONS);
    }

    public static ScramVerifier of(String password, byte[] salt, int iterations) {
        byte[] salted = Scram.saltedPassword(password, salt, iterations);
        Base64.Encoder base64 = Base64.getEncoder();
        return new ScramVerifier(
                iterations,
                base64.encodeToString(salt),
                base64.encodeToString(Scram.storedKey(Scram.clientKey(salted))),
                base64.encodeToString(Scram.serverKey(salted)));
    }

    static ScramVerifier parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException("not a SCRAM verifier");
        }
        byte[] salt = Base64.getDecoder().decode(form.group(2));
        return new ScramVerifier(
                Integer.parseInt(form.group(1)),
                Base64.getEncoder().encodeToString(salt),
                form.group(3),
                form.group(4));
    }

    boolean matches(String password) {
        return Digests.sameSecret(
                render(),
                of(password, Base64.getDecoder().decode(salt), iterations).render());
    }

    /** PostgreSQL's {@code rolpassword} form. */
    public String render() {
        return PREFIX + iterations + ":" + salt + "$" + storedKey + ":" + serverKey;
    }

    @Override
    public String toString() {
        return PREFIX + ConnectString.MASK;
    }
}
