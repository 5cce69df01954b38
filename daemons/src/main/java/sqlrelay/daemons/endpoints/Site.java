package sqlrelay.daemons.endpoints;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.format.Formats;

/** Everything that one endpoints file defines. */
public final class Site {
    private static final class Node {
        private final Map<String, Node> children = new HashMap<>();
        private @Nullable Endpoint endpoint;
    }

    private final Node root = new Node();
    private final List<Endpoint> endpoints;
    private final Formats formats;
    private final Limits limits;

    /** {@code byPath} has the endpoint that answers at each section's path, which may be an enclosing section's. */
    public Site(Map<List<String>, Endpoint> byPath, Formats formats, Limits limits) {
        this.formats = formats;
        this.limits = limits;
        this.endpoints = byPath.entrySet().stream()
                .filter(entry -> entry.getKey().equals(entry.getValue().segments()))
                .map(Map.Entry::getValue)
                .toList();
        byPath.forEach((path, endpoint) -> {
            Node node = root;
            for (String segment : path) {
                node = node.children.computeIfAbsent(segment, name -> new Node());
            }
            node.endpoint = endpoint;
        });
    }

    public @Nullable Endpoint find(List<String> segments) {
        Node node = root;
        Endpoint found = root.endpoint;
        for (String segment : segments) {
            node = node.children.get(segment);
            if (node == null) {
                break;
            }
            found = node.endpoint == null ? found : node.endpoint;
        }
        return found == null || found.handler() == Handler.NONE ? null : found;
    }

    /** In the file's order. */
    public List<Endpoint> endpoints() {
        return endpoints;
    }

    public Formats formats() {
        return formats;
    }

    public Limits limits() {
        return limits;
    }
}
