package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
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

    private ValueFormats() {}

    /** For each column its format, or null for none; empty where no column can have one. */
    static List<@Nullable UnaryOperator<byte[]>> of(List<Column> columns, Profile profile, Dialect dialect) {
        boolean encodesBytea = profile.database() == Database.POSTGRESQL
                && !profile.decodesBlobs().orElse(!dialect.isOld());
        if (dialect.isExtended() || !(encodesBytea || profile.database() == Database.FIREBIRD)) {
            return List.of();
        }
        List<@Nullable UnaryOperator<byte[]>> formats = new ArrayList<>();
        for (Column column : columns) {
            if (encodesBytea) {
                formats.add(column.type() == ValueType.BINARY ? ValueFormats::bytea : null);
            } else if (column.type() == ValueType.REAL || column.type() == ValueType.DOUBLE) {
                formats.add(ValueFormats::firebirdFloat);
            } else {
                formats.add(column.type() == ValueType.DATE ? ValueFormats::firebirdDate : null);
            }
        }
        return formats;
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
