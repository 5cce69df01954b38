package sqlrelay.daemons.frontend.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.netty.handler.codec.http.HttpUtil;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.format.Json;
import sqlrelay.daemons.endpoints.plan.Input;

/** Reads the fields of a request's body. */
final class Bodies {
    static final byte[] NONE = {};
    static final String JSON_REQUEST = "application/jsonrequest";

    private static final String FORM = "application/x-www-form-urlencoded";
    private static final Pattern BEYOND_ASCII = Pattern.compile("%[89a-fA-F]|[^\\x00-\\x7f]");

    /** No database has so many columns in a table. */
    private static final int MOST_FIELDS = 10_000;

    interface JsonReader<T> {
        /** Starts at the document's first token, and stops at its last. */
        T read(JsonParser json) throws IOException;
    }

    private Bodies() {}

    /** The type alone, in lower case. A body without one is a form. */
    static String typeOf(@Nullable String contentType) {
        return contentType == null
                ? FORM
                : contentType.split(";", -1)[0].strip().toLowerCase(Locale.ROOT);
    }

    static boolean isJson(@Nullable String contentType) {
        String type = typeOf(contentType);
        return type.equals(Reply.JSON) || type.equals(JSON_REQUEST) || type.endsWith("+json");
    }

    static Map<String, Input> fields(@Nullable String contentType, byte[] body) {
        if (body.length == 0) {
            return Map.of();
        }
        if (isJson(contentType)) {
            return json(body, Bodies::flatObject);
        }
        CharSequence charset = contentType == null ? null : HttpUtil.getCharsetAsSequence(contentType);
        if (!typeOf(contentType).equals(FORM)) {
            throw new Refusal(415, "The body must be " + FORM + " or " + Reply.JSON + ".");
        }
        String form = new String(body, ISO_8859_1);
        if (form.startsWith("{") || form.startsWith("[")) {
            throw malformed("The body was sent as a form. For JSON, add Content-Type: " + Reply.JSON + ".");
        }
        // Some libraries name Latin-1 whatever they send. In ASCII that makes no difference.
        if (charset != null
                && !charset.toString().matches("(?i)\"?utf-?8\"?\\s*")
                && BEYOND_ASCII.matcher(form).find()) {
            throw new Refusal(415, "A form must be in UTF-8.");
        }
        return Url.pairs(form);
    }

    static <T> T json(byte[] body, JsonReader<T> reader) {
        try (JsonParser json = Json.FACTORY.createParser(body)) {
            json.nextToken();
            T result = reader.read(json);
            if (json.nextToken() != null) {
                throw malformed("There is more after the end of the JSON document.");
            }
            return result;
        } catch (IOException failure) {
            JsonLocation at = failure instanceof JsonProcessingException known ? known.getLocation() : null;
            throw malformed("The body is not well-formed JSON in UTF-8"
                    + (at == null ? "." : ": see line %d, column %d.".formatted(at.getLineNr(), at.getColumnNr())));
        }
    }

    /** A number keeps its digits, as it is never parsed here. */
    static Map<String, Input> flatObject(JsonParser json) throws IOException {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            throw malformed("The fields must be one JSON object.");
        }
        Map<String, Input> fields = new LinkedHashMap<>();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            if (token == null || token.isStructStart()) {
                throw malformed("Field " + Refusal.quoted(name) + " must be a string, a number, true, false or null.");
            }
            String text = json.getText();
            if (!UTF_8.newEncoder().canEncode(text)) {
                throw malformed("Field " + Refusal.quoted(name) + " has half of a surrogate pair.");
            }
            fields.put(name, new Input(token == JsonToken.VALUE_NULL ? null : text.getBytes(UTF_8), true));
            requireFewFields(fields);
        }
        return fields;
    }

    static void requireFewFields(Map<String, Input> fields) {
        if (fields.size() > MOST_FIELDS) {
            throw new Refusal(413, "A request may have at most " + MOST_FIELDS + " fields.");
        }
    }

    static Refusal malformed(String why) {
        return new Refusal(400, "Bad request.\n" + why);
    }
}
