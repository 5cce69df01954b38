package sqlrelay.daemons.endpoints.plan;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.Endpoint.PathInfo;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.TableView;

/** The access that a request's parameters choose, and their values. */
public record Choice(Access access, Map<String, Input> values) {
    /** Null if there is none. A write starts with no plan, since it can't use a scan. */
    public static @Nullable Choice of(TableView table, PathInfo pathInfo, Arguments arguments, boolean isWrite) {
        Map<String, Input> values = arguments.query();
        Access access = propose(table, isWrite ? null : table.start(), values);
        if (!arguments.path().isEmpty() && (access == null || pathInfo.isAlways())) {
            Map<String, Input> fromPath = arguments.fromPath(pathInfo);
            access = propose(table, access, fromPath);
            if (values.isEmpty()) {
                values = fromPath;
            } else {
                values = new LinkedHashMap<>(values);
                values.putAll(fromPath);
            }
        }
        if (access == null) {
            return null;
        }
        for (Access.Condition part : access.conditions()) {
            if (access.isLookup() && !part.isConstant() && !values.containsKey(part.operand())) {
                throw new Refusal(400, "The key also needs the parameter " + Refusal.quoted(part.operand()) + ".");
            }
        }
        return new Choice(access, values);
    }

    private static @Nullable Access propose(TableView table, @Nullable Access start, Map<String, Input> values) {
        if (start != null && start.isFixed()) {
            return start;
        }
        Access best = start;
        for (String name : values.keySet()) {
            Access proposed = table.owners().get(name);
            if (proposed != null && (best == null || proposed.kind().compareTo(best.kind()) > 0)) {
                best = proposed;
            }
        }
        return best;
    }
}
