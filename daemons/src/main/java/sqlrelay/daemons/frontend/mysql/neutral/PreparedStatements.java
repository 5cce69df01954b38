package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static sqlrelay.daemons.mywire.MyProtocol.BINARY_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_VAR_STRING;

import io.netty.buffer.Unpooled;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Settings;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/** The commands of the binary protocol. */
final class PreparedStatements {
    /** MySQL's own default. */
    private static final int MOST_STATEMENTS = 16_382;

    private static final int MOST_PARAMETERS = 0xffff;
    private static final int READ_ONLY_CURSOR = 1;

    /** An indeterminate type, and an ambiguous function or operator. */
    private static final Set<String> UNINFERRED = Set.of("42P18", "42725");

    private static final MyColumn PARAMETER =
            new MyColumn("", "", "", "?", "", MyProtocol.BINARY, 0, TYPE_VAR_STRING, BINARY_FLAG, 0);

    private static final class Prepared {
        final SqlText sql;
        final @Nullable LocalCommand command;
        final Parameters parameters;

        @Nullable
        Delivery cursor;

        Prepared(SqlText sql, @Nullable LocalCommand command, Parameters parameters) {
            this.sql = sql;
            this.command = command;
            this.parameters = parameters;
        }

        void closeCursor() {
            if (cursor != null) {
                cursor.abandon();
                cursor = null;
            }
        }
    }

    private final Context context;
    private final Statements statements;
    private final Map<Integer, Prepared> prepared = new HashMap<>();
    private final boolean takesBulk;
    private int lastId;

    /** MariaDB's clients send an execution behind its prepare, with the id -1. */
    private @Nullable Prepared latest;

    PreparedStatements(Context context, Statements statements) {
        this.context = context;
        this.statements = statements;
        this.takesBulk = context.source.takesBulk();
    }

    CompletableFuture<Void> prepare(String text) {
        latest = null;
        if (prepared.size() >= MOST_STATEMENTS) {
            throw Errors.of(
                    1461, "42000", "Can't have more than " + MOST_STATEMENTS + " prepared statements. Close some");
        }
        SqlText written = SqlText.of(statements.split(text, false).get(0), context.database.rules());
        LocalCommand command = LocalCommands.find(context, written);
        if (command != null) {
            keep(written, command, new Description(List.of(), command.columns()));
            return completedFuture(null);
        }
        if (written.placeholders() > MOST_PARAMETERS) {
            throw Errors.of(1390, "HY000", "Prepared statement contains too many placeholders");
        }
        SqlText sql = written.withText(inDatabaseStyle(written));
        return context.turns
                .next()
                .thenCompose(session -> describe(session, sql))
                .thenAccept(description -> keep(sql, null, description));
    }

    /** Where PostgreSQL can't infer a parameter's type, the values will bring theirs. */
    private CompletableFuture<Description> describe(Session session, SqlText sql) {
        // Offered bulk execution, a driver prepares a batch that it would have sent as text, so that must not fail.
        boolean isGuarded = session.transactionStatus() == TransactionStatus.OPEN && sql.mayWrite() && takesBulk;
        CompletableFuture<Void> done = completedFuture(null);
        return (isGuarded ? Savepoint.set(session) : done)
                .thenCompose(set -> session.describe(sql.text(), List.of()))
                .thenCompose(description ->
                        (isGuarded ? Savepoint.release(session) : done).thenApply(released -> description))
                .exceptionallyCompose(failure -> {
                    RelayError error = RelayError.from(failure);
                    if (!UNINFERRED.contains(error.sqlState()) || (context.turns.isInTransaction() && !isGuarded)) {
                        throw error;
                    }
                    return (isGuarded ? Savepoint.rollBack(session) : done)
                            .thenApply(undone -> new Description(List.of(), List.of()));
                });
    }

    CompletableFuture<Void> executeBulk(MyReader payload) {
        Prepared statement = find(payload.int4(), "mysqld_stmt_execute");
        statement.closeCursor();
        if (!takesBulk || statement.command != null || (statement.sql.isQuery() && !statement.sql.mayWrite())) {
            throw Parameters.notInBulk();
        }
        // The input's bytes may move while the rows run.
        MyReader rest = new MyReader(Unpooled.wrappedBuffer(payload.bytes(payload.remaining())));
        return BulkExecution.run(
                context, statement.sql, statement.parameters.readBulk(rest, context.variables.client()));
    }

    CompletableFuture<Void> execute(MyReader payload) {
        Prepared statement = find(payload.int4(), "mysqld_stmt_execute");
        boolean wantsCursor = (payload.int1() & READ_ONLY_CURSOR) != 0 && statement.sql.isQuery();
        List<Value> values = statement.parameters.read(payload.skip(Integer.BYTES), context.variables.client());
        statement.closeCursor();
        if (statement.command != null) {
            return statements.run(statement.command, true, 0);
        }
        return statements
                .start(statement.sql, values, true, Batches.Lookahead.NONE)
                .thenCompose(delivery -> statements
                        .deliver(delivery, wantsCursor ? delivery::openCursor : () -> delivery.advance(0))
                        .thenRun(() -> statement.cursor = delivery.isOpenCursor() ? delivery : null));
    }

    CompletableFuture<Void> fetch(MyReader payload) {
        int id = payload.int4();
        Prepared statement = find(id, "mysqld_stmt_fetch");
        Delivery cursor = statement.cursor;
        if (cursor == null) {
            throw Errors.of(1421, "HY000", "The statement (" + id + ") has no open cursor");
        }
        cursor.request(Integer.toUnsignedLong(payload.int4()));
        return statements.deliver(cursor, cursor::fetch).whenComplete((done, failure) -> {
            if (failure != null || !cursor.isOpenCursor()) {
                statement.cursor = null;
            }
        });
    }

    void addLongData(MyReader payload) {
        Prepared statement = payload.remaining() < Integer.BYTES ? null : lookUp(payload.int4());
        if (statement != null) {
            long held = prepared.values().stream()
                    .mapToLong(each -> each.parameters.longDataBytes())
                    .sum();
            statement.parameters.addLongData(
                    payload, context.source.instance().config().get(Settings.MAX_LOB_BIND_VALUE_SIZE) - held);
        }
    }

    void reset(MyReader payload) {
        Prepared statement = find(payload.int4(), "mysqld_stmt_reset");
        statement.closeCursor();
        statement.parameters.reset();
        context.replies.ok(0);
    }

    void close(MyReader payload) {
        Prepared statement = payload.remaining() < Integer.BYTES ? null : prepared.remove(payload.int4());
        if (statement != null) {
            statement.closeCursor();
        }
    }

    void closeAll() {
        prepared.values().forEach(Prepared::closeCursor);
        prepared.clear();
        latest = null;
    }

    private String inDatabaseStyle(SqlText sql) {
        List<String> positions = IntStream.rangeClosed(1, sql.placeholders())
                .mapToObj(Integer::toString)
                .toList();
        return BoundSql.of(sql.text(), positions, context.database.rules(), context.database.placeholders(), "?")
                .sql();
    }

    private void keep(SqlText sql, @Nullable LocalCommand command, Description description) {
        int count = sql.placeholders();
        List<ValueType> types = description.parameters().size() == count
                ? description.parameters()
                : Collections.nCopies(count, ValueType.UNKNOWN);
        int id = ++lastId;
        latest = new Prepared(sql, command, new Parameters(types));
        prepared.put(id, latest);
        context.replies.packet(out -> out.writeByte(MyProtocol.OK)
                .writeIntLE(id)
                .writeShortLE(description.columns().size())
                .writeShortLE(count)
                .writeZero(3));
        context.replies.definitions(Collections.nCopies(count, PARAMETER), 0);
        context.replies.definitions(
                context.writerOf(description.columns(), true).definitions(), 0);
    }

    private @Nullable Prepared lookUp(int id) {
        return id == -1 ? latest : prepared.get(id);
    }

    private Prepared find(int id, String command) {
        Prepared statement = lookUp(id);
        if (statement == null) {
            throw Errors.own(MyErrors.unknownStatement(id, command));
        }
        return statement;
    }
}
