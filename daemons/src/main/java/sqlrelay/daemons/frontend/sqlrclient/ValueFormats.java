package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.pgwire.Bytea;

/** The few values that the original spelled differently from the database, and that its programs parse that way. */
final class ValueFormats {
    private static final int FIREBIRD_DECIMALS = 4;
    private static final int FIREBIRD_LONGEST_CHAR = 32_767;

    private ValueFormats() {}

    /** For each column its format, or null for none; empty where no column can have one. */
    static List<@Nullable UnaryOperator<byte[]>> of(List<Column> columns, Profile profile, Dialect dialect) {
        boolean encodesBytea = profile.database() == Database.POSTGRESQL
                && !profile.decodesBlobs().orElse(!dialect.isOld());
        boolean isFirebird = profile.database() == Database.FIREBIRD;
        TextEncoding encoding = profile.encoding(dialect);
        if (dialect.isExtended() || !(encodesBytea || isFirebird || encoding.converts())) {
            return List.of();
        }
        List<@Nullable UnaryOperator<byte[]>> formats = new ArrayList<>();
        for (Column column : columns) {
            ValueType type = column.type();
            if (type == ValueType.BINARY) {
                formats.add(encodesBytea ? ValueFormats::bytea : null);
            } else if (isFirebird && (type == ValueType.REAL || type == ValueType.DOUBLE)) {
                formats.add(ValueFormats::firebirdFloat);
            } else if (isFirebird && type == ValueType.DATE) {
                formats.add(ValueFormats::firebirdDate);
            } else {
                formats.add(encoding.converts() ? encoding::fromUtf8 : null);
            }
        }
        return formats;
    }

    /** Firebird filled an output string to its capacity, as it does a CHAR. */
    static byte[] outputString(byte[] value, long capacity, Profile profile, Dialect dialect) {
        int size = (int) Math.min(capacity, FIREBIRD_LONGEST_CHAR);
        if (dialect.isExtended() || profile.database() != Database.FIREBIRD || value.length >= size) {
            return value;
        }
        byte[] filled = Arrays.copyOf(value, size);
        Arrays.fill(filled, value.length, size, (byte) ' ');
        return filled;
    }

    private static byte[] bytea(byte[] value) {
        ByteBuf text = Unpooled.buffer();
        Bytea.encode(value, text);
        return ByteBufUtil.getBytes(text);
    }

    /** Pads as the original did, but never rounds. */
    private static byte[] firebirdFloat(byte[] value) {
        String text = new String(value, UTF_8);
        if (!Double.isFinite(Double.parseDouble(text))) {
            return value;
        }
        BigDecimal number = new BigDecimal(text);
        return number.setScale(Math.max(number.scale(), FIREBIRD_DECIMALS), RoundingMode.UNNECESSARY)
                .toPlainString()
                .getBytes(UTF_8);
    }

    private static byte[] firebirdDate(byte[] value) {
        return new String(value, UTF_8).replace('-', ':').getBytes(UTF_8);
    }
}
