package sqlrelay.config.xml;

import com.ctc.wstx.api.WstxInputProperties;
import com.fasterxml.jackson.dataformat.xml.XmlFactory;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLInputFactory2;
import org.codehaus.stax2.XMLStreamReader2;
import org.jspecify.annotations.Nullable;

/**
 * XML text with the place of every element and attribute, read by Jackson XML's streaming parser. No DTD is read and no
 * entity but XML's own five is expanded.
 */
public final class XmlDocument {
    public static final int MAX_BYTES = 32 << 20;

    private static final int MAX_DEPTH = 64;
    private static final Pattern ATTRIBUTE = Pattern.compile("\\s([^\\s=]++)\\s*+=\\s*+(\"[^\"]*+\"|'[^']*+')");
    private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");
    private static final Pattern HARMLESS_MESSAGE = Pattern.compile(
            "Unexpected close tag|Unexpected EOF|Duplicate attribute|Illegal to have multiple|Maximum|Unsupported enc");

    private final String text;
    private final XmlElement root;
    private final int[] lineStarts;

    private XmlDocument(String text, XmlElement root) {
        this.text = text;
        this.root = root;
        this.lineStarts = IntStream.concat(
                        IntStream.of(0), LINE_END.matcher(text).results().mapToInt(MatchResult::end))
                .toArray();
    }

    /** The encoding that a file's byte order mark or XML declaration names; UTF-8 by default. */
    public static Charset charsetOf(byte[] file) throws XmlException {
        try {
            return Charset.forName(factory(0)
                    .createXMLStreamReader(new ByteArrayInputStream(file))
                    .getEncoding());
        } catch (XMLStreamException e) {
            throw malformed(e, 0);
        } catch (IllegalArgumentException e) {
            throw new XmlException("the file's encoding is unknown; save it as UTF-8", 1, 1);
        }
    }

    /** A file's text, with its byte order mark if it has one. */
    public static String decode(byte[] file) throws XmlException {
        Charset charset = charsetOf(file);
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(file)).toString();
        } catch (CharacterCodingException e) {
            throw new XmlException(
                    "the file is not valid " + charset + "; save it as UTF-8, or name its encoding in <?xml ...?>",
                    0,
                    0);
        }
    }

    public static XmlDocument parse(String text) throws XmlException {
        // XML allows nothing before its declaration, but people leave blank lines there.
        int skipped = text.length() - text.replaceFirst("^\\uFEFF?\\s*+", "").length();
        if (skipped == text.length()) {
            throw new XmlException("the file is empty; relayctl config makes a working one", 0, 0);
        }
        try {
            XMLStreamReader2 reader = (XMLStreamReader2)
                    factory(text.length()).createXMLStreamReader(new StringReader(text.substring(skipped)));
            while (reader.next() != XMLStreamConstants.START_ELEMENT) {
                // Comments and the DOCTYPE say nothing.
            }
            XmlElement root = element(reader, text, skipped);
            while (reader.hasNext()) {
                reader.next();
            }
            return new XmlDocument(text, root);
        } catch (XMLStreamException e) {
            throw malformed(
                    e, (int) LINE_END.matcher(text).region(0, skipped).results().count());
        }
    }

    private static XMLInputFactory factory(int length) {
        XMLInputFactory factory = new XmlFactory().getXMLInputFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        // The early form never declares its sqlrelay: prefix.
        factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
        factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
        factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, MAX_DEPTH);
        // With the whole text in one buffer, the parser's offsets are exact.
        factory.setProperty(WstxInputProperties.P_INPUT_BUFFER_LENGTH, length + 4000);
        return factory;
    }

    private static XmlElement element(XMLStreamReader2 reader, String text, int skipped) throws XMLStreamException {
        String tag = reader.getLocalName();
        int contentStart = skipped + (int) reader.getLocationInfo().getEndingCharOffset();
        int start = text.lastIndexOf('<', contentStart - 1);
        List<XmlElement.Attribute> attributes = new ArrayList<>();
        // The parser gives attributes in order but without places; the tag is known to be well-formed by now.
        Matcher written = ATTRIBUTE.matcher(text).region(start, contentStart);
        for (int i = 0; i < reader.getAttributeCount() && written.find(); i++) {
            attributes.add(new XmlElement.Attribute(
                    written.group(1),
                    reader.getAttributeValue(i),
                    written.start(1),
                    written.start(2) + 1,
                    written.end(2) - 1));
        }
        List<XmlElement> children = new ArrayList<>();
        StringBuilder content = new StringBuilder();
        for (int event = reader.next(); event != XMLStreamConstants.END_ELEMENT; event = reader.next()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                children.add(element(reader, text, skipped));
            } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                content.append(reader.getText());
            }
        }
        int end = skipped + (int) reader.getLocationInfo().getEndingCharOffset();
        int contentEnd = end == contentStart ? end : text.lastIndexOf('<', end - 1);
        return new XmlElement(
                tag,
                List.copyOf(attributes),
                List.copyOf(children),
                content.toString().strip(),
                start,
                contentStart,
                contentEnd,
                end);
    }

    private static XmlException malformed(XMLStreamException failure, int linesSkipped) {
        @Nullable Location at = failure.getLocation();
        String message = "not well-formed XML: "
                + explain(
                        String.valueOf(failure.getMessage()).lines().findFirst().orElse(""));
        return at == null
                ? new XmlException(message, 0, 0)
                : new XmlException(message, at.getLineNumber() + linesSkipped, Math.max(1, at.getColumnNumber()));
    }

    /** The parser's own words may quote part of a password, so only those known not to are passed on. */
    private static String explain(String message) {
        if (HARMLESS_MESSAGE.matcher(message).lookingAt()) {
            return message;
        }
        if (message.contains("entity") || message.contains("missing name")) {
            return "write & as &amp; and < as &lt; (entities of your own are not expanded)";
        }
        if (message.contains("comment")) {
            return "a comment may not hold two dashes in a row";
        }
        if (message.contains("prolog") || message.contains("epilog")) {
            return "there is text outside <instances>; put it in a <!-- comment -->";
        }
        return "unexpected character; values go in straight quotes, with \" as &quot;, & as &amp; and < as &lt;";
    }

    public String text() {
        return text;
    }

    public XmlElement root() {
        return root;
    }

    /** The line that holds an offset, from 1. */
    public int line(int offset) {
        int found = Arrays.binarySearch(lineStarts, offset);
        return found >= 0 ? found + 1 : -found - 1;
    }

    public int offset(int line, int column) {
        return lineStarts[line - 1] + column - 1;
    }

    public int column(int offset) {
        return offset - lineStarts[line(offset) - 1] + 1;
    }
}
