package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.client.protocol.BindType;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.daemons.frontend.sqlrclient.Message.Bind;
import sqlrelay.daemons.frontend.sqlrclient.Message.Binds;

/** The character set that a client speaks. Sessions speak UTF-8, and data that can't be converted is an error. */
record TextEncoding(Charset charset) {
    static final TextEncoding UNCONVERTED = new TextEncoding(UTF_8);

    private static final Logger LOG = LoggerFactory.getLogger(TextEncoding.class);
    private static final Set<String> UNCONVERTED_NAMES =
            Set.of("", "UNICODE", "UNICODE_FSS", "SQL_ASCII", "NONE", "AUTO");
    private static final Set<Integer> TEXT_BINDS = Set.of(BindType.STRING, BindType.CLOB, BindType.ARRAY);

    /** By PostgreSQL's or Firebird's name for it. */
    static TextEncoding named(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        try {
            return UNCONVERTED_NAMES.contains(upper)
                    ? UNCONVERTED
                    : new TextEncoding(Charset.forName(upper.replaceFirst("^(WIN|DOS)(?=\\d)", "CP")
                            .replaceFirst("^ISO_?8859_", "ISO-8859-")
                            .replaceFirst("^KOI8(?=[RU])", "KOI8-")));
        } catch (IllegalArgumentException unknown) {
            LOG.warn("Java has no character set {}, so the original's clients must speak UTF-8", name);
            return UNCONVERTED;
        }
    }

    boolean converts() {
        return !charset.equals(UTF_8);
    }

    byte[] toUtf8(byte[] text) {
        try {
            return converts()
                    ? charset.newDecoder()
                            .decode(ByteBuffer.wrap(text))
                            .toString()
                            .getBytes(UTF_8)
                    : text;
        } catch (CharacterCodingException invalid) {
            throw unconvertible("the request's text is not valid " + charset, "22021");
        }
    }

    Binds toUtf8(Binds binds) {
        return converts() ? new Binds(toUtf8(binds.inputs()), binds.outputs(), toUtf8(binds.inOuts())) : binds;
    }

    private List<Bind> toUtf8(List<Bind> binds) {
        return binds.stream().map(this::toUtf8).toList();
    }

    private Bind toUtf8(Bind bind) {
        byte[] bytes = bind.value().bytes();
        return bytes == null || !TEXT_BINDS.contains(bind.type())
                ? bind
                : new Bind(bind.name(), bind.type(), new Value(bind.value().type(), toUtf8(bytes)), bind.capacity());
    }

    byte[] fromUtf8(byte[] text) {
        if (!converts()) {
            return text;
        }
        try {
            return ByteBufUtil.getBytes(
                    Unpooled.wrappedBuffer(charset.newEncoder().encode(CharBuffer.wrap(new String(text, UTF_8)))));
        } catch (CharacterCodingException unmappable) {
            throw unconvertible("a value has a character that " + charset + " lacks", "22P05");
        }
    }

    /** Writes a name or a message, in which a question mark may stand for a character. */
    ByteBuf s16(ByteBuf out, String text, int mostBytes) {
        if (!converts()) {
            return Wire.s16(out, text, mostBytes);
        }
        byte[] bytes = text.getBytes(charset);
        int length = Math.min(bytes.length, mostBytes);
        return out.writeShort(length).writeBytes(bytes, 0, length);
    }

    private static RelayError unconvertible(String what, String sqlState) {
        return new RelayError(ErrorKind.INVALID_INPUT, what, "", "Check charset in the relay's connect string.")
                .withCodes(sqlState, 0);
    }
}
