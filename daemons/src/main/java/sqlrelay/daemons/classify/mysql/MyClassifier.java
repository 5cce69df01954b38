package sqlrelay.daemons.classify.mysql;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Facts.Verb;
import sqlrelay.daemons.classify.Shape;
import sqlrelay.daemons.classify.ShapeCache;
import sqlrelay.daemons.classify.TokenCursor;
import sqlrelay.daemons.session.Recall;

/** Tells what texts do, against one snapshot of the catalog. Safe for any number of threads. */
public final class MyClassifier {
    private final MyCatalog catalog;
    private final ShapeCache<MyTextRules, Set<Recall>> cache = new ShapeCache<>(this::analyse);

    public MyClassifier(MyCatalog catalog) {
        this.catalog = catalog;
    }

    /** This one, with all that it remembers, if the catalog is its own. */
    public MyClassifier judgingBy(MyCatalog latest) {
        return latest == catalog ? this : new MyClassifier(latest);
    }

    /** Classifies a text, given as the Latin-1 view of the client's bytes. */
    public Facts classify(String rawSql, MyTextRules rules) {
        return lookUp(rawSql, rules).facts();
    }

    /** What a text, or code that it runs, asks about the request before it. */
    public Set<Recall> inherited(String rawSql, MyTextRules rules) {
        return lookUp(rawSql, rules).extra();
    }

    /**
     * An expression for the SQL of a text's PREPARE and EXECUTE IMMEDIATE statements, as far as it can be evaluated
     * once more without effects.
     */
    public @Nullable String dynamicSource(String rawSql, MyTextRules rules) {
        return DynamicSource.of(PlainText.of(rawSql, rules, catalog.server()), rules);
    }

    /** The text with blanks in the versioned comments that the server skips. */
    public String withoutSkipped(String sql, LexicalRules rules) {
        return PlainText.withoutSkipped(sql, rules, catalog.server());
    }

    /** Whether tables of this bare name are known, and none has a trigger or a sequence that an insert would set off. */
    public boolean takesInsertsPlainly(String rawName) {
        return catalog.takesInsertsPlainly(Name.of("", rawName));
    }

    private ShapeCache.Entry<Set<Recall>> lookUp(String rawSql, MyTextRules rules) {
        String sql = PlainText.of(rawSql, rules, catalog.server());
        if (!ShapeCache.admits(sql)) {
            return analyse(sql, rules, null);
        }
        int variant = (rules.isUtf8() ? 1 : 0) + (rules.isOracle() ? 2 : 0);
        return cache.get(sql, rules, Shape.of(sql, rules.lexical(), variant));
    }

    private ShapeCache.Entry<Set<Recall>> analyse(String sql, MyTextRules rules, @Nullable Shape shape) {
        Code own = new Code("");
        Facts facts = read(sql, rules, own);
        return new ShapeCache.Entry<>(
                facts,
                facts.has(Effect.READS_DIAGNOSTICS) ? catalog.inheritedBy(own) : Set.of(),
                shape == null ? new int[0] : shape.significantLiterals(own.dependsOnLiterals));
    }

    private Facts read(String sql, MyTextRules rules, Code own) {
        LexicalRules lexical = rules.lexical();
        Verb verb = new BlockReader(own, catalog, rules, false).read(sql);
        if (!rules.isUtf8() && TokenCursor.hasWideName(sql, lexical)) {
            own.opaque("a name beyond ASCII in a character set other than UTF-8");
        }
        Code all = catalog.follow(own);
        all.count = own.count == Facts.Count.ROWS_SENT && verb != Verb.DATA ? Facts.Count.OTHER : own.count;
        if (all.runsUnseenText) {
            own.dependsOnLiterals = true;
            if (all.spellsKill || DynamicSource.spellsKill(sql, rules)) {
                all.add(Effect.KILLS);
            }
        }
        return all.toFacts(sql, lexical, verb);
    }
}
