package sqlrelay.daemons.frontend.postgres;

import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Client;

/** The keys that clients are given in BackendKeyData. They are process-wide, so that they outlast a reload. */
final class CancelKeys {
    /** Above any real process id, so that {@code pg_terminate_backend} of a client's id can't hit someone else. */
    private static final int FIRST_PROCESS_ID = (1 << 22) + 1;

    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Map<Integer, Key> KEYS = new ConcurrentHashMap<>();

    record Key(int processId, int secret, Client client) {}

    private CancelKeys() {}

    static Key issue(Client client) {
        while (true) {
            long bits = RANDOM.nextLong();
            Key key = new Key((int) (bits >>> 33), (int) bits, client);
            if (key.processId() >= FIRST_PROCESS_ID && KEYS.putIfAbsent(key.processId(), key) == null) {
                return key;
            }
        }
    }

    static void withdraw(Key key) {
        KEYS.remove(key.processId(), key);
    }

    static @Nullable Client find(int processId, int secret) {
        Key key = KEYS.get(processId);
        return key != null && key.secret() == secret ? key.client() : null;
    }
}
