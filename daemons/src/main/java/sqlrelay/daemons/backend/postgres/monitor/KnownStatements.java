package sqlrelay.daemons.backend.postgres.monitor;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.Signature;
import sqlrelay.daemons.pool.Credentials;

/** The signatures of statements that one server has lately prepared. */
public final class KnownStatements {
    private static final long MOST_BYTES = 4 << 20;

    /**
     * All that decides whether a Parse succeeds, and with what signature.
     *
     * @param login the database login, or null for the connect string's
     */
    public record Key(
            String sql,
            List<Integer> declaredTypes,
            Object context,
            @Nullable Credentials login,
            long epoch) {}

    private final Cache<Key, Signature> signatures = Caffeine.newBuilder()
            .maximumWeight(MOST_BYTES)
            .<Key, Signature>weigher((key, signature) ->
                    200 + key.sql().length() + signature.columns().length())
            .executor(Runnable::run)
            .build();

    public void add(Key key, Signature signature) {
        signatures.put(key, signature);
    }

    public @Nullable Signature find(Key key) {
        return signatures.getIfPresent(key);
    }
}
