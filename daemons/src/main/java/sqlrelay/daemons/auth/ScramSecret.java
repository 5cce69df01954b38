package sqlrelay.daemons.auth;

import java.util.Base64;
import sqlrelay.config.ScramVerifier;

/** A verifier, decoded once for all the logins that use it. */
final class ScramSecret {
    final ScramVerifier verifier;
    final byte[] storedKey;
    final byte[] serverKey;

    ScramSecret(ScramVerifier verifier) {
        this.verifier = verifier;
        this.storedKey = Base64.getDecoder().decode(verifier.storedKey());
        this.serverKey = Base64.getDecoder().decode(verifier.serverKey());
    }
}
