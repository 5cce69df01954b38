package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import sqlrelay.core.Column;
import sqlrelay.core.Column.Flag;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.pgwire.RawText;

/** Turns RowDescription into columns, and remembers the names of the rarer types that a session has met. */
final class ColumnReader {
    private static final Set<Flag> PLAIN = Set.of(Flag.NULLABLE);
    private static final Set<Flag> BINARY = Set.of(Flag.NULLABLE, Flag.BINARY);
    private static final int MAX_FRACTION_DIGITS = 6;

    private final Map<Integer, String> typeNames = new HashMap<>();
    private final Set<Integer> unnamed = new HashSet<>();

    /** A type whose name is not known goes by its number, and {@link #hasUnnamedTypes} then says so. */
    List<Column> read(ByteBuf message) {
        unnamed.clear();
        PgReader reader = new PgReader(message);
        Column[] columns = new Column[reader.int16()];
        for (int index = 0; index < columns.length; index++) {
            String name = RawText.decode(reader.string());
            reader.skip(Integer.BYTES + Short.BYTES);
            int oid = reader.int32();
            int size = (short) reader.int16();
            int modifier = reader.int32();
            boolean isText = reader.int16() == 0;
            columns[index] = column(name, oid, Math.max(size, 0), modifier, isText);
        }
        return List.of(columns);
    }

    boolean hasUnnamedTypes() {
        return !unnamed.isEmpty();
    }

    /** The query for the missing names. They count as named from now on, so that it is asked only once. */
    String askForNames() {
        List<Integer> oids = new ArrayList<>(unnamed);
        oids.forEach(oid -> typeNames.put(oid, Integer.toUnsignedString(oid)));
        return oids.stream()
                .map(Integer::toUnsignedString)
                .collect(Collectors.joining(",", "select oid, typname from pg_catalog.pg_type where oid in (", ")"));
    }

    void learn(String oid, String name) {
        typeNames.put(Integer.parseUnsignedInt(oid), name);
    }

    private Column column(String name, int oid, int size, int modifier, boolean isText) {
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
        String typeName = known == null ? rareName(oid) : known.catalogName();
        return new Column(
                name, "", type, typeName, length, precision, scale, type == ValueType.BINARY ? BINARY : PLAIN);
    }

    private String rareName(int oid) {
        String name = typeNames.get(oid);
        if (name != null) {
            return name;
        }
        unnamed.add(oid);
        return Integer.toUnsignedString(oid);
    }
}
