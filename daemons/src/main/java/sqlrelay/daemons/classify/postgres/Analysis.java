package sqlrelay.daemons.classify.postgres;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Facts.Verb;
import sqlrelay.daemons.classify.TokenCursor;

/**
 * The outcome of reading a text in full.
 *
 * @param dependsOnLiterals whether another text of the same shape could have other facts
 * @param foldsUserCode see {@link Code#foldsUserCode}
 */
record Analysis(Facts facts, boolean dependsOnLiterals, boolean foldsUserCode) {
    private static final Set<Effect> LASTING = EnumSet.of(Effect.SETS, Effect.SESSION_LOCKS, Effect.HELD_CURSORS);

    static Analysis of(String sql, TextRules rules, PgCatalog catalog) {
        Code own = new Code();
        Context context = new Context(own, Context.Place.TEXT, 0);
        Verb verb = Verb.EMPTY;
        for (StatementSplitter.Statement statement : StatementSplitter.split(sql, rules.lexical())) {
            Verb found = StatementReader.read(new Tokens(sql, rules.lexical(), statement), context);
            verb = verb == Verb.EMPTY ? found : Verb.SEVERAL;
        }
        Code all = catalog.follow(own);
        if (!rules.isUtf8()
                && !Utf8View.isAscii(sql)
                && (rules.embedsAscii() || own.dependsOnLiterals || TokenCursor.hasWideName(sql, rules.lexical()))) {
            all.opaque("characters beyond ASCII in the encoding " + rules.clientEncoding());
        }
        if (all.effects.contains(Effect.PEEKS_SEQUENCES) && !drawsWhatItPeeks(all)) {
            all.opaque("currval or lastval inside a body that doesn't draw the value");
        }
        if (own.attachments.stream().anyMatch(attachment -> isUntraceable(attachment, catalog))) {
            all.opaque("code with session effects on an object that may be temporary");
        }
        return new Analysis(all.toFacts(sql, rules.lexical(), verb), own.dependsOnLiterals, all.foldsUserCode);
    }

    private static boolean drawsWhatItPeeks(Code all) {
        return all.effects.contains(Effect.DRAWS_UNNAMED_SEQUENCES)
                || (!all.sequences.isEmpty() && all.sequences.containsAll(all.peekedSequences));
    }

    /** Temporary objects never reach the catalog's facts, so later statements would run this code unnoticed. */
    private static boolean isUntraceable(Code.Attachment attachment, PgCatalog catalog) {
        Name owner = attachment.owner();
        return (owner == null || catalog.relations(owner).isEmpty())
                && !Collections.disjoint(catalog.follow(attachment.code()).effects, LASTING);
    }
}
