package sqlrelay.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import sqlrelay.config.xml.XmlElement;

/**
 * An element's children sorted by kind, looking through wrappers such as {@code <users>}.
 *
 * @param unknown tags that the table does not have at that place
 */
public record Outline(List<Known> known, List<Unknown> unknown) {
    public record Known(Element kind, XmlElement xml) {}

    /** {@code expected} lists the tags that may stand there. */
    public record Unknown(XmlElement xml, List<String> expected) {}

    public static Outline of(Element kind, XmlElement xml) {
        Outline outline = new Outline(new ArrayList<>(), new ArrayList<>());
        outline.collect(kind.children(), xml, "");
        return outline;
    }

    private void collect(List<Element> kinds, XmlElement wrapper, String prefix) {
        for (XmlElement child : wrapper.children()) {
            Optional<Element> match = kinds.stream()
                    .filter(kind -> kind.paths().contains(prefix + child.name())
                            || kind.paths().contains(prefix + "*"))
                    .findFirst();
            if (match.isPresent()) {
                known.add(new Known(match.get(), child));
            } else if (tagsAfter(kinds, prefix).contains(child.name())) {
                collect(kinds, child, prefix + child.name() + "/");
            } else {
                unknown.add(new Unknown(child, tagsAfter(kinds, prefix)));
            }
        }
    }

    private static List<String> tagsAfter(List<Element> kinds, String prefix) {
        return kinds.stream()
                .flatMap(kind -> kind.paths().stream())
                .filter(path -> path.startsWith(prefix))
                .map(path -> path.substring(prefix.length()).split("/", 2)[0])
                .toList();
    }
}
