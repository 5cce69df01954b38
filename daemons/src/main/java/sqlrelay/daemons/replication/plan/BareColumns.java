package sqlrelay.daemons.replication.plan;

import java.util.Set;
import java.util.stream.IntStream;

/** MariaDB lets a column stand beside an aggregate, and takes it from whichever row it meets first. */
final class BareColumns {
    /** The other aggregates are doubted anyway. */
    private static final Set<String> COUNTS = Words.setOf("count bit_and bit_or bit_xor");

    private static final Set<String> BEFORE_NO_COLUMN = Words.setOf("as ) @");
    private static final Set<String> ENDS_SELECT = Words.setOf("; union except intersect duplicate returning");

    private final Words words;
    private final Catalog catalog;
    private boolean counts;
    private boolean hasColumn;

    private BareColumns(Words words, Catalog catalog) {
        this.words = words;
        this.catalog = catalog;
    }

    /** Any column in a subquery may be the outer query's; and a count of such a column is the outer query's too. */
    static boolean standBesideCount(Words words, int selectAt, Catalog catalog) {
        BareColumns found = new BareColumns(words, catalog);
        int end = words.find(selectAt, ENDS_SELECT);
        found.hasColumn = words.is(selectAt + 1, "*");
        found.read(selectAt + 1, Math.min(end, words.find(selectAt, Set.of("from", "into"))));
        found.read(words.find(selectAt, Set.of("having", "order")), end);
        return found.counts && found.hasColumn;
    }

    private void read(int from, int to) {
        int subqueryEnd = from;
        for (int at = from; at < to; at++) {
            if (COUNTS.contains(words.word(at)) && words.is(at + 1, "(")) {
                int closer = words.closer(at + 1);
                counts |= at >= subqueryEnd || IntStream.range(at + 2, closer).anyMatch(this::isColumn);
                at = closer;
            } else if (words.is(at, "(") && (words.is(at + 1, "select") || words.is(at + 1, "with"))) {
                subqueryEnd = Math.max(subqueryEnd, words.closer(at));
            } else {
                hasColumn |= isColumn(at) || (words.is(at, "*") && words.is(at - 1, "."));
            }
        }
    }

    private boolean isColumn(int at) {
        return words.isName(at)
                && !words.is(at + 1, "(")
                && !BEFORE_NO_COLUMN.contains(words.word(at - 1))
                && catalog.hasColumn(words.name(at));
    }
}
