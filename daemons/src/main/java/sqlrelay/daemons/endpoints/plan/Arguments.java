package sqlrelay.daemons.endpoints.plan;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.daemons.endpoints.Endpoint.PathInfo;

/**
 * What a URL gives to its endpoint.
 *
 * @param query in the request's order
 * @param path the segments after the endpoint's own
 */
public record Arguments(Map<String, Input> query, List<Input> path) {
    /** The path's values by name. The last segment goes to the last name. */
    Map<String, Input> fromPath(PathInfo pathInfo) {
        List<String> names = pathInfo.names();
        Map<String, Input> values = new LinkedHashMap<>(4);
        for (int back = 1; back <= Math.min(names.size(), path.size()); back++) {
            values.put(names.get(names.size() - back), path.get(path.size() - back));
        }
        return values;
    }
}
