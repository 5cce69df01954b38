package sqlrelay.daemons.frontend.sqlrclient;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.client.protocol.ColumnTypes;
import sqlrelay.client.protocol.Extension;
import sqlrelay.core.Column;
import sqlrelay.daemons.database.Database;

/** Writes a result's columns: as they are for the extension, and as the original described them for its clients. */
final class ColumnDescriptions {
    private static final Column.Flag[] FLAGS = {
        Column.Flag.NULLABLE,
        Column.Flag.PRIMARY_KEY,
        Column.Flag.UNIQUE,
        Column.Flag.PART_OF_KEY,
        Column.Flag.UNSIGNED,
        Column.Flag.ZERO_FILLED,
        Column.Flag.BINARY,
        Column.Flag.AUTO_INCREMENT
    };
    private static final long MOST_LENGTH = Integer.MAX_VALUE;
    private static final int NEWEST_OLD_TYPE = 190;

    private ColumnDescriptions() {}

    /** Whether types travel as names, and not as ids. */
    static boolean namesTypes(Profile profile, Dialect dialect) {
        if (dialect.isExtended()) {
            return true;
        }
        return profile.database() == Database.POSTGRESQL
                && switch (profile.typeMangling()) {
                    case NONE -> dialect.isOld();
                    case STANDARD -> false;
                    case LOOKUP -> true;
                };
    }

    static void write(ByteBuf out, List<Column> columns, Profile profile, Dialect dialect) {
        boolean named = namesTypes(profile, dialect);
        TextEncoding encoding = profile.encoding(dialect);
        for (Column actual : columns) {
            Column column = dialect.isExtended() ? actual : OriginalColumns.of(actual, profile, dialect);
            encoding.s16(out, column.name(), Wire.S16_BYTES);
            if (named) {
                Wire.s16(out, column.typeName());
            } else {
                out.writeShort(typeId(column, dialect));
            }
            out.writeInt((int) Math.min(column.length(), MOST_LENGTH));
            out.writeInt(column.precision()).writeInt(column.scale());
            for (Column.Flag flag : FLAGS) {
                out.writeShort(column.is(flag) ? 1 : 0);
            }
            if (dialect.hasVersion(2)) {
                encoding.s16(out, column.table(), Wire.S16_BYTES);
            }
            if (dialect.isExtended()) {
                out.writeShort(Extension.code(column.type()));
            }
        }
    }

    private static int typeId(Column column, Dialect dialect) {
        int id = OriginalColumns.typeId(column);
        boolean known = dialect.hasVersion(2) && !(dialect.isOld() && id > NEWEST_OLD_TYPE);
        return known ? id : ColumnTypes.forVersion1(id);
    }
}
