package sqlrelay.daemons.endpoints.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes maps, lists and plain values as a JSON document. */
public final class Json {
    public static final JsonFactory FACTORY = new JsonFactory();

    /** Text that is JSON already. */
    public record Verbatim(String text) {}

    private Json() {}

    /** An object from names and values in turn, in that order. */
    public static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int at = 0; at < namesAndValues.length; at += 2) {
            object.put((String) namesAndValues[at], namesAndValues[at + 1]);
        }
        return object;
    }

    public static Page page(Object document) {
        Page page = new Page();
        try (JsonGenerator out = FACTORY.createGenerator(page).useDefaultPrettyPrinter()) {
            write(document, out);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        page.write('\n');
        return page;
    }

    private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
        if (value instanceof Map<?, ?> object) {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : object.entrySet()) {
                out.writeFieldName((String) entry.getKey());
                write(entry.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> array) {
            out.writeStartArray();
            for (Object element : array) {
                write(element, out);
            }
            out.writeEndArray();
        } else if (value instanceof Verbatim json) {
            out.writeRawValue(json.text);
        } else {
            out.writeObject(value);
        }
    }
}
