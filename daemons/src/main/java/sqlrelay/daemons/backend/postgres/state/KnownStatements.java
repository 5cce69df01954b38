package sqlrelay.daemons.backend.postgres.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.monitor.CatalogWatch;

/** The signatures of statements that one server has prepared for one login since its catalog last changed. */
public final class KnownStatements {
    private static final long MOST_BYTES = 4 << 20;

    private record Key(String sql, List<Integer> declaredTypes, ParseContext context, long epoch) {}

    private final CatalogWatch catalog;
    private final Cache<Key, Signature> signatures = Caffeine.newBuilder()
            .maximumWeight(MOST_BYTES)
            .<Key, Signature>weigher((key, signature) ->
                    200 + key.sql().length() + signature.columns().length())
            .executor(Runnable::run)
            .build();

    public KnownStatements(CatalogWatch catalog) {
        this.catalog = catalog;
    }

    /** Call it before the statement has its signature. */
    public void add(ClientStatement statement, ParseContext context, Signature signature) {
        signatures.put(key(statement, context), signature);
    }

    public @Nullable Signature find(ClientStatement statement, ParseContext context) {
        return signatures.getIfPresent(key(statement, context));
    }

    private Key key(ClientStatement statement, ParseContext context) {
        return new Key(
                statement.sql(),
                statement.parameterTypes(),
                context,
                catalog.knowledge().epoch());
    }
}
