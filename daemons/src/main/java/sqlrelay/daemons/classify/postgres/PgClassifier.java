package sqlrelay.daemons.classify.postgres;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Facts;

/**
 * Tells what texts do, against one snapshot of the catalog. Safe for any number of threads.
 *
 * <p>A text is looked up by its {@link Shape}. If the entry says that some literals matter, it is looked up once more
 * with their values added.
 */
public final class PgClassifier {
    private static final int LONGEST_CACHED_TEXT = 32 * 1024;
    private static final long CACHE_BYTES = 16L << 20;
    private static final int ENTRY_BYTES = 1200;
    private static final int NAME_BYTES = 32;
    private static final int[] NONE = {};
    private static final ThreadLocal<Shape> SHAPES = ThreadLocal.withInitial(Shape::new);

    private final PgCatalog catalog;
    // Upkeep runs on the caller: waking another thread for it would cost more than the lookup.
    private final Cache<Shape, Entry> entries = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHE_BYTES)
            .weigher(PgClassifier::bytes)
            .build();
    private final Cache<String, ReusePlan> plans =
            Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

    private static final class Entry {
        final Classification classification;
        /** The ordinals of the literals to bind, each complemented if its minus sign is lifted too. */
        final int[] lifted;
        /** The ordinals of the literals whose values another text must share for this entry to serve it. */
        final int[] significant;

        Entry(Classification classification, int[] lifted, int[] significant) {
            this.classification = classification;
            this.lifted = lifted;
            this.significant = significant;
        }
    }

    public PgClassifier(PgCatalog catalog) {
        this.catalog = catalog;
    }

    /** Classifies a text, given as the Latin-1 view of the client's bytes. */
    public Classification classify(String sql, TextRules rules) {
        if (sql.length() > LONGEST_CACHED_TEXT || (!rules.isUtf8() && rules.embedsAscii() && !Analysis.isAscii(sql))) {
            return new Classification(Analysis.of(sql, rules, catalog).facts(), null);
        }
        Shape shape = SHAPES.get();
        shape.read(sql, rules);
        Entry entry = lookUp(sql, rules, shape, null);
        if (entry.significant.length > 0) {
            shape.addValues(sql, entry.significant);
            entry = lookUp(sql, rules, shape, entry.classification.facts());
        }
        if (entry.lifted.length == 0) {
            return entry.classification;
        }
        int[] starts = new int[entry.lifted.length];
        for (int i = 0; i < starts.length; i++) {
            int ordinal = entry.lifted[i];
            starts[i] = ordinal < 0 ? ~shape.start(~ordinal) : shape.start(ordinal);
        }
        return new Classification(entry.classification.facts(), entry.classification.plan(), sql, starts);
    }

    private Entry lookUp(String sql, TextRules rules, Shape shape, @Nullable Facts ofShape) {
        Entry entry = entries.getIfPresent(shape);
        if (entry != null) {
            return entry;
        }
        Entry made = analyse(sql, rules, shape, ofShape);
        Entry raced = entries.asMap().putIfAbsent(shape.snapshot(), made);
        return raced == null ? made : raced;
    }

    private Entry analyse(String sql, TextRules rules, Shape shape, @Nullable Facts ofShape) {
        Analysis analysis = Analysis.of(sql, rules, catalog);
        Facts facts = ofShape != null && ofShape.equals(analysis.facts()) ? ofShape : analysis.facts();
        PlanText text = Planner.plan(sql, rules, shape, analysis, catalog);
        int[] significant = analysis.dependsOnLiterals() || shape.isIrregular()
                ? IntStream.range(0, shape.literalCount()).toArray()
                : text == null ? NONE : text.stayingLiterals();
        if (text == null) {
            return new Entry(new Classification(facts, null), NONE, significant);
        }
        ReusePlan plan = text.toPlan();
        ReusePlan shared = plans.get(plan.toString(), key -> plan);
        return new Entry(new Classification(facts, shared), text.liftedLiterals(), significant);
    }

    private static int bytes(Shape shape, Entry entry) {
        Facts facts = entry.classification.facts();
        int names = facts.relations().size()
                + facts.sequences().size()
                + facts.settings().size();
        int copiesOfText = entry.classification.plan() == null ? 2 : 4;
        return ENTRY_BYTES
                + copiesOfText * shape.length()
                + facts.fingerprint().length()
                + Integer.BYTES * entry.significant.length
                + NAME_BYTES * names;
    }
}
