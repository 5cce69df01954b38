package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ServerStatements;
import sqlrelay.daemons.backend.postgres.fast.PlanCalls;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.classify.postgres.ReusePlan;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.KeptStatements.Entry;
import sqlrelay.daemons.sharing.batch.History;

/**
 * Runs a keyed read inside a client's transaction by its kept plan. A savepoint around it keeps the transaction alive if
 * the plan fails, so that the client's own text can be run instead. The client is held until it is answered.
 */
final class GuardedRead implements Reply {
    private final SessionState session;
    private final PgConnection connection;
    private final ServerStatements statements;
    private final Reply client;
    private final History history;
    private final String sql;
    private final List<Entry<String>> used = new ArrayList<>(3);

    private byte @Nullable [] heldDescription;
    private String heldTag = "";
    private int completed;
    private boolean delivering;
    private boolean failed;

    GuardedRead(Wire wire, Reply client, History history, String sql) {
        this.session = wire.session;
        this.connection = wire.connection;
        this.statements = connection.statements();
        this.client = client;
        this.history = history;
        this.sql = sql;
    }

    void send(ReusePlan plan, Classification text) {
        ByteBuf out = connection.send(PgProtocol.SYNC, this);
        run(out, statements.savepoint());
        Object key = PlanCalls.key(plan, plan.parameterTypes(), session.context());
        PlanCalls.writeRun(out, prepare(out, key, plan.sql(), plan.parameterTypes()), plan, text);
        run(out, statements.release());
        PlanCalls.endInTransaction(out);
    }

    @Override
    public boolean streamsRows() {
        return true;
    }

    @Override
    public void onRows(ByteBuf rows) {
        deliver();
        client.onRows(rows);
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        switch (type) {
            case PgProtocol.ROW_DESCRIPTION ->
                heldDescription = ByteBufUtil.getBytes(
                        message, message.readerIndex(), 1 + message.getInt(message.readerIndex() + 1));
            case PgProtocol.COMMAND_COMPLETE -> {
                if (++completed == 2) {
                    heldTag = new PgReader(message).string();
                }
            }
            case PgProtocol.NOTICE -> {
                deliver();
                client.onMessage(type, message);
            }
            case PgProtocol.ERROR -> onError(message);
            case PgProtocol.READY -> onReady(message);
            default -> {}
        }
    }

    private void run(ByteBuf out, String command) {
        PgWriter.bind(out, "", prepare(out, command, command, List.of()));
        PgWriter.execute(out, "");
    }

    private String prepare(ByteBuf out, Object key, String text, List<Integer> types) {
        Entry<String> entry = statements.find(key);
        if (entry == null) {
            entry = statements.keep(key, statements.create());
            PgWriter.parse(out, entry.handle(), text, types);
        }
        used.add(entry);
        return entry.handle();
    }

    private void deliver() {
        delivering = true;
        if (heldDescription != null) {
            session.output().out().writeBytes(heldDescription);
            heldDescription = null;
        }
    }

    private void onError(ByteBuf message) {
        failed = true;
        used.forEach(statements::reject);
        if (delivering || !PlanCalls.isWorthRetrying(PgErrors.read(message).sqlState())) {
            deliver();
            client.onMessage(PgProtocol.ERROR, message);
        }
    }

    private void onReady(ByteBuf message) {
        if (!failed) {
            deliver();
            history.onPlanWorked();
            PgWriter.text(session.output().out(), PgProtocol.COMMAND_COMPLETE, heldTag);
            client.onMessage(PgProtocol.READY, message);
            return;
        }
        String undo = "ROLLBACK TO %s; %s".formatted(statements.spareName(), statements.release());
        if (delivering) {
            // The error must end the transaction itself, which frees its locks, and not just the savepoint.
            connection.query(undo + "; SELECT 1/0", this::onUndone);
        } else {
            history.onPlanFailed();
            connection.query(undo, this::onUndone);
        }
    }

    private void onUndone(byte type, ByteBuf message) {
        if (type == PgProtocol.ERROR && !delivering) {
            delivering = true;
            client.onMessage(type, message);
        } else if (type == PgProtocol.READY && delivering) {
            client.onMessage(type, message);
        } else if (type == PgProtocol.READY) {
            connection.query(sql, client);
        }
    }
}
