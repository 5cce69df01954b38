package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.sqlite.ProgressHandler;
import org.sqlite.core.Codes;
import org.sqlite.core.CoreResultSet;
import org.sqlite.core.CoreStatement;
import sqlrelay.core.Column;
import sqlrelay.core.Column.Flag;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.SqlText;

/** A SQLite result. Its columns are typed by their declarations, widened to hold the first rows. */
final class SqliteRows implements Rows {
    private static final int LOOK_AHEAD_BYTES = 1 << 20;
    private static final int BYTES_PER_VALUE = 24;

    /** How many steps of SQLite's virtual machine a description may spend on looking at rows. */
    private static final int PROBE_STEPS = 100_000;

    /** For each column: not null, primary key, autoincrement. */
    private static final DriverField<boolean[][]> CONSTRAINTS =
            new DriverField<>(CoreResultSet.class, "meta", boolean[][].class);

    private final PreparedStatement statement;
    private final CoreStatement core;
    private final SqlText sql;
    private final SqliteDeclaration[] declarations;
    private final ValueType[] types;
    private final Deque<byte[][]> ahead = new ArrayDeque<>();
    private List<Column> columns = List.of();
    private @Nullable ResultSet unread;
    private boolean valuesMustFit;

    SqliteRows(PreparedStatement statement, SqlText sql) throws SQLException {
        this.statement = statement;
        this.sql = sql;
        core = statement.unwrap(CoreStatement.class);
        String[] declared = declarations(statement);
        declarations = new SqliteDeclaration[declared.length];
        Arrays.setAll(declarations, index -> SqliteDeclaration.of(declared[index]));
        types = new ValueType[declarations.length];
        Arrays.setAll(types, index -> declarations[index].type());
    }

    /** Each column's declared type, which is empty for an expression. */
    static String[] declarations(PreparedStatement statement) throws SQLException {
        return statement.unwrap(CoreStatement.class).pointer.safeRun((db, pointer) -> {
            String[] names = new String[db.column_count(pointer)];
            for (int index = 0; index < names.length; index++) {
                names[index] = Objects.requireNonNullElse(db.column_decltype(pointer, index), "");
            }
            return names;
        });
    }

    Rows read(ResultSet rows, boolean mustFit) throws SQLException {
        valuesMustFit = mustFit;
        lookAhead(rows);
        inferUntyped(List.of());
        columns = makeColumns();
        return this;
    }

    /** The columns of a statement that has not run. A query is sampled, which in SQLite changes nothing. */
    List<Column> describe(List<ValueType> parameters) throws SQLException {
        inferUntyped(parameters);
        // Taken first, because the driver forgets the statement if sampling it fails.
        List<Column> declared = makeColumns();
        if (!sql.isQuery() || !Arrays.asList(types).contains(ValueType.UNKNOWN)) {
            return declared;
        }
        ProgressHandler.setHandler(core.conn, PROBE_STEPS, new ProgressHandler() {
            @Override
            protected int progress() {
                return 1;
            }
        });
        try (ResultSet rows = statement.executeQuery()) {
            lookAhead(rows);
        } catch (SQLException tooLongOrNeedsValues) {
            ahead.clear(); // The rows seen so far have had their say.
        } finally {
            ProgressHandler.clearHandler(core.conn);
        }
        return IntStream.range(0, types.length)
                .mapToObj(index -> retyped(declared.get(index), index))
                .toList();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public byte @Nullable [][] next() throws SQLException {
        if (!ahead.isEmpty()) {
            return ahead.remove();
        }
        return unread != null && unread.next() ? currentRow(false) : null;
    }

    private void lookAhead(ResultSet rows) throws SQLException {
        for (long bytes = 0; bytes < LOOK_AHEAD_BYTES; ) {
            if (!rows.next()) {
                return;
            }
            byte[][] row = currentRow(true);
            ahead.add(row);
            for (byte[] value : row) {
                bytes += BYTES_PER_VALUE + (value == null ? 0 : value.length);
            }
        }
        unread = rows;
    }

    private byte[][] currentRow(boolean mayWiden) throws SQLException {
        return core.pointer.safeRun((db, pointer) -> {
            byte[][] values = new byte[types.length][];
            for (int index = 0; index < values.length; index++) {
                int storage = db.column_type(pointer, index);
                if (storage == Codes.SQLITE_NULL) {
                    continue;
                }
                values[index] = switch (storage) {
                    case Codes.SQLITE_INTEGER ->
                        Long.toString(db.column_long(pointer, index)).getBytes(UTF_8);
                    case Codes.SQLITE_BLOB -> db.column_blob(pointer, index);
                    default -> {
                        String text = db.column_text(pointer, index);
                        // SQLite stores any bytes as text, and the program that wrote them expects them back.
                        boolean mayBeAltered = !valuesMustFit && text.indexOf('\uFFFD') >= 0;
                        yield mayBeAltered ? db.column_blob(pointer, index) : text.getBytes(UTF_8);
                    }
                };
                if (!SqliteTypes.holds(types[index], storage, values[index])) {
                    onMisfit(index, storage, mayWiden);
                }
            }
            return values;
        });
    }

    private void onMisfit(int index, int storage, boolean mayWiden) {
        if (mayWiden) {
            types[index] = SqliteTypes.common(types[index], SqliteTypes.ofStorage(storage));
        } else if (valuesMustFit
                && sql.isQuery()
                && (types[index] != ValueType.UNKNOWN || storage == Codes.SQLITE_BLOB)) {
            throw new RelayError(
                            ErrorKind.DATABASE,
                            "column \"%s\" was sent as %s, but a later row holds a %s value that does not fit"
                                    .formatted(
                                            columns.get(index).name(),
                                            columns.get(index).typeName(),
                                            SqliteTypes.name(SqliteTypes.ofStorage(storage))),
                            "",
                            "CAST the column to one type, such as TEXT.")
                    .withCodes("42804", Codes.SQLITE_MISMATCH);
        }
    }

    private void inferUntyped(List<ValueType> parameters) {
        if (Arrays.asList(types).contains(ValueType.UNKNOWN)) {
            List<ValueType> inferred = SqliteInference.columns(core.conn, sql.text(), types.length, parameters);
            Arrays.setAll(types, index -> types[index] == ValueType.UNKNOWN ? inferred.get(index) : types[index]);
        }
    }

    private List<Column> makeColumns() throws SQLException {
        List<Column> made = new ArrayList<>();
        for (int index = 0; index < types.length; index++) {
            int at = index;
            String table = core.pointer.safeRun((db, pointer) -> db.column_table_name(pointer, at));
            Column column = new Column(
                    core.pointer.safeRun((db, pointer) -> db.column_name(pointer, at)),
                    Objects.requireNonNullElse(table, ""),
                    ValueType.UNKNOWN,
                    "",
                    0,
                    declarations[index].precision(),
                    declarations[index].scale(),
                    table == null ? Set.of(Flag.NULLABLE) : flags(index));
            made.add(retyped(column, index));
        }
        return made;
    }

    private Column retyped(Column column, int index) {
        ValueType type = types[index];
        String declared = declarations[index].name();
        return new Column(
                column.name(),
                column.table(),
                type,
                declared.isEmpty() ? SqliteTypes.name(type) : declared,
                type == ValueType.BIGINT || type == ValueType.DOUBLE ? 8 : column.precision(),
                column.precision(),
                column.scale(),
                column.flags());
    }

    private Set<Flag> flags(int index) throws SQLException {
        CoreResultSet meta = (CoreResultSet) statement.getMetaData();
        meta.checkMeta();
        boolean[] constraints = CONSTRAINTS.of(meta)[index];
        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        JdbcTypes.addIf(flags, Flag.NULLABLE, !constraints[0]);
        JdbcTypes.addIf(flags, Flag.PRIMARY_KEY, constraints[1]);
        JdbcTypes.addIf(flags, Flag.AUTO_INCREMENT, constraints[2]);
        JdbcTypes.addIf(flags, Flag.BINARY, types[index] == ValueType.BINARY);
        return flags;
    }
}
