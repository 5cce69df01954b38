package sqlrelay.config.edit;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import sqlrelay.config.Element;
import sqlrelay.config.Elements;
import sqlrelay.config.Names;
import sqlrelay.config.Setting;

/**
 * A script's name for an element, {@code shop} or {@code shop/user/alice}, or for one of its fields, {@code
 * shop/maxconnections} or {@code shop/user/alice/admin}. Methods throw {@link IllegalArgumentException} with a message
 * for the user.
 */
public record FieldPath(List<String> words) {
    /** Inside a name, a slash is written {@code %2F} and a percent sign {@code %25}. */
    public static FieldPath parse(String text) {
        return new FieldPath(Stream.of(text.split("/", -1))
                .map(word -> URLDecoder.decode(word.replace("+", "%2B"), StandardCharsets.UTF_8))
                .toList());
    }

    public static String of(Node node) {
        Node parent = node.parent().orElseThrow();
        boolean shared = named(parent, node.kind(), node.name()).size() > 1;
        String name = shared
                ? "#" + (node.index() + 1)
                : node.name().replace("%", "%25").replace("/", "%2F");
        return parent.parent().isEmpty() ? name : of(parent) + "/" + node.kindName() + "/" + name;
    }

    public boolean namesField() {
        return words.size() % 2 == 0;
    }

    /** The element named, or the one that holds the field named. */
    public Node node(ConfigDocument document) {
        Node node = document.root();
        for (int i = 0; i < words.size(); i += 2) {
            Element kind = kindAt(node, i);
            Node parent = node;
            String name = words.get(i);
            node = child(parent, kind, name).orElseThrow(() -> missing(parent, kind, name));
        }
        return node;
    }

    /** The document with every element on this path, adding those that are missing. */
    public ConfigDocument create(ConfigDocument document) {
        ConfigDocument edited = document;
        Node node = document.root();
        for (int i = 0; i < words.size(); i += 2) {
            Element kind = kindAt(node, i);
            String name = words.get(i);
            if (child(node, kind, name).isEmpty()) {
                ConfigDocument.Added added = edited.add(node, kind);
                edited = name.startsWith("#") ? added.document() : rename(added, name);
            }
            Node parent = edited.current(node);
            node = child(parent, kind, name).orElseThrow(() -> missing(parent, kind, name));
        }
        return edited;
    }

    /** Gives a new element its name. */
    public static ConfigDocument rename(ConfigDocument.Added added, String name) {
        Node node = added.node();
        Setting<?> naming = node.kind()
                .namedBy()
                .orElseThrow(() -> new IllegalArgumentException(
                        "a " + node.kindName() + " has no name; use its position, #" + (node.index() + 1)));
        return write(added.document(), new SettingField(node, naming), name);
    }

    /** Checks a value and writes it. */
    public static ConfigDocument write(ConfigDocument document, Field field, String value) {
        field.fault(value).ifPresent(fault -> {
            throw new IllegalArgumentException(field.name() + ": " + fault);
        });
        return field.write(document, value);
    }

    public Field field(ConfigDocument document) {
        if (!namesField()) {
            throw new IllegalArgumentException(
                    String.join("/", words) + " is an element; add a slash and the name of one of its settings");
        }
        Node node = node(document);
        String name = words.get(words.size() - 1);
        List<Field> fields = Field.of(node);
        return fields.stream()
                .filter(field -> field instanceof ConnectField pair
                        ? pair.key().isSpelled(name)
                        : field.name().equalsIgnoreCase(name))
                .findFirst()
                .or(() -> node.kind().setting(name).map(setting -> new SettingField(node, setting)))
                .or(() -> node.kind().equals(Elements.CONNECTION) ? ConnectField.extra(node, name) : Optional.empty())
                .orElseThrow(() ->
                        new IllegalArgumentException("<" + node.kind().name() + "> has no setting " + name
                                + Names.suggestion(
                                        name, fields.stream().map(Field::name).toList())));
    }

    private Element kindAt(Node parent, int position) {
        if (position == 0) {
            return Elements.INSTANCE;
        }
        String word = words.get(position - 1);
        List<String> known = new ArrayList<>();
        for (Element kind : parent.kind().children()) {
            boolean usable =
                    kind.unsupported().isEmpty() || !parent.children(kind).isEmpty();
            if (usable && Node.kindName(kind).equalsIgnoreCase(word)) {
                return kind;
            } else if (usable) {
                known.add(Node.kindName(kind));
            }
        }
        throw new IllegalArgumentException("<" + parent.kind().name() + "> holds no " + word
                + (known.isEmpty() ? "" : "; expected one of " + String.join(", ", known)));
    }

    private static Optional<Node> child(Node parent, Element kind, String name) {
        List<Node> matches = named(parent, kind, name);
        if (matches.size() > 1) {
            throw new IllegalArgumentException("more than one " + Node.kindName(kind) + " is called " + name
                    + "; use a position, such as " + of(matches.get(0)));
        }
        return matches.stream().findFirst();
    }

    private static List<Node> named(Node parent, Element kind, String name) {
        return parent.children(kind).stream()
                .filter(child -> name.equals(child.name()) || name.equals("#" + (child.index() + 1)))
                .toList();
    }

    private static IllegalArgumentException missing(Node parent, Element kind, String name) {
        List<String> names =
                parent.children(kind).stream().map(Node::name).limit(20).toList();
        return new IllegalArgumentException("there is no " + Node.kindName(kind) + " " + name + " (the file has "
                + (names.isEmpty() ? "none" : String.join(", ", names)) + "); \"config set --create\" adds one");
    }
}
