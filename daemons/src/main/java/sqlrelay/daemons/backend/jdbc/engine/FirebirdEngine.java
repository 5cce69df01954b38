package sqlrelay.daemons.backend.jdbc.engine;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.firebirdsql.gds.ng.FbDatabase;
import org.firebirdsql.jdbc.AbstractFieldMetaData;
import org.firebirdsql.jdbc.FirebirdConnection;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.FloatText;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;

/** Firebird, which sends no text: numbers and times are written here, exactly and whatever the JVM's time zone. */
final class FirebirdEngine extends Engine {
    private static final int LONGEST_CONVERTED = 100;
    private static final Set<ValueType> TEXTS =
            Set.of(ValueType.CHAR, ValueType.VARCHAR, ValueType.TEXT, ValueType.BINARY, ValueType.UNKNOWN);

    private static final Duration UNDER_WAY = Duration.ofMillis(100);

    /** About ten seconds' worth. */
    private static final int MOST_CANCELS = 200;

    /** A second cancel sent too soon would hit the rollback that follows the first. */
    private static final int RESEND_EVERY = 20;

    private static final DriverField<Object> ROW =
            new DriverField<>(AbstractFieldMetaData.class, "rowDescriptor", Object.class);

    private final FirebirdReuse reuse;

    /** In dialect 1, a literal with a decimal point is not exact. */
    private final boolean isDialect3;

    /** The columns that the transaction's inserts have returned, by the driver's description of a row. */
    private final Map<Object, List<Column>> returned = new HashMap<>();

    /** For {@link FirebirdLiterals#lift}. */
    private final Map<String, int[]> room = new HashMap<>();

    private final AtomicInteger cancelRequests = new AtomicInteger();
    private volatile Thread caller = FirebirdCalls.caller();
    private FirebirdReuse.@Nullable Spell spell;
    private boolean isDefining;
    private boolean retriesWithCasts;

    FirebirdEngine(Connection jdbc, ConnectString keys, FirebirdReuse reuse) throws SQLException {
        super(jdbc, Database.FIREBIRD, keys);
        this.reuse = reuse;
        FbDatabase attached = jdbc.unwrap(FirebirdConnection.class).getFbDatabase();
        isDialect3 = attached.getConnectionDialect() == 3 && attached.getDatabaseDialect() == 3;
    }

    /** Raised before a statement runs, if text is bound where Firebird expects something else. */
    private static final class NeedsConversion extends SQLException {
        private static final long serialVersionUID = 1L;

        private final boolean[] takesText;

        NeedsConversion(ParameterMetaData meta) throws SQLException {
            takesText = new boolean[meta.getParameterCount()];
            for (int index = 0; index < takesText.length; index++) {
                takesText[index] = takesText(meta, index + 1);
            }
        }
    }

    private static boolean takesText(ParameterMetaData meta, int position) throws SQLException {
        return TEXTS.contains(JdbcTypes.valueType(meta.getParameterType(position), ""));
    }

    /**
     * A cancel that meets any other request can break the connection, and one that the server reads together with its
     * statement blocks all later ones. So it waits for a call that is well under way, and hangs up if that is ignored.
     */
    @Override
    void interrupt(Statement statement) throws SQLException {
        if (FirebirdCalls.waited(caller).compareTo(UNDER_WAY) < 0) {
            return;
        }
        int request = cancelRequests.getAndIncrement();
        if (request > MOST_CANCELS) {
            jdbc.abort(Runnable::run);
        } else if (request % RESEND_EVERY == 0) {
            statement.cancel();
        }
    }

    /**
     * Firebird never compiles a statement again, so a kept query would go by a view, procedure or type that another
     * connection has replaced. A change would miss a new default, and so lasts no longer than its transaction.
     */
    @Override
    boolean keeps(SqlText sql) throws SQLException {
        return sql.changesRows() && inTransaction();
    }

    @Override
    public void begin() throws SQLException {
        returned.clear();
        super.begin();
    }

    /** The transaction's own DDL takes effect only now. */
    @Override
    public void commit() throws SQLException {
        compiled.forget();
        super.commit();
    }

    /** Also the last call before the connection is closed. */
    @Override
    public void rollback() throws SQLException {
        try {
            compiled.forget();
            super.rollback();
        } finally {
            endDefinition();
        }
    }

    /** A text that is sent after DDL must meet its triggers, checks and defaults, so only one batch's inserts share. */
    @Override
    public void onOperationEnd() throws SQLException {
        lifting.forget();
        if (!room.isEmpty()) {
            room.clear();
            compiled.forget();
        }
    }

    @Override
    public void onIdle() {
        endDefinition();
        super.onIdle();
    }

    private void endDefinition() {
        if (isDefining) {
            isDefining = false;
            reuse.afterDefinition();
        }
    }

    private FirebirdReuse.Spell spell() {
        if (spell == null || spell.isOver()) {
            spell = reuse.begin(compiled);
        }
        return spell;
    }

    @Override
    void insertAll(String insert, int rows, Binder binder) throws SQLException {
        caller = FirebirdCalls.caller();
        super.insertAll(insert, rows, binder);
    }

    @Override
    void bind(PreparedStatement statement, int position, Value value) throws SQLException {
        if (retriesWithCasts && isShortText(value) && !takesText(statement.getParameterMetaData(), position)) {
            throw new NeedsConversion(statement.getParameterMetaData());
        }
        super.bind(statement, position, value);
    }

    private static boolean isShortText(Value value) {
        return JdbcTypes.toJava(value) instanceof String text && text.length() <= LONGEST_CONVERTED;
    }

    @Override
    Completion execute(SqlText sql, Request request, ClientState client, Results results) throws SQLException {
        caller = FirebirdCalls.caller();
        cancelRequests.set(0);
        if (!isDefining && (sql.changesSchema() || sql.mentions("statement", "revoke"))) {
            isDefining = true;
            reuse.beforeDefinition();
        }
        if (!sql.changesRows() || !inTransaction()) {
            returned.clear();
        }
        FirebirdReuse.Spell current = spell();
        Completion done = executeConverting(sql, request, client, results);
        if (current.isOver()) {
            compiled.forget();
        }
        return done;
    }

    @Override
    @Nullable
    Request lift(LiteralInsert insert, boolean wantsKeys) throws SQLException {
        return isDialect3 ? FirebirdLiterals.lift(insert, wantsKeys, jdbc, room) : null;
    }

    /** The driver would convert text by Java's rules; a cast leaves that to the server, which knows '01-JAN-2007'. */
    private Completion executeConverting(SqlText sql, Request request, ClientState client, Results results)
            throws SQLException {
        boolean[] takesText;
        retriesWithCasts = true;
        try {
            return super.execute(sql, request, client, results);
        } catch (NeedsConversion needed) {
            takesText = needed.takesText;
        } finally {
            retriesWithCasts = false;
        }
        List<Request.Parameter> inputs =
                request.parameters().stream().filter(StatementRun::isInput).toList();
        StringBuilder text = new StringBuilder(sql.text());
        int index = 0;
        for (Lexer lexer = new Lexer(sql.text(), rules()); lexer.next() != TokenKind.END; ) {
            if (lexer.isSymbol('?') && index < Math.min(inputs.size(), takesText.length)) {
                if (!takesText[index] && isShortText(inputs.get(index).value())) {
                    int at = lexer.start() + text.length() - sql.text().length();
                    text.replace(at, at + 1, "cast(? as varchar(" + LONGEST_CONVERTED + "))");
                }
                index++;
            }
        }
        return super.execute(sql.withText(text.toString()), request, client, results);
    }

    @Override
    @Nullable
    String text(ResultSet rows, int position, ValueType type) throws SQLException {
        Object value =
                switch (type) {
                    case DATE -> rows.getObject(position, LocalDate.class);
                    case TIME -> rows.getObject(position, LocalTime.class);
                    case TIMESTAMP -> rows.getObject(position, LocalDateTime.class);
                    case TIME_WITH_ZONE, TIMESTAMP_WITH_ZONE, DECIMAL, REAL, DOUBLE -> rows.getObject(position);
                    default -> super.text(rows, position, type);
                };
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof Double number) {
            // FLOAT holds single precision, although JDBC reads it as a double.
            return rows.getMetaData().getColumnType(position) == Types.FLOAT
                    ? FloatText.shortest(number.floatValue())
                    : FloatText.shortest(number);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof OffsetTime time) {
            return DateTimeFormatter.ISO_OFFSET_TIME.format(time).replace("Z", "+00");
        } else if (value instanceof LocalDateTime stamp) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(stamp).replace('T', ' ');
        } else if (value instanceof OffsetDateTime stamp) {
            return JdbcTypes.text(stamp);
        }
        return value == null ? null : value.toString();
    }

    /** The driver queries the catalog for each description that has a number in it. */
    @Override
    List<Column> columns(ResultSetMetaData meta) throws SQLException {
        return columns(meta, spell().columns);
    }

    private List<Column> columns(ResultSetMetaData meta, Map<Object, List<Column>> known) throws SQLException {
        List<Column> columns = known.get(ROW.of(meta));
        if (columns == null) {
            columns = List.copyOf(readColumns(meta));
            known.put(ROW.of(meta), columns);
        }
        return columns;
    }

    private List<Column> readColumns(ResultSetMetaData meta) throws SQLException {
        List<Column> columns = super.columns(meta);
        columns.replaceAll(column -> {
            boolean single = column.typeName().equals("FLOAT");
            long length = single ? 4 : column.length();
            if (column.type() == ValueType.DECIMAL) {
                // Stored as a scaled integer, of which DECIMAL never takes the smallest.
                int smallest = column.typeName().equals("NUMERIC") ? 2 : 4;
                length = column.precision() < 5
                        ? smallest
                        : column.precision() < 10 ? 4 : column.precision() < 19 ? 8 : 16;
            }
            return new Column(
                    column.name(),
                    column.table(),
                    single ? ValueType.REAL : column.type(),
                    column.typeName().startsWith("BLOB") ? "BLOB" : column.typeName(),
                    length,
                    column.precision(),
                    column.scale(),
                    column.flags());
        });
        return columns;
    }

    /** The driver appends RETURNING, which before Firebird 5 fails for more than one row. */
    @Override
    boolean canReturnKeys(SqlText sql) {
        return super.canReturnKeys(sql) && sql.mentions("values");
    }

    @Override
    boolean isKey(ResultSetMetaData meta, int position) throws SQLException {
        return columns(meta, returned).get(position - 1).flags().contains(Column.Flag.AUTO_INCREMENT);
    }

    @Override
    String withoutDriverText(String message) {
        return message.replaceFirst(" \\[SQLState:\\w+, ISC error code:\\d+]$", "");
    }
}
