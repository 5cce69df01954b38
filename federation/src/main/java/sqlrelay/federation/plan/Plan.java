package sqlrelay.federation.plan;

import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.Placement;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Meaning;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Callout;

/**
 * How to answer a query: what to fetch, and what the engine makes of it. It holds nothing of Calcite's, and any number
 * of runs may share it.
 *
 * @param fetches numbered by their place; each comes after those whose keys it takes
 * @param engineSql with holes; empty if the one fetch gives the answer
 * @param types of the answer's columns
 */
public record Plan(List<Fetch> fetches, String engineSql, List<Callout> callouts, List<Type> types) {
    /**
     * A query for a site.
     *
     * @param sql with holes
     * @param partitioning null if it runs on the site's first server alone
     * @param pins the keys that its rows can have, or none if that is not known
     */
    public record Fetch(
            Site site,
            String sql,
            List<Type> types,
            Placement.@Nullable Partitioned partitioning,
            List<Pin> pins,
            List<Link> links) {}

    /** A constant or a placeholder. */
    public record Pin(Meaning value, Type type) {}

    /** A filter by the values of another fetch's column, unless it has more than so many. */
    public record Link(int id, int fetch, int column, Type type, int mostKeys) {}

    /** Plans a bound query. One whose rows are stored ends its fetches first, since the store may need their sessions. */
    public static Plan of(RelNode query, Supplier<Locality> locality, boolean isStored) {
        return new Scheduler(new Splitter(locality).prepare(query), locality).plan(isStored);
    }
}
