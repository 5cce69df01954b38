package sqlrelay.daemons.sharing;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;

/** A server holds such a client to reading by a setting, which code on the server could change or get around. */
public final class ReadOnlyClients {
    private ReadOnlyClients() {}

    /** A plain SET is the firewall's to judge. */
    public static boolean mayEscapeBy(Facts facts) {
        if (facts.has(Effect.OPAQUE)
                || facts.has(Effect.HELD_TABLES)
                || facts.reach().evadesReadOnly()) {
            return true;
        }
        return !facts.effects().isEmpty()
                && !(facts.verb() == Facts.Verb.OTHER && facts.relations().isEmpty() && isSetWithoutCalls(facts))
                && facts.settings().stream().anyMatch(name -> name.endsWith("_read_only") && !name.startsWith("@"));
    }

    public static RelayError refusal(Facts facts) {
        return new RelayError(
                ErrorKind.FORBIDDEN,
                "a read-only user may not run code that could write",
                facts.has(Effect.OPAQUE)
                        ? facts.opaqueReason()
                        : "It may change the read-only setting, or do what that setting doesn't stop.",
                "If that code is harmless, list it in harmlessfunctions.");
    }

    private static boolean isSetWithoutCalls(Facts facts) {
        return facts.fingerprint().regionMatches(true, 0, "set ", 0, 4)
                && facts.fingerprint().indexOf('(') < 0
                && !facts.fingerprint().endsWith("...");
    }
}
