package sqlrelay.config;

import java.time.Instant;
import java.util.Set;

/** A login to the relay, its password already read from its file or variable and deciphered. */
public record UserConfig(
        String name, StoredPassword password, boolean admin, Instant validUntil, Set<Protocol> protocols) {
    public UserConfig {
        protocols = Set.copyOf(protocols);
    }

    /** Checks the password alone, not {@link #validUntil}. */
    public boolean accepts(String clearPassword) {
        return password.matches(name, clearPassword);
    }
}
