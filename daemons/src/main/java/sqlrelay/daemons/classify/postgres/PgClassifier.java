package sqlrelay.daemons.classify.postgres;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Shape;
import sqlrelay.daemons.classify.ShapeCache;

/** Tells what texts do, against one snapshot of the catalog. Safe for any number of threads. */
public final class PgClassifier {
    private static final int[] NONE = {};

    /** Each two-phase commit has a new id, which must not cost a reading and a place in the cache. */
    private static final Found FOR_ANY_BRANCH = new Found(null, NONE);

    private final PgCatalog catalog;
    private final ShapeCache<TextRules, Found> cache = new ShapeCache<>(this::analyse);
    private final Cache<String, ReusePlan> plans =
            Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

    private static final class Found {
        final @Nullable ReusePlan plan;
        /** The ordinals of the literals to bind, each complemented if its minus sign is lifted too. */
        final int[] lifted;

        Found(@Nullable ReusePlan plan, int[] lifted) {
            this.plan = plan;
            this.lifted = lifted;
        }
    }

    public PgClassifier(PgCatalog catalog) {
        this.catalog = catalog;
    }

    public PgCatalog catalog() {
        return catalog;
    }

    /** This one, with all that it remembers, if the catalog is its own. */
    public PgClassifier judgingBy(PgCatalog latest) {
        return latest == catalog ? this : new PgClassifier(latest);
    }

    /** Classifies a text, given as the Latin-1 view of the client's bytes. */
    public Classification classify(String sql, TextRules rules) {
        if (!ShapeCache.admits(sql) || (!rules.isUtf8() && rules.embedsAscii() && !Utf8View.isAscii(sql))) {
            return new Classification(Analysis.of(sql, rules, catalog).facts(), null);
        }
        Shape shape = Shape.of(sql, rules.lexical(), rules.isUtf8() ? 1 : 0);
        ShapeCache.Entry<Found> entry = cache.get(sql, rules, shape);
        if (entry.extra() == FOR_ANY_BRANCH) {
            return new Classification(entry.facts().withBranch(shape.literal(sql, 0)), null);
        }
        int[] lifted = entry.extra().lifted;
        if (lifted.length == 0) {
            return new Classification(entry.facts(), entry.extra().plan);
        }
        int[] starts = new int[lifted.length];
        for (int i = 0; i < starts.length; i++) {
            starts[i] = lifted[i] < 0 ? ~shape.start(~lifted[i]) : shape.start(lifted[i]);
        }
        return new Classification(entry.facts(), entry.extra().plan, sql, starts);
    }

    private static boolean hasOnlyBranchLiteral(String sql, Shape shape, Facts facts) {
        return shape.literalCount() == 1
                && !shape.isIrregular()
                && !facts.has(Effect.OPAQUE)
                && shape.literal(sql, 0).equals(facts.reach().branch());
    }

    private ShapeCache.Entry<Found> analyse(String sql, TextRules rules, Shape shape) {
        Analysis analysis = Analysis.of(sql, rules, catalog);
        if (hasOnlyBranchLiteral(sql, shape, analysis.facts())) {
            return new ShapeCache.Entry<>(analysis.facts(), FOR_ANY_BRANCH, NONE);
        }
        PlanText text = Planner.plan(sql, rules, shape, analysis, catalog);
        int[] significant =
                shape.significantLiterals(analysis.dependsOnLiterals(), text == null ? NONE : text.stayingLiterals());
        if (text == null) {
            return new ShapeCache.Entry<>(analysis.facts(), new Found(null, NONE), significant);
        }
        ReusePlan plan = text.toPlan();
        ReusePlan shared = plans.get(plan.toString(), key -> plan);
        return new ShapeCache.Entry<>(analysis.facts(), new Found(shared, text.liftedLiterals()), significant);
    }
}
