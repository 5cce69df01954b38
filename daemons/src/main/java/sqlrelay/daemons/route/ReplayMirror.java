package sqlrelay.daemons.route;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** For databases whose settings the relay can't read: the statements that made them are run again. */
final class ReplayMirror extends Mirror {
    private static final int MOST_STATEMENTS = 1000;

    /** Each with the version at which it last ran, in that order. */
    private final Map<String, Long> statements = new LinkedHashMap<>();

    @Override
    CompletableFuture<Void> bringUp(Leg leg, boolean alone) {
        if (statements.size() > MOST_STATEMENTS) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "the session has changed its settings in over %d ways, too many to repeat on \"%s\""
                            .formatted(MOST_STATEMENTS, leg.destination().id()),
                    "",
                    "Connect again.");
        }
        long target = version;
        List<String> missed = statements.entrySet().stream()
                .filter(entry -> entry.getValue() > leg.settings.version)
                .map(Map.Entry::getKey)
                .toList();
        return leg.sendInTurn(missed).thenRun(() -> leg.settings.version = target);
    }

    @Override
    void onSessionStatement(Leg leg, String sql) {
        leg.settings.version = ++version;
        if (statements.size() <= MOST_STATEMENTS) {
            statements.remove(sql);
            statements.put(sql, version);
        }
    }
}
