package sqlrelay.config.edit;

import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import sqlrelay.config.Element;
import sqlrelay.config.Elements;
import sqlrelay.config.Setting;
import sqlrelay.config.xml.XmlDocument;
import sqlrelay.config.xml.XmlElement;
import sqlrelay.config.xml.XmlException;

/**
 * The text of a configuration file, immutable. Each edit replaces one stretch of characters and gives a new document, so
 * comments, order, layout and whatever the relay does not know stay as they were.
 */
public final class ConfigDocument {
    private static final String BLANK = "<?xml version=\"1.0\"?>\n<instances>\n</instances>\n";

    private static final Pattern COMMENT_OR_CDATA = Pattern.compile("(?s)<!--.*?-->|<!\\[CDATA\\[.*?]]>");

    /** A document with the element that the edit made. */
    public record Added(ConfigDocument document, Node node) {}

    private final XmlDocument xml;
    private final Node root;

    private ConfigDocument(XmlDocument xml) {
        this.xml = xml;
        this.root = new Node(Elements.ROOT, xml.root(), null, 0);
    }

    public static ConfigDocument parse(String text) throws XmlException {
        return new ConfigDocument(XmlDocument.parse(text));
    }

    /** A document with no instances. */
    public static ConfigDocument blank() {
        return ofEdited(BLANK);
    }

    public String text() {
        return xml.text();
    }

    public XmlDocument xml() {
        return xml;
    }

    public Node root() {
        return root;
    }

    /** This document's element at the position that {@code node} has in its own. */
    public Optional<Node> find(Node node) {
        if (node.parent().isEmpty()) {
            return Optional.of(root);
        }
        return find(node.parent().get())
                .map(parent -> parent.children(node.kind()))
                .filter(siblings -> node.index() < siblings.size())
                .map(siblings -> siblings.get(node.index()));
    }

    /** Throws {@link IllegalArgumentException} if XML can't hold the value. */
    public ConfigDocument set(Node node, Setting<?> setting, String value) {
        Node current = current(node);
        Optional<XmlElement.Attribute> present = current.attribute(setting);
        if (present.isPresent()) {
            XmlElement.Attribute attribute = present.get();
            return attribute.value().equals(value)
                    ? this
                    : replace(
                            attribute.valueStart(),
                            attribute.valueEnd(),
                            escape(value, text().charAt(attribute.valueEnd())));
        }
        XmlElement element = current.xml();
        List<XmlElement.Attribute> others = element.attributes();
        int end = others.isEmpty()
                ? element.start() + 1 + element.tag().length()
                : others.get(others.size() - 1).valueEnd() + 1;
        return replace(end, end, " " + setting.name() + "=\"" + escape(value, '"') + '"');
    }

    public ConfigDocument unset(Node node, Setting<?> setting) {
        return current(node)
                .attribute(setting)
                .map(attribute -> {
                    int start = attribute.start();
                    int end = attribute.valueEnd() + 1;
                    // An attribute that starts a line leaves the line's indent to whatever follows it.
                    if (startsLine(start) && !restOfLine(end).isBlank()) {
                        return replace(start, text().charAt(end) == ' ' ? end + 1 : end, "");
                    }
                    return remove(start, end);
                })
                .orElse(this);
    }

    public ConfigDocument setText(Node node, String text) {
        XmlElement element = current(node).xml();
        if (element.text().equals(text)) {
            return this;
        }
        String escaped = escape(text, '<').replace("]]>", "]]&gt;");
        if (element.isSelfClosing()) {
            return open(element, escaped);
        }
        String content = text().substring(element.contentStart(), element.contentEnd());
        int start = element.contentEnd() - content.stripLeading().length();
        String comments = COMMENT_OR_CDATA
                .matcher(content)
                .results()
                .map(MatchResult::group)
                .filter(part -> part.startsWith("<!--"))
                .collect(Collectors.joining());
        return replace(start, start + content.strip().length(), comments + escaped);
    }

    /** Adds an element without attributes after the last of its kind, with any wrappers that are missing. */
    public Added add(Node parent, Element kind) {
        Node current = current(parent);
        List<Node> siblings = current.children(kind);
        ConfigDocument edited;
        if (siblings.isEmpty()) {
            XmlElement holder = current.xml();
            List<String> missing = List.of(kind.path().split("/", -1));
            while (missing.size() > 1) {
                String wrapper = missing.get(0);
                Optional<XmlElement> present = holder.children().stream()
                        .filter(child -> child.name().equals(wrapper))
                        .findFirst();
                if (present.isEmpty()) {
                    break;
                }
                holder = present.get();
                missing = missing.subList(1, missing.size());
            }
            edited = append(holder, missing);
        } else {
            XmlElement last = siblings.get(siblings.size() - 1).xml();
            edited = insertAfter(last, "<" + last.tag() + "/>");
        }
        return new Added(edited, edited.current(parent).children(kind).get(siblings.size()));
    }

    /** Repeats an element just after itself, with everything in it. */
    public Added copy(Node node) {
        XmlElement element = current(node).xml();
        ConfigDocument edited = insertAfter(element, text().substring(element.start(), element.end()));
        Node parent = edited.current(node.parent().orElseThrow());
        return new Added(edited, parent.children(node.kind()).get(node.index() + 1));
    }

    public ConfigDocument delete(Node node) {
        XmlElement element = current(node).xml();
        return startsLine(element.start()) && !restOfLine(element.end()).isBlank()
                ? replace(element.start(), element.end(), "")
                : remove(element.start(), element.end());
    }

    Node current(Node node) {
        return find(node).orElseThrow(() -> new IllegalStateException("the document has no such element"));
    }

    /** Removes a stretch with the blanks before it, and its line if nothing else is there. */
    private ConfigDocument remove(int start, int end) {
        int from = start;
        while (text().charAt(from - 1) == ' ' || text().charAt(from - 1) == '\t') {
            from--;
        }
        if (!startsLine(start)) {
            return replace(from, end, "");
        }
        int lineEnd = end + restOfLine(end).length();
        return replace(from, lineEnd + (text().startsWith("\r\n", lineEnd) ? 2 : 1), "");
    }

    private ConfigDocument insertAfter(XmlElement element, String markup) {
        // A comment at the end of the line stays with the element that it describes.
        String rest = restOfLine(element.end());
        int at = element.end() + (rest.matches("\\s*(<!--((?!-->).)*-->)?\\s*") ? rest.length() : 0);
        return replace(at, at, newline() + indentAt(element.start()) + markup);
    }

    private ConfigDocument append(XmlElement holder, List<String> tags) {
        String prefix = holder.tag().substring(0, holder.tag().indexOf(':') + 1);
        String indent = indentAt(holder.start());
        String markup = nested(prefix, tags, indent + indentStep());
        if (holder.isSelfClosing()) {
            return open(holder, markup + newline() + indent);
        }
        int closing = holder.contentEnd();
        if (!startsLine(closing)) {
            return replace(closing, closing, markup + newline() + indent);
        }
        int lineStart = closing - indentAt(closing).length();
        return replace(lineStart, lineStart, markup.substring(newline().length()) + newline());
    }

    private String nested(String prefix, List<String> tags, String indent) {
        String tag = prefix + tags.get(0);
        if (tags.size() == 1) {
            return newline() + indent + "<" + tag + "/>";
        }
        return newline() + indent + "<" + tag + ">"
                + nested(prefix, tags.subList(1, tags.size()), indent + indentStep())
                + newline() + indent + "</" + tag + ">";
    }

    private ConfigDocument open(XmlElement selfClosing, String content) {
        return replace(selfClosing.end() - 2, selfClosing.end(), ">" + content + "</" + selfClosing.tag() + ">");
    }

    private String indentStep() {
        return text().lines()
                .filter(line -> line.matches("[ \t]+<[^!].*"))
                .map(line -> line.substring(0, line.indexOf('<')))
                .findFirst()
                .orElse("\t");
    }

    private String newline() {
        return text().contains("\r\n") ? "\r\n" : "\n";
    }

    private String lineUpTo(int offset) {
        return text().substring(offset - xml.column(offset) + 1, offset);
    }

    private String indentAt(int offset) {
        return lineUpTo(offset).replaceFirst("(?s)[^ \t].*", "");
    }

    private boolean startsLine(int offset) {
        return lineUpTo(offset).isBlank();
    }

    private String restOfLine(int offset) {
        return text().substring(offset).lines().findFirst().orElse("");
    }

    private ConfigDocument replace(int start, int end, String replacement) {
        return ofEdited(text().substring(0, start) + replacement + text().substring(end));
    }

    private static ConfigDocument ofEdited(String text) {
        try {
            return parse(text);
        } catch (XmlException e) {
            throw new IllegalArgumentException("the file can't hold that: " + e.getMessage(), e);
        }
    }

    private static String escape(String value, char quote) {
        return value.codePoints()
                .mapToObj(point -> switch (point) {
                    case '&' -> "&amp;";
                    case '<' -> "&lt;";
                    case '"' -> quote == '"' ? "&quot;" : "\"";
                    case '\'' -> quote == '\'' ? "&apos;" : "'";
                    case '\t', '\n', '\r' -> "&#" + point + ";";
                    default -> {
                        if (point < ' ' || (point >= 0xD800 && point <= 0xDFFF) || (point | 1) == 0xFFFF) {
                            throw new IllegalArgumentException("XML can't hold a control character");
                        }
                        yield Character.toString(point);
                    }
                })
                .collect(Collectors.joining());
    }
}
