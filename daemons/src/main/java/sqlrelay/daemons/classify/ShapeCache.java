package sqlrelay.daemons.classify;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what was found in texts. Safe for any number of threads.
 *
 * <p>A text is looked up by its {@link Shape}. If the entry says that some literals matter, it is looked up once more
 * with their values added.
 *
 * @param <R> the settings that decide how a text is read
 * @param <X> what the dialect keeps beside the facts
 */
public final class ShapeCache<R, X> {
    private static final int LONGEST_TEXT = 32 * 1024;
    private static final long CACHE_BYTES = 16L << 20;
    private static final int ENTRY_BYTES = 1200;
    private static final int NAME_BYTES = 32;
    /** The key's two bytes a character, and as much again for a plan's text. */
    private static final int BYTES_PER_CHARACTER = 4;

    /**
     * What was found in one text.
     *
     * @param significant the ordinals of the literals whose values another text must share for this to serve it
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Entry<X>(Facts facts, X extra, int[] significant) {}

    /** Reads a text in full. */
    public interface Analyser<R, X> {
        Entry<X> analyse(String sql, R rules, Shape shape);
    }

    private final Analyser<R, X> analyser;
    // Upkeep runs on the caller: waking another thread for it would cost more than the lookup.
    private final Cache<Shape, Entry<X>> entries = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHE_BYTES)
            .<Shape, Entry<X>>weigher(ShapeCache::bytes)
            .build();

    public ShapeCache(Analyser<R, X> analyser) {
        this.analyser = analyser;
    }

    public static boolean admits(String sql) {
        return sql.length() <= LONGEST_TEXT;
    }

    public Entry<X> get(String sql, R rules, Shape shape) {
        Entry<X> entry = lookUp(sql, rules, shape, null);
        if (entry.significant().length == 0) {
            return entry;
        }
        shape.addValues(sql, entry.significant());
        return lookUp(sql, rules, shape, entry.facts());
    }

    private Entry<X> lookUp(String sql, R rules, Shape shape, @Nullable Facts ofShape) {
        Entry<X> entry = entries.getIfPresent(shape);
        if (entry != null) {
            return entry;
        }
        Entry<X> made = analyser.analyse(sql, rules, shape);
        if (ofShape != null && ofShape.equals(made.facts())) {
            made = new Entry<>(ofShape, made.extra(), made.significant());
        }
        Entry<X> raced = entries.asMap().putIfAbsent(shape.snapshot(), made);
        return raced == null ? made : raced;
    }

    private static int bytes(Shape shape, Entry<?> entry) {
        Facts facts = entry.facts();
        int names = facts.relations().size()
                + facts.reach().written().size()
                + facts.sequences().size()
                + facts.settings().size();
        return ENTRY_BYTES
                + BYTES_PER_CHARACTER * shape.length()
                + facts.fingerprint().length()
                + Integer.BYTES * entry.significant().length
                + NAME_BYTES * names;
    }
}
