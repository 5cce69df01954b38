package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.mysql.PlainText;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.frontend.Sequence;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Batches;

/** What each message of the simple and the extended protocol does. {@code next} is the type of the one behind it. */
final class Queries {
    private static final CompletableFuture<Void> DONE = completedFuture(null);

    private final Database database;

    /** A router's rules may look at the comments around a statement. */
    private final boolean isRouter;

    private final Commands commands;
    private final Portals portals;
    private final Transactions transactions;
    private final Replies replies;
    private final Runner runner;
    private final Describer describer;

    Queries(
            Database database,
            boolean isRouter,
            Turns turns,
            Commands commands,
            Portals portals,
            Transactions transactions,
            Replies replies) {
        this.database = database;
        this.isRouter = isRouter;
        this.commands = commands;
        this.portals = portals;
        this.transactions = transactions;
        this.replies = replies;
        this.runner = new Runner(turns, transactions, replies);
        this.describer = new Describer(turns, database);
    }

    CompletableFuture<Void> onQuery(PgReader message) {
        String sql = Utf8.decode(message.string());
        message.expectEnd();
        portals.dropStatement("");
        PlainText.requireOneSplit(sql, database.rules());
        List<StatementSplitter.Statement> parts = StatementSplitter.split(sql, database.rules(), isRouter);
        if (parts.isEmpty()) {
            replies.empty(PgProtocol.EMPTY_QUERY);
        }
        return Sequence.each(parts, part -> {
            Statement statement = commands.parse(part.text(sql), List.of());
            if (statement.parameterCount() > 0) {
                throw Errors.of("42P02", "there is no parameter $" + statement.parameterCount());
            }
            Portal portal = new Portal(statement, List.of(), Formats.TEXT);
            portals.open("", portal);
            return runner.run(portal, Delivery.SIMPLE, part.equals(parts.get(parts.size() - 1)), Batches.Lookahead.NONE)
                    .exceptionally(failure -> {
                        RelayError error = RelayError.from(failure);
                        throw error.position() == 0
                                ? error
                                : error.withPosition(error.position() + sql.codePointCount(0, part.start()));
                    });
        });
    }

    CompletableFuture<Void> onParse(PgReader message, byte next) {
        String name = Utf8View.toText(message.string());
        String sql = Utf8.decode(message.string());
        List<Integer> types = message.types();
        message.expectEnd();
        if (name.isEmpty()) {
            portals.dropStatement(name);
        }
        List<StatementSplitter.Statement> parts = StatementSplitter.split(sql, database.rules(), isRouter);
        if (parts.size() > 1) {
            throw Errors.of("42601", "cannot insert multiple commands into a prepared statement");
        }
        Statement statement = commands.parse(parts.isEmpty() ? "" : parts.get(0).text(sql), types);
        if (!parts.isEmpty()) {
            transactions.refuseIfFailed(statement);
        }
        // An unnamed statement that is used at once shows its faults then, which saves a call to the database.
        boolean isUsedAtOnce = name.isEmpty() && (next == PgProtocol.BIND || next == PgProtocol.DESCRIBE);
        return (isUsedAtOnce ? DONE : describer.describe(statement)).thenRun(() -> {
            portals.define(name, statement);
            replies.empty(PgProtocol.PARSE_COMPLETE);
        });
    }

    CompletableFuture<Void> onBind(PgReader message, ByteBuf bytes) {
        Bind bind = new Bind(message, bytes, portals);
        transactions.refuseIfFailed(bind.statement);
        return (bind.awaitsTypes() ? describer.describe(bind.statement) : DONE).thenRun(() -> {
            portals.open(bind.portalName, bind.portal());
            replies.empty(PgProtocol.BIND_COMPLETE);
        });
    }

    /** {@code executedNext} is the portal that the next message executes, if it does. */
    CompletableFuture<Void> onDescribe(PgReader message, @Nullable String executedNext) {
        byte kind = message.int8();
        String name = Utf8View.toText(message.string());
        message.expectEnd();
        if (kind == PgProtocol.STATEMENT) {
            return describeStatement(portals.statement(name));
        }
        if (kind != PgProtocol.PORTAL) {
            throw Errors.violation("invalid DESCRIBE message subtype " + kind);
        }
        Portal portal = portals.portal(name);
        if (portal.writer != null) {
            portal.writer.describe(replies.out());
            return DONE;
        }
        if (name.equals(executedNext) && !portal.isFinished) {
            portal.owesDescription = true; // The result's own columns are more exact, and cost nothing.
            return DONE;
        }
        return describer
                .describe(portal.statement)
                .thenAccept(columns -> tell(portal.statement, columns, portal.formats));
    }

    CompletableFuture<Void> onExecute(PgReader message, byte next, PgFramer rest) {
        Portal portal = portals.portal(Utf8View.toText(message.string()));
        int rowLimit = Math.max(0, message.int32());
        message.expectEnd();
        return runner.run(
                portal,
                rowLimit,
                next == PgProtocol.SYNC,
                next == PgProtocol.BIND ? new Lookahead(rest, portals) : Batches.Lookahead.NONE);
    }

    CompletableFuture<Void> onClose(PgReader message) {
        byte kind = message.int8();
        String name = Utf8View.toText(message.string());
        message.expectEnd();
        switch (kind) {
            case PgProtocol.STATEMENT -> portals.dropStatement(name);
            case PgProtocol.PORTAL -> portals.close(name);
            default -> throw Errors.violation("invalid CLOSE message subtype " + kind);
        }
        replies.empty(PgProtocol.CLOSE_COMPLETE);
        return DONE;
    }

    private CompletableFuture<Void> describeStatement(Statement statement) {
        transactions.refuseIfFailed(statement);
        return describer.describe(statement).thenAccept(columns -> {
            ByteBuf out = replies.out();
            int begun = PgWriter.begin(out, PgProtocol.PARAMETER_DESCRIPTION);
            out.writeShort(statement.parameterCount());
            for (int index = 0; index < statement.parameterCount(); index++) {
                out.writeInt(statement.parameterType(index) == 0 ? PgType.TEXT.oid() : statement.parameterType(index));
            }
            PgWriter.end(out, begun);
            tell(statement, columns, Formats.TEXT);
        });
    }

    private void tell(Statement statement, List<Column> columns, Formats formats) {
        new RowWriter(columns, columns, formats).describe(replies.out());
        statement.tell(columns);
    }
}
