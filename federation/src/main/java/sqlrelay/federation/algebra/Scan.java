package sqlrelay.federation.algebra;

import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelWriter;
import sqlrelay.federation.Placement;

/** All the rows of a table. */
public final class Scan extends AbstractRelNode {
    private final Table table;
    private final Placement placement;
    private final double size;

    public Scan(RelOptCluster cluster, Table table, Placement placement, double size) {
        super(cluster, cluster.traitSetOf(Convention.NONE));
        this.table = table;
        this.placement = placement;
        this.size = size;
        rowType = Types.row(table.fields().stream().map(Table.Field::type).toList());
    }

    public Table table() {
        return table;
    }

    public Placement placement() {
        return placement;
    }

    /** An estimate of the number of rows. */
    public double size() {
        return size;
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return writer.item("source", table.site().source()).item("table", table.sql());
    }
}
