package sqlrelay.daemons.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Objects;
import org.slf4j.event.KeyValuePair;
import sqlrelay.config.control.Table;

/** An event as text or as a JSON object. Either way, what a client sent can't pass for another event's line. */
final class LineLayout extends LayoutBase<ILoggingEvent> {
    private static final JsonFactory JSON = new JsonFactory();
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

    private final Logging.Format format;

    LineLayout(Logging.Format format) {
        this.format = format;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
        List<KeyValuePair> fields = Objects.requireNonNullElse(event.getKeyValuePairs(), List.of());
        String trace = ThrowableProxyUtil.asString(event.getThrowableProxy());
        return switch (format) {
            case TEXT -> text(event, fields, trace);
            case JSON -> json(event, fields, trace);
        };
    }

    private static String text(ILoggingEvent event, List<KeyValuePair> fields, String trace) {
        StringBuilder line = new StringBuilder(
                "%s %-5s %s".formatted(TIME.format(event.getInstant()), event.getLevel(), event.getFormattedMessage()));
        fields.forEach(field -> line.append(' ').append(field.key).append('=').append(field.value));
        StringBuilder text = new StringBuilder(Table.printable(line.toString())).append('\n');
        trace.lines()
                .forEach(frame ->
                        text.append("  ").append(Table.printable(frame)).append('\n'));
        return text.toString();
    }

    private static String json(ILoggingEvent event, List<KeyValuePair> fields, String trace) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("time", TIME.format(event.getInstant()));
            json.writeStringField("level", event.getLevel().toString());
            json.writeStringField("logger", event.getLoggerName());
            json.writeStringField("message", event.getFormattedMessage());
            for (KeyValuePair field : fields) {
                boolean plain = field.value instanceof Number || field.value instanceof Boolean;
                json.writeObjectField(field.key, plain ? field.value : String.valueOf(field.value));
            }
            if (!trace.isEmpty()) {
                json.writeStringField("trace", trace);
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }
}
