package sqlrelay.daemons.route;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** The text of a client's statement, with the values that are bound to it. */
public interface Bound {
    /** It may have comments and semicolons around it. */
    String sql();

    /** What the policy last stored for this prepared statement, or for an earlier one of the same text; or null. */
    @Nullable
    Object memo();

    void setMemo(Object memo);

    int parameterCount();

    /**
     * A bound value in the neutral form, whether it came as text or binary. Throws a RelayError if it can't be read.
     *
     * @param index counted from 0
     * @param assumed the type to read it as if the client neither declared nor was told one; may be UNKNOWN itself
     */
    Value parameter(int index, ValueType assumed);
}
