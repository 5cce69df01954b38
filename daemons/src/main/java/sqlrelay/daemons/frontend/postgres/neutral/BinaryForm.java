package sqlrelay.daemons.frontend.postgres.neutral;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.util.NetUtil;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pgwire.Bytea;
import sqlrelay.daemons.pgwire.PgType;

/** Turns a value of one type from PostgreSQL's text into its binary format. */
public interface BinaryForm {
    /** Also that of an enum. */
    BinaryForm TEXT = (text, out) -> out.writeCharSequence(text, UTF_8);

    /** Throws an IllegalArgumentException, ArithmeticException or DateTimeException if the text is no such value. */
    void write(String text, ByteBuf out);

    /** Null if the relay doesn't know the type's format. */
    static @Nullable BinaryForm of(@Nullable PgType type) {
        if (type == null) {
            return null;
        }
        return switch (type) {
            case TEXT, VARCHAR, BPCHAR, NAME, JSON, XML, UNKNOWN, REFCURSOR, VOID -> TEXT;
            case BOOL -> (text, out) -> out.writeBoolean(RowWriter.truth(text));
            case BYTEA -> (text, out) -> out.writeBytes(Bytea.decode(text.getBytes(UTF_8)));
            case CHAR -> (text, out) -> out.writeByte(text.isEmpty() ? 0 : oneByte(text));
            case INT2 -> (text, out) -> out.writeShort(Short.parseShort(text));
            case INT4 -> (text, out) -> out.writeInt(Integer.parseInt(text));
            case INT8 -> (text, out) -> out.writeLong(Long.parseLong(text));
            case OID -> (text, out) -> out.writeInt(Integer.parseUnsignedInt(text));
            case FLOAT4 -> (text, out) -> out.writeFloat(Float.parseFloat(text));
            case FLOAT8 -> (text, out) -> out.writeDouble(Double.parseDouble(text));
            case NUMERIC -> Numerics::write;
            case UUID -> BinaryForm::writeUuid;
            case JSONB -> (text, out) -> TEXT.write(text, out.writeByte(ParameterValues.JSONB_VERSION));
            case DATE, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ -> (text, out) -> DateTimes.write(text, type, out);
            case INTERVAL -> Intervals::write;
            case INET, CIDR -> (text, out) -> writeAddress(text, type == PgType.CIDR, out);
            case BIT, VARBIT -> BinaryForm::writeBits;
            case MONEY, RECORD, _INT4, _INT8, _TEXT, _VARCHAR -> null;
        };
    }

    /** The form of an array of these. */
    default BinaryForm inArray(int elementOid) {
        return (text, out) -> new ArrayText(text, this, out).write(elementOid);
    }

    private static int oneByte(String text) {
        return text.length() == 1 ? text.charAt(0) : Integer.parseInt(text.substring(1), 8);
    }

    private static void writeUuid(String text, ByteBuf out) {
        UUID uuid = UUID.fromString(text);
        out.writeLong(uuid.getMostSignificantBits()).writeLong(uuid.getLeastSignificantBits());
    }

    /** The families are PostgreSQL's own: 2 for IPv4, and 3 for IPv6. */
    private static void writeAddress(String text, boolean isNetwork, ByteBuf out) {
        String[] parts = text.split("/", 2);
        byte[] address = NetUtil.createByteArrayFromIpAddressString(parts[0]);
        if (address == null) {
            throw new IllegalArgumentException("not an address");
        }
        out.writeByte(address.length == Integer.BYTES ? 2 : 3);
        out.writeByte(parts.length == 1 ? Byte.SIZE * address.length : Integer.parseInt(parts[1]));
        out.writeBoolean(isNetwork).writeByte(address.length).writeBytes(address);
    }

    private static void writeBits(String text, ByteBuf out) {
        out.writeInt(text.length());
        for (int at = 0; at < text.length(); at += Byte.SIZE) {
            String bits = text.substring(at, Math.min(at + Byte.SIZE, text.length()));
            out.writeByte(Integer.parseInt(bits, 2) << (Byte.SIZE - bits.length()));
        }
    }
}
