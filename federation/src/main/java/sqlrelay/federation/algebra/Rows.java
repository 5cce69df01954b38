package sqlrelay.federation.algebra;

import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import sqlrelay.federation.value.Type;

/** A list of rows. */
public final class Rows extends AbstractRelNode {
    private final List<List<RexNode>> rows;

    public Rows(RelOptCluster cluster, List<List<RexNode>> rows) {
        super(cluster, cluster.traitSetOf(Convention.NONE));
        this.rows = rows;
        rowType = Types.row(Rex.types(rows.get(0)));
    }

    /** What a query without FROM reads. */
    public static Rows one(RelOptCluster cluster) {
        return new Rows(cluster, List.of(List.of(Rex.constant("1", Type.INT4))));
    }

    public List<List<RexNode>> rows() {
        return rows;
    }

    @Override
    public RelNode accept(RexShuttle shuttle) {
        return new Rows(
                getCluster(), rows.stream().map(row -> shuttle.apply(row)).toList());
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return writer.item("rows", rows);
    }
}
