package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ServerStatements;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.KeptStatements;

/**
 * A leased connection as one client uses it: the means to slip the relay's own messages in among the client's, and to
 * hold the client's next message back until they are answered. A held message stays in the input and is looked at afresh.
 */
final class Wire {
    final SessionState session;
    final PgConnection connection;
    final Runnable wake;
    private boolean draining;
    private int waits;
    private boolean failedAhead;

    /** Hides an answer, except that an error becomes the answer to the client's next message. */
    final Reply ahead = this::onAnswerAhead;

    /** Hides an answer, except for an error. */
    final Reply quiet = this::onQuietAnswer;

    Wire(SessionState session, PgConnection connection, Runnable wake) {
        this.session = session;
        this.connection = connection;
        this.wake = wake;
    }

    boolean isHeld() {
        draining &= !connection.replies().isEmpty();
        return draining || waits > 0 || connection.isCancelling();
    }

    /** True if the server has answered everything; otherwise holds the client until it has. */
    boolean drain() {
        if (connection.replies().isEmpty()) {
            return true;
        }
        if (!draining && connection.replies().isUnsynced()) {
            PgWriter.empty(connection.out(), PgProtocol.FLUSH);
        }
        draining = true;
        return false;
    }

    /** Whether the server refuses all but the end of the transaction. Ask once everything is answered. */
    boolean hasTransactionFailed() {
        return connection.replies().status() == PgProtocol.IN_FAILED_TRANSACTION
                && !connection.replies().hasRunSinceReady();
    }

    /** Holds the client until the future ends. The action gets its failure, or null. */
    void await(CompletableFuture<?> future, Consumer<@Nullable Throwable> action) {
        waits++;
        future.whenCompleteAsync(
                (result, failure) -> {
                    waits--;
                    action.accept(failure);
                    wake.run();
                },
                session.client().loop());
    }

    /** Runs one statement without a Sync and without touching the client's unnamed statement or portal. */
    void aside(String sql, Reply reply) {
        String spare = connection.statements().spareName();
        close(PgProtocol.STATEMENT, spare);
        parse(spare, sql, List.of(), reply);
        run(spare, reply);
        close(PgProtocol.STATEMENT, spare);
        connection.statements().closeLater(spare); // A failure skips the Close above.
    }

    /** The same, for a statement that is worth keeping on the server. */
    void asideKept(String sql, Reply reply) {
        ServerStatements statements = connection.statements();
        KeptStatements.Entry<String> entry = statements.find(sql);
        if (entry == null) {
            entry = statements.keep(sql, statements.create());
            parse(entry.handle(), sql, List.of(), rejectingOnFailure(entry, reply));
        }
        run(entry.handle(), reply);
    }

    Reply rejectingOnFailure(KeptStatements.Entry<String> entry, Reply next) {
        return new Reply() {
            @Override
            public void onMessage(byte type, ByteBuf message) {
                if (type == PgProtocol.ERROR) {
                    connection.statements().reject(entry);
                }
                next.onMessage(type, message);
            }

            @Override
            public void onSkipped() {
                connection.statements().reject(entry);
                next.onSkipped();
            }
        };
    }

    void parse(String name, String sql, List<Integer> types, Reply reply) {
        PgWriter.parse(connection.send(PgProtocol.PARSE, reply), name, sql, types);
    }

    void describe(String statement, Reply reply) {
        PgWriter.describe(connection.send(PgProtocol.DESCRIBE, reply), PgProtocol.STATEMENT, statement);
    }

    void close(byte kind, String name) {
        PgWriter.close(connection.send(PgProtocol.CLOSE, Reply.IGNORED), kind, name);
    }

    /** Fails the client's next message with this error. The server fails too, so its transaction ends as it should. */
    void refuse(RelayError error) {
        describe(connection.statements().spareName() + "refused", (type, message) -> {
            if (type == PgProtocol.ERROR) {
                session.sendError(error);
                failedAhead = true;
            }
        });
        drain();
    }

    /** Whether the client's next message has had its error already. */
    boolean takeFailedAhead() {
        boolean failed = failedAhead;
        failedAhead = false;
        return failed;
    }

    private void run(String statement, Reply reply) {
        String portal = connection.statements().spareName();
        PgWriter.bind(connection.send(PgProtocol.BIND, reply), portal, statement);
        PgWriter.execute(connection.send(PgProtocol.EXECUTE, reply), portal);
        close(PgProtocol.PORTAL, portal);
    }

    private void onAnswerAhead(byte type, ByteBuf message) {
        failedAhead |= type == PgProtocol.ERROR;
        onQuietAnswer(type, message);
    }

    private void onQuietAnswer(byte type, ByteBuf message) {
        if (type == PgProtocol.ERROR) {
            session.noteFailure();
            session.forward(message);
        }
    }
}
