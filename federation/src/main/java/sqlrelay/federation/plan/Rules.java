package sqlrelay.federation.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.Contexts;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelBuilderFactory;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mapping;
import org.apache.calcite.util.mapping.MappingType;
import org.apache.calcite.util.mapping.Mappings;
import sqlrelay.federation.algebra.Rel;
import sqlrelay.federation.algebra.Remote;
import sqlrelay.federation.algebra.Rex;

/** The rewrites that are Calcite's: moving conditions towards the tables, and dropping the columns that nothing reads. */
public final class Rules extends RelFieldTrimmer {
    /** Calcite's simplifier has its own ideas of types and errors, and merging projections can multiply their size. */
    private static final RelBuilderFactory BUILDERS = RelBuilder.proto(Contexts.of(RelBuilder.Config.DEFAULT
            .withSimplify(false)
            .withSimplifyValues(false)
            .withBloat(-1)
            .withAggregateUnique(true)));

    private static final HepProgram FILTERS = HepProgram.builder()
            .addRuleCollection(Stream.of(
                            CoreRules.FILTER_MERGE,
                            CoreRules.FILTER_INTO_JOIN,
                            CoreRules.JOIN_CONDITION_PUSH,
                            CoreRules.FILTER_PROJECT_TRANSPOSE,
                            CoreRules.FILTER_AGGREGATE_TRANSPOSE,
                            CoreRules.FILTER_SET_OP_TRANSPOSE)
                    .map(rule -> ((RelRule.Config) rule.config)
                            .withRelBuilderFactory(BUILDERS)
                            .toRule())
                    .toList())
            .build();

    private Rules(RelOptCluster cluster) {
        super(null, BUILDERS.create(cluster, null));
    }

    static RelNode pushFilters(RelNode plan) {
        HepPlanner planner = new HepPlanner(FILTERS);
        planner.setRoot(plan);
        return planner.findBestExp();
    }

    static RelNode trimColumns(RelNode plan) {
        return new Rules(plan.getCluster()).trim(plan);
    }

    /** Calcite finds this by reflection. */
    public TrimResult trimFields(Remote remote, ImmutableBitSet used, Set<RelDataTypeField> extra) {
        List<RexNode> kept =
                used.asList().stream().map(column -> Rex.column(remote, column)).toList();
        RelNode query = trimColumns(Rel.project(remote.query(), Rex.orOne(kept)));
        Mapping mapping = used.isEmpty()
                ? Mappings.create(MappingType.INVERSE_SURJECTION, Rel.width(remote), 1)
                : createMapping(used, Rel.width(remote));
        return result(new Remote(query, remote.site(), remote.isPartial()), mapping);
    }
}
