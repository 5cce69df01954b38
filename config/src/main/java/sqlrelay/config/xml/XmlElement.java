package sqlrelay.config.xml;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * An element and where it stands in the text, in characters from 0.
 *
 * @param tag as written, with any prefix
 * @param contentStart just past the start tag
 * @param contentEnd at the end tag; for {@code <a/>} this and {@code contentStart} equal {@code end}
 */
public record XmlElement(
        String tag,
        List<Attribute> attributes,
        List<XmlElement> children,
        String text,
        int start,
        int contentStart,
        int contentEnd,
        int end) {

    /** {@code valueStart} and {@code valueEnd} lie inside the quotes. */
    public record Attribute(String name, String value, int start, int valueStart, int valueEnd) {}

    /** The tag in lower case, without the early {@code sqlrelay:} prefix or any other. */
    public String name() {
        return tag.substring(tag.indexOf(':') + 1).toLowerCase(Locale.ROOT);
    }

    public Optional<Attribute> attribute(String name) {
        return attributes.stream()
                .filter(attribute -> attribute.name.equalsIgnoreCase(name))
                .findFirst();
    }

    public boolean isSelfClosing() {
        return contentStart == end;
    }
}
