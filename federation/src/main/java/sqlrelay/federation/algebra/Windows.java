package sqlrelay.federation.algebra;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import sqlrelay.federation.value.Type;

/** Its input's columns, and then the results of window functions. */
public final class Windows extends SingleRel {
    /**
     * The layout of a call's operands: its arguments, then what it partitions by, then what it sorts by.
     *
     * @param order whose columns count among the operands
     * @param frame as SQL, or empty
     */
    public record Shape(int argumentCount, int partitionCount, List<Ordered.Key> order, String frame) {}

    /** The operands are columns of the input. */
    public record Call(Aggregation function, Shape shape, List<Integer> operands) {
        public List<Integer> partition() {
            return operands.subList(shape.argumentCount(), shape.argumentCount() + shape.partitionCount());
        }
    }

    private final List<Call> calls;

    public Windows(RelNode input, List<Call> calls) {
        super(input.getCluster(), Rel.traits(input), input);
        this.calls = calls;
    }

    public List<Call> calls() {
        return calls;
    }

    @Override
    protected RelDataType deriveRowType() {
        List<Type> types = new ArrayList<>(Types.of(input));
        calls.forEach(call -> types.add(call.function().type()));
        return Types.row(types);
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Windows(sole(inputs), calls);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer).item("calls", calls);
    }
}
