package sqlrelay.daemons.auth;

import org.jspecify.annotations.Nullable;

/**
 * What is known of the user that a client claims to be.
 *
 * @param account what the password is checked against, or null if only the database can tell
 * @param objection why even the right password is to be refused, for the log; or empty
 * @param isDatabaseUser whether the client is to run as a database user of that name
 * @param isCertified whether the client's certificate has proved the claim already
 */
record Claim(String user, @Nullable Account account, String objection, boolean isDatabaseUser, boolean isCertified) {
    static final String UNKNOWN = "there is no such user";
    static final String EXPIRED = "the login has expired or is disabled";
}
