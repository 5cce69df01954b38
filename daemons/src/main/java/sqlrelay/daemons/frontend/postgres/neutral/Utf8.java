package sqlrelay.daemons.frontend.postgres.neutral;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Strict decoding, so that a wrongly encoded byte is refused rather than stored as another character. */
final class Utf8 {
    private Utf8() {}

    static boolean isValid(byte[] bytes) {
        return ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8);
    }

    static byte[] checked(byte[] bytes) {
        if (!isValid(bytes)) {
            throw Errors.of("22021", "invalid byte sequence for encoding \"UTF8\"");
        }
        return bytes;
    }

    static String decode(String raw) {
        return new String(checked(raw.getBytes(ISO_8859_1)), UTF_8);
    }
}
