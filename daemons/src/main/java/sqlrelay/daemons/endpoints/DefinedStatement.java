package sqlrelay.daemons.endpoints;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Place;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.BoundSql;

/**
 * A statement from an SQL directive.
 *
 * @param parameters the binds that {@code sql} counts
 */
public record DefinedStatement(Place place, BoundSql sql, List<Parameter> parameters, boolean isSingleRow) {
    /** The parameter that holds the login's name. A request can't set it. */
    public static final String REMOTE_USER = "REMOTE_USER";

    /** An optional one that is not given takes its fallback, which may be NULL. */
    public record Parameter(
            Place place,
            String name,
            ValueType type,
            boolean isOptional,
            @Nullable String fallback) {
        public boolean isUser() {
            return name.equalsIgnoreCase(REMOTE_USER);
        }
    }
}
