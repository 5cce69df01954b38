package sqlrelay.federation.algebra;

import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.util.Optionality;
import sqlrelay.federation.value.Type;

/** An aggregate or window function, with its result's type. */
public final class Aggregation extends SqlAggFunction {
    public enum Method {
        COUNT,
        SUM,
        MIN,
        MAX,
        BOOL_AND,
        BOOL_OR,
        /** A window function that the engine writes as PostgreSQL does. */
        WINDOW,
        /** One that only PostgreSQL computes. The engine gathers each group's values for it. */
        SERVER
    }

    private final Method method;
    private final Type type;
    private final Operation call;

    public Aggregation(Method method, Type type) {
        this(method, type, Operation.of(method.name()));
    }

    /** The call is for the last two methods. */
    public Aggregation(Method method, Type type, Operation call) {
        super(
                call.digest() + type,
                null,
                SqlKind.OTHER_FUNCTION,
                ReturnTypes.explicit(Types.wrap(type)),
                null,
                null,
                SqlFunctionCategory.USER_DEFINED_FUNCTION,
                false,
                false,
                Optionality.FORBIDDEN);
        this.method = method;
        this.type = type;
        this.call = call;
    }

    /** Calcite puts a count of its own into an aggregate of which nothing is read. */
    public static Aggregation of(AggregateCall call) {
        return call.getAggregation() instanceof Aggregation own ? own : new Aggregation(Method.COUNT, Type.INT8);
    }

    public Method method() {
        return method;
    }

    public Type type() {
        return type;
    }

    public Operation call() {
        return call;
    }

    /** The aggregate that makes this one's result from its results for parts of the rows, if there is one. */
    public Optional<Aggregation> merger() {
        return switch (method) {
            case COUNT -> Optional.of(new Aggregation(Method.SUM, type));
            case SUM, MIN, MAX, BOOL_AND, BOOL_OR -> Optional.of(this);
            case WINDOW, SERVER -> Optional.empty();
        };
    }

    public AggregateCall on(List<Integer> columns, boolean isDistinct) {
        return AggregateCall.create(
                this,
                isDistinct,
                false,
                false,
                List.of(),
                columns,
                -1,
                null,
                RelCollations.EMPTY,
                Types.wrap(type),
                null);
    }
}
