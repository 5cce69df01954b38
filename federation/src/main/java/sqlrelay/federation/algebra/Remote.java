package sqlrelay.federation.algebra;

import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;

/** The rows that a site gives for a query: over shards, those of each shard in turn. */
public final class Remote extends AbstractRelNode {
    private final RelNode query;
    private final Site site;
    private final boolean isPartial;

    /** A partial query's result is not the same on shards as on one server, so nothing more can be added to it. */
    public Remote(RelNode query, Site site, boolean isPartial) {
        super(query.getCluster(), Rel.traits(query));
        this.query = query;
        this.site = site;
        this.isPartial = isPartial;
        rowType = query.getRowType();
    }

    public RelNode query() {
        return query;
    }

    public Site site() {
        return site;
    }

    public boolean isPartial() {
        return isPartial;
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return writer.item("id", id);
    }
}
