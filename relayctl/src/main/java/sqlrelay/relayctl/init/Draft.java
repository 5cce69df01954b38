package sqlrelay.relayctl.init;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import sqlrelay.config.Element;
import sqlrelay.config.Elements;
import sqlrelay.config.Setting;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** An element of a configuration that is being made. It is written with the settings table's help as comments. */
public final class Draft {
    private static final String INDENT = "  ";

    private final Element kind;
    private final Map<Setting<?>, String> attributes = new LinkedHashMap<>();
    private final List<Draft> children = new ArrayList<>();

    private Draft(Element kind) {
        this.kind = kind;
    }

    public static Draft root() {
        return new Draft(Elements.ROOT);
    }

    /** Adds a child and returns it. */
    public Draft add(Element childKind) {
        Draft child = new Draft(childKind);
        children.add(child);
        return child;
    }

    public Draft set(Setting<?> setting, Object value) {
        attributes.put(setting, value.toString());
        return this;
    }

    public String toXml() {
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newFactory().createXMLStreamWriter(text);
            xml.writeComment(" Every setting is described in sqlrelay.conf(5). After a change: relayctl reload ");
            new Writer(xml).element(this, "\n");
            xml.close();
        } catch (XMLStreamException e) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "a value holds a character that XML can't",
                    "",
                    "Remove the control character; a password may be kept in a file, written as [file].");
        }
        return "<?xml version=\"1.0\"?>\n" + text + "\n";
    }

    private static final class Writer {
        private final XMLStreamWriter xml;
        private final Set<Setting<?>> explained = new HashSet<>();

        Writer(XMLStreamWriter xml) {
            this.xml = xml;
        }

        void element(Draft draft, String lineStart) throws XMLStreamException {
            for (Setting<?> setting : draft.attributes.keySet()) {
                if (explained.add(setting)) {
                    xml.writeCharacters(lineStart);
                    xml.writeComment(
                            " " + setting.name() + ": " + setting.help().replace("--", "-") + " ");
                }
            }
            xml.writeCharacters(lineStart);
            if (draft.children.isEmpty()) {
                xml.writeEmptyElement(draft.kind.name());
            } else {
                xml.writeStartElement(draft.kind.name());
            }
            for (Map.Entry<Setting<?>, String> attribute : draft.attributes.entrySet()) {
                xml.writeAttribute(attribute.getKey().name(), attribute.getValue());
            }
            for (Element kind : draft.kind.children()) {
                group(
                        draft.children.stream()
                                .filter(child -> child.kind.equals(kind))
                                .toList(),
                        lineStart + INDENT);
            }
            if (!draft.children.isEmpty()) {
                end(lineStart);
            }
        }

        private void group(List<Draft> sameKind, String lineStart) throws XMLStreamException {
            if (sameKind.isEmpty()) {
                return;
            }
            String path = sameKind.get(0).kind.path();
            boolean wrapped = path.contains("/");
            if (wrapped) {
                xml.writeCharacters(lineStart);
                xml.writeStartElement(path.substring(0, path.indexOf('/')));
            }
            for (Draft draft : sameKind) {
                element(draft, wrapped ? lineStart + INDENT : lineStart);
            }
            if (wrapped) {
                end(lineStart);
            }
        }

        private void end(String lineStart) throws XMLStreamException {
            xml.writeCharacters(lineStart);
            xml.writeEndElement();
        }
    }
}
