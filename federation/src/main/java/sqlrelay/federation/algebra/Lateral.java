package sqlrelay.federation.algebra;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;

/** A join whose right side is computed afresh for each row of the left. */
public final class Lateral extends BiRel {
    private final boolean isOuter;
    private final Map<Integer, Integer> passed;

    /** For the id of each outer reference on the right, the map has the left's column. */
    public Lateral(RelNode left, RelNode right, boolean isOuter, Map<Integer, Integer> passed) {
        super(left.getCluster(), Rel.traits(left), left, right);
        this.isOuter = isOuter;
        this.passed = passed;
    }

    public boolean isOuter() {
        return isOuter;
    }

    public Map<Integer, Integer> passed() {
        return passed;
    }

    @Override
    protected RelDataType deriveRowType() {
        return Types.row(
                Stream.concat(Types.of(left).stream(), Types.of(right).stream()).toList());
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Lateral(inputs.get(0), inputs.get(1), isOuter, passed);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer).item("outer", isOuter).item("passed", passed);
    }
}
