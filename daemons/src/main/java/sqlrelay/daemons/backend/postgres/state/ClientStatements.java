package sqlrelay.daemons.backend.postgres.state;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** One client's prepared statements, by the names that it gave them. The unnamed one's name is empty. */
public final class ClientStatements {
    /** Starts the names of a routing policy's own statements, which the client is not shown. */
    public static final String HIDDEN_PREFIX = "sqlrelay:";

    private static final int SIGNIFICANT_BYTES = 63;
    private static final int OVERHEAD_BYTES = 300;
    private static final long LIMIT_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private final Map<String, ClientStatement> named = new HashMap<>();
    private @Nullable ClientStatement unnamed;
    private long bytes;

    /** The part of a name that the server looks at. */
    public static String significant(String name) {
        return name.length() <= SIGNIFICANT_BYTES ? name : name.substring(0, SIGNIFICANT_BYTES);
    }

    public @Nullable ClientStatement find(String name) {
        ClientStatement statement = name.isEmpty() ? unnamed : named.get(name);
        return statement == null || statement.state() == ClientStatement.State.FAILED ? null : statement;
    }

    public Collection<ClientStatement> named() {
        return named.values().stream()
                .filter(statement -> !statement.name().startsWith(HIDDEN_PREFIX))
                .toList();
    }

    public void add(ClientStatement statement) {
        if (statement.name().isEmpty()) {
            unnamed = statement;
            return;
        }
        remove(statement.name());
        named.put(statement.name(), statement);
        bytes += weight(statement);
    }

    /** Ends a client that is about to prepare more than the relay can hold for it. */
    public void requireRoom() {
        if (bytes > LIMIT_BYTES) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "this session's %d prepared statements take more than %d MB"
                            .formatted(named.size(), LIMIT_BYTES >> 20),
                    "",
                    "Close statements that are no longer needed.");
        }
    }

    public @Nullable ClientStatement remove(String name) {
        ClientStatement removed = name.isEmpty() ? unnamed : named.remove(name);
        if (name.isEmpty()) {
            unnamed = null;
        } else if (removed != null) {
            bytes -= weight(removed);
        }
        return removed;
    }

    /** The server did not take this statement; what it had replaced, if anything, is back. */
    public void withdraw(ClientStatement statement, @Nullable ClientStatement replaced) {
        if (find(statement.name()) == statement) {
            remove(statement.name());
            if (replaced != null) {
                add(replaced);
            }
        }
        statement.setState(ClientStatement.State.FAILED);
    }

    public void removeAllNamed() {
        named.clear();
        bytes = 0;
    }

    private static long weight(ClientStatement statement) {
        return (long) statement.sql().length() + OVERHEAD_BYTES;
    }
}
