package sqlrelay.daemons.endpoints;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Place;
import sqlrelay.daemons.endpoints.format.Format;

/**
 * A location, with what it inherits filled in. Its data comes from a table, or from statements.
 *
 * @param origins the other sites whose pages may use it
 * @param statements by HTTP method
 */
public record Endpoint(
        Place place,
        String path,
        List<String> segments,
        Handler handler,
        Audience audience,
        Set<String> origins,
        Output output,
        PathInfo pathInfo,
        @Nullable TableView table,
        Map<String, DefinedStatement> statements) {

    public record Output(Format format, String contentType, boolean hasEtags) {}

    public record PathInfo(List<String> names, boolean isAlways) {}

    /** False too for a location that only holds what others inherit. */
    public boolean servesData() {
        return handler == Handler.DATA && (allows("GET") || allows("POST") || allows("DELETE"));
    }

    /** The value of an Allow header. */
    public String allowedMethods() {
        List<String> methods = new ArrayList<>();
        for (String method : List.of("GET", "HEAD", "POST", "DELETE")) {
            if (method.equals("HEAD") ? output.hasEtags && handler != Handler.BATCH : allows(method)) {
                methods.add(method);
            }
        }
        return String.join(",", methods);
    }

    /** HEAD counts as GET. */
    public boolean allows(String method) {
        if (handler != Handler.DATA) {
            return method.equals(handler == Handler.BATCH ? "POST" : "GET");
        }
        if (table == null) {
            return statements.containsKey(method);
        }
        return switch (method) {
            case "GET" -> !table.columns().isEmpty();
            case "POST" -> !table.updatable().isEmpty();
            case "DELETE" -> table.deletes();
            default -> false;
        };
    }
}
