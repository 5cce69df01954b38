package sqlrelay.daemons.session;

import java.util.Arrays;
import java.util.List;
import sqlrelay.core.Value;

/**
 * SQL to run, in the database's own placeholder style: {@code $1} on PostgreSQL, {@code ?} elsewhere. Without
 * parameters it may hold several statements.
 *
 * @param parameters one for each placeholder, in order
 * @param wantsGeneratedKeys whether the completion should carry the key that an insert generated
 */
public record Request(String sql, List<Parameter> parameters, boolean wantsGeneratedKeys) {

    public enum Direction {
        IN,
        OUT,
        IN_OUT,
        /** An output cursor. Its rows follow the statement's completion as a further result. */
        OUT_CURSOR
    }

    /** A placeholder's value. For an output, only the value's type counts. */
    public record Parameter(Direction direction, Value value) {}

    public static Request of(String sql) {
        return new Request(sql, List.of(), false);
    }

    public static Request of(String sql, List<Value> inputs) {
        return of(sql, inputs, false);
    }

    public static Request of(String sql, List<Value> inputs, boolean wantsGeneratedKeys) {
        Parameter[] parameters = new Parameter[inputs.size()];
        Arrays.setAll(parameters, index -> new Parameter(Direction.IN, inputs.get(index)));
        return new Request(sql, List.of(parameters), wantsGeneratedKeys);
    }
}
