package sqlrelay.federation.algebra;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;

/** Sorts rows and takes some of them. No rule moves anything across it. */
public final class Ordered extends SingleRel {
    public static final long ALL = -1;

    public record Key(int column, boolean isDescending, boolean nullsFirst) {
        public Key on(int other) {
            return new Key(other, isDescending, nullsFirst);
        }

        public String direction() {
            return (isDescending ? " DESC" : "") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
        }
    }

    private final List<Key> keys;
    private final long offset;
    private final long limit;

    public Ordered(RelNode input, List<Key> keys, long offset, long limit) {
        super(input.getCluster(), Rel.traits(input), input);
        this.keys = keys;
        this.offset = offset;
        this.limit = limit;
    }

    public List<Key> keys() {
        return keys;
    }

    public long offset() {
        return offset;
    }

    public long limit() {
        return limit;
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Ordered(sole(inputs), keys, offset, limit);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer)
                .item("keys", keys)
                .item("offset", offset)
                .item("limit", limit);
    }
}
