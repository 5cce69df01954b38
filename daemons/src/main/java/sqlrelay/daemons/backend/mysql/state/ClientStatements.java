package sqlrelay.daemons.backend.mysql.state;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyErrors;

/** One client's prepared statements, by the ids that it was given. */
public final class ClientStatements {
    /** The server's own default limit. */
    private static final int MOST = 16_382;

    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 4;

    /** MariaDB's clients may use this for the statement that they prepared last. */
    private static final int LAST = -1;

    private final IntObjectMap<ClientStatement> statements = new IntObjectHashMap<>();
    private int lastId;
    private long bytes;

    /** The id for a statement that is about to be prepared. */
    public int nextId() {
        do {
            lastId = Math.max(1, lastId + 1);
        } while (statements.containsKey(lastId));
        return lastId;
    }

    /** Why there is no room for a statement of this length, or null. */
    public @Nullable RelayError refusal(int length) {
        return statements.size() < MOST && bytes + length <= MOST_BYTES
                ? null
                : MyErrors.of(
                        1461,
                        "42000",
                        "Can't keep more prepared statements for this client (it has %d, of %d bytes). Close some."
                                .formatted(statements.size(), bytes));
    }

    public void add(int id, ClientStatement statement) {
        statements.put(id, statement);
        bytes += statement.key().sql().length();
    }

    public @Nullable ClientStatement find(int id) {
        return statements.get(id == LAST ? lastId : id);
    }

    public void remove(int id) {
        ClientStatement removed = statements.remove(id == LAST ? lastId : id);
        bytes -= removed == null ? 0 : removed.key().sql().length();
    }

    public void clear() {
        statements.clear();
        bytes = 0;
    }
}
