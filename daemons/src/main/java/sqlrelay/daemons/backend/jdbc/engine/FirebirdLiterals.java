package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.Request;

/** Casts each parameter to its literal's kind, which leaves the conversion to the column's type to the server. */
final class FirebirdLiterals {
    private static final int LONGEST_CONVERTED = 40;
    private static final int SHORT_TEXT = 255;
    private static final int LONG_TEXT = 4096;

    private FirebirdLiterals() {}

    /**
     * Null if a value may be too long for its column, since Firebird then treats a literal and a parameter differently.
     *
     * @param knownRoom what {@link #readRoom} gave for each text
     */
    static @Nullable Request lift(
            LiteralInsert insert, boolean wantsKeys, Connection jdbc, Map<String, int[]> knownRoom)
            throws SQLException {
        String bare = insert.text(value -> "?");
        int[] room = knownRoom.get(bare);
        if (room == null) {
            room = readRoom(jdbc, bare);
            knownRoom.put(bare, room);
        }
        for (int index = 0; index < room.length; index++) {
            if (length(insert.values().get(index)) > room[index]) {
                return null;
            }
        }
        return Request.of(insert.text(FirebirdLiterals::cast), insert.values(), wantsKeys);
    }

    private static String cast(Value value) {
        if (value.type() == ValueType.VARCHAR) {
            return "cast(? as varchar(" + (length(value) <= SHORT_TEXT ? SHORT_TEXT : LONG_TEXT) + "))";
        }
        if (value.type() == ValueType.DECIMAL) {
            int scale = length(value) - String.valueOf(value.text()).indexOf('.') - 1;
            return "cast(? as numeric(18, " + scale + "))";
        }
        return "cast(? as bigint)";
    }

    private static int length(Value value) {
        byte[] bytes = value.bytes();
        return bytes == null ? 0 : bytes.length;
    }

    /** How many bytes of text each parameter's column is sure to take. */
    private static int[] readRoom(Connection jdbc, String insert) throws SQLException {
        try (PreparedStatement statement = jdbc.prepareStatement(insert)) {
            ParameterMetaData meta = statement.getParameterMetaData();
            int[] room = new int[meta.getParameterCount()];
            for (int index = 0; index < room.length; index++) {
                room[index] = switch (meta.getParameterType(index + 1)) {
                    case Types.CHAR, Types.VARCHAR, Types.BINARY, Types.VARBINARY ->
                        Math.min(LONG_TEXT, meta.getPrecision(index + 1));
                    case Types.LONGVARCHAR, Types.LONGVARBINARY -> LONG_TEXT;
                    default -> LONGEST_CONVERTED;
                };
            }
            return room;
        }
    }
}
