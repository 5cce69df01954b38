package sqlrelay.config.edit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Element;
import sqlrelay.config.Elements;
import sqlrelay.config.Outline;
import sqlrelay.config.Setting;
import sqlrelay.config.Settings;
import sqlrelay.config.xml.XmlElement;

/** An element of one {@link ConfigDocument}. After an edit, {@link ConfigDocument#find} gives its successor. */
public final class Node {
    private final Element kind;
    private final XmlElement xml;
    private final @Nullable Node parent;
    private final int index;
    private @Nullable List<Node> children;

    Node(Element kind, XmlElement xml, @Nullable Node parent, int index) {
        this.kind = kind;
        this.xml = xml;
        this.parent = parent;
        this.index = index;
    }

    public Element kind() {
        return kind;
    }

    public XmlElement xml() {
        return xml;
    }

    public Optional<Node> parent() {
        return Optional.ofNullable(parent);
    }

    /** Its position among its parent's children of the same kind, from 0. */
    public int index() {
        return index;
    }

    /** The instance that it is, or is in. */
    public Node instance() {
        return parent == null || kind.equals(Elements.INSTANCE) ? this : parent.instance();
    }

    /** The children that the settings table knows, in file order. */
    public List<Node> children() {
        if (children == null) {
            List<Node> found = new ArrayList<>();
            int[] counts = new int[Elements.all().size()];
            for (Outline.Known child : Outline.of(kind, xml).known()) {
                found.add(new Node(
                        child.kind(), child.xml(), this, counts[Elements.all().indexOf(child.kind())]++));
            }
            children = List.copyOf(found);
        }
        return children;
    }

    public List<Node> children(Element ofKind) {
        return children().stream().filter(child -> child.kind.equals(ofKind)).toList();
    }

    /** The attribute that gives the setting, in any of its spellings. */
    public Optional<XmlElement.Attribute> attribute(Setting<?> setting) {
        return xml.attributes().stream()
                .filter(attribute -> setting.isSpelled(attribute.name()))
                .findFirst();
    }

    public Optional<String> written(Setting<?> setting) {
        return attribute(setting).map(XmlElement.Attribute::value);
    }

    /** What it is called among its kind: its id, user or protocol, or else {@code #} and its position from 1. */
    public String name() {
        Optional<Setting<?>> naming = kind.namedBy();
        Optional<String> given = naming.flatMap(this::written).filter(name -> !name.isBlank());
        if (given.isEmpty() && kind.equals(Elements.LISTENER)) {
            return Settings.PROTOCOL.defaultText();
        }
        return given.orElse("#" + (index + 1));
    }

    /** One word for its kind, distinct among its siblings: its tag, or its wrapper's where tags are shared. */
    public String kindName() {
        return kindName(kind);
    }

    public static String kindName(Element kind) {
        String[] tags = kind.path().split("/", -1);
        if (tags.length > 2) {
            return tags[0] + tags[1];
        }
        return kind.name().equals("*") ? tags[0] : kind.name();
    }
}
