package sqlrelay.daemons.classify.postgres;

import java.util.List;

/**
 * A text to keep on the server as a named statement, and to run in place of the client's own.
 *
 * @param parameterTypes the object ids to declare, 0 for an untyped string; none unless lifted
 * @param lifted whether the parameters are {@link Classification#liftedValue}s rather than the client's own
 */
public record ReusePlan(String sql, List<Integer> parameterTypes, boolean lifted) {}
