package sqlrelay.daemons.endpoints.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * A value as the request has it.
 *
 * @param bytes null for JSON's null
 * @param isJson whether it was JSON, which has to spell binary data in hex
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Input(byte @Nullable [] bytes, boolean isJson) {
    public static Input of(@Nullable String text) {
        return new Input(text == null ? null : text.getBytes(UTF_8), false);
    }
}
