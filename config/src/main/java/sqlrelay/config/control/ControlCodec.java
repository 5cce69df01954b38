package sqlrelay.config.control;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The control API's records as JSON. It uses Jackson's streaming layer alone, because loading the object mapper would
 * double the time that {@code relayctl status} takes.
 */
public final class ControlCodec {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    private static final ClassValue<RecordComponent[]> COMPONENTS = new ClassValue<>() {
        @Override
        protected RecordComponent[] computeValue(Class<?> type) {
            return type.getRecordComponents();
        }
    };

    private ControlCodec() {}

    public static void write(Record message, OutputStream out) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)) {
            writeValue(message, json);
            json.writeRaw('\n');
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("not a control message: " + message.getClass(), e);
        }
    }

    /** Reads one message. Only {@link ControlReply} may have null fields. */
    public static <T extends Record> T read(Class<T> type, InputStream in) throws IOException {
        try (JsonParser json = JSON.createParser(in)) {
            json.nextToken();
            return type.cast(readRecord(type, json));
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw new IOException("not a " + type.getSimpleName(), e);
        }
    }

    private static void writeValue(@Nullable Object value, JsonGenerator json)
            throws IOException, ReflectiveOperationException {
        if (value instanceof Record message) {
            json.writeStartObject();
            for (RecordComponent component : COMPONENTS.get(message.getClass())) {
                json.writeFieldName(component.getName());
                writeValue(component.getAccessor().invoke(message), json);
            }
            json.writeEndObject();
        } else if (value instanceof List<?> list) {
            json.writeStartArray();
            for (Object element : list) {
                writeValue(element, json);
            }
            json.writeEndArray();
        } else if (value instanceof long[] numbers) {
            json.writeArray(numbers, 0, numbers.length);
        } else {
            json.writeObject(value instanceof Enum<?> constant ? constant.name() : value);
        }
    }

    private static Object readRecord(Class<?> type, JsonParser json) throws IOException, ReflectiveOperationException {
        expect(JsonToken.START_OBJECT, json);
        RecordComponent[] components = COMPONENTS.get(type);
        Object[] values = new Object[components.length];
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            boolean isNull = json.nextToken() == JsonToken.VALUE_NULL;
            for (int i = 0; i < components.length && !isNull; i++) {
                if (components[i].getName().equals(name)) {
                    values[i] = readValue(components[i].getGenericType(), json);
                }
            }
            json.skipChildren();
        }
        Class<?>[] types = new Class<?>[components.length];
        for (int i = 0; i < components.length; i++) {
            types[i] = components[i].getType();
            if (values[i] == null && type != ControlReply.class) {
                throw new JsonParseException(json, "the field \"" + components[i].getName() + "\" is missing");
            }
        }
        return type.getDeclaredConstructor(types).newInstance(values);
    }

    private static Object readValue(Type generic, JsonParser json) throws IOException, ReflectiveOperationException {
        if (generic instanceof ParameterizedType list) {
            return readList(list.getActualTypeArguments()[0], json);
        }
        Class<?> type = (Class<?>) generic;
        if (type == long.class) {
            return json.getLongValue();
        } else if (type == int.class) {
            return json.getIntValue();
        } else if (type == boolean.class) {
            return json.getBooleanValue();
        } else if (type == long[].class) {
            List<Object> boxed = readList(long.class, json);
            long[] numbers = new long[boxed.size()];
            for (int i = 0; i < numbers.length; i++) {
                numbers[i] = (Long) boxed.get(i);
            }
            return numbers;
        } else if (type.isRecord()) {
            return readRecord(type, json);
        }
        expect(JsonToken.VALUE_STRING, json);
        return type.isEnum() ? readConstant(type, json) : json.getText();
    }

    private static Object readConstant(Class<?> type, JsonParser json) throws IOException {
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(json.getText())) {
                return constant;
            }
        }
        throw new JsonParseException(json, "unknown " + type.getSimpleName() + " \"" + json.getText() + "\"");
    }

    private static List<Object> readList(Type element, JsonParser json)
            throws IOException, ReflectiveOperationException {
        expect(JsonToken.START_ARRAY, json);
        List<Object> list = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            list.add(readValue(element, json));
        }
        return list;
    }

    private static void expect(JsonToken token, JsonParser json) throws JsonParseException {
        if (json.currentToken() != token) {
            throw new JsonParseException(json, "expected " + token + " but found " + json.currentToken());
        }
    }
}
