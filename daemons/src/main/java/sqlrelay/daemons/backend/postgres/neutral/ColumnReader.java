package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Set;
import sqlrelay.core.Column;
import sqlrelay.core.Column.Flag;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgType;

/** Turns RowDescription into columns. */
final class ColumnReader {
    private static final Set<Flag> PLAIN = Set.of(Flag.NULLABLE);
    private static final Set<Flag> BINARY = Set.of(Flag.NULLABLE, Flag.BINARY);
    private static final int MAX_FRACTION_DIGITS = 6;

    private ColumnReader() {}

    static List<Column> read(ByteBuf message, CatalogNames names) {
        PgReader reader = new PgReader(message);
        Column[] columns = new Column[reader.int16()];
        for (int index = 0; index < columns.length; index++) {
            columns[index] = column(reader, names);
        }
        return List.of(columns);
    }

    private static Column column(PgReader reader, CatalogNames names) {
        String name = Utf8View.toText(reader.string());
        int table = reader.int32();
        boolean isNullable = names.isNullable(table, reader.int16());
        int oid = reader.int32();
        int size = Math.max((short) reader.int16(), 0);
        int modifier = reader.int32();
        boolean isText = reader.int16() == 0;
        PgType known = PgType.find(oid);
        // A binary cursor's values are in no form that we could promise.
        ValueType type = isText ? PgType.valueTypeOf(oid) : ValueType.UNKNOWN;
        int declared = Math.max(0, modifier - PgType.MODIFIER_OFFSET);
        int length = size;
        int precision = 0;
        int scale = 0;
        if (known == PgType.BPCHAR || known == PgType.VARCHAR) {
            length = declared;
        } else if (known == PgType.BIT || known == PgType.VARBIT) {
            length = Math.max(0, modifier);
        } else if (known == PgType.NUMERIC) {
            precision = declared >>> 16;
            scale = declared << 21 >> 21; // Eleven bits, with a sign.
            length = precision;
        } else if (known == PgType.TIME
                || known == PgType.TIMETZ
                || known == PgType.TIMESTAMP
                || known == PgType.TIMESTAMPTZ) {
            scale = modifier < 0 ? MAX_FRACTION_DIGITS : modifier;
        }
        String typeName = known == null ? names.type(oid) : known.catalogName();
        Set<Flag> flags = flags(isNullable, type == ValueType.BINARY);
        return new Column(name, names.table(table), type, typeName, length, precision, scale, flags);
    }

    private static Set<Flag> flags(boolean isNullable, boolean isBinary) {
        if (isNullable) {
            return isBinary ? BINARY : PLAIN;
        }
        return isBinary ? Set.of(Flag.BINARY) : Set.of();
    }
}
