package sqlrelay.daemons.frontend.mysql.neutral;

import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Session;

/** The relay's own savepoint in a client's transaction. */
final class Savepoint {
    private Savepoint() {}

    static CompletableFuture<Void> set(Session session) {
        return run(session, "SAVEPOINT sqlrelay_command");
    }

    static CompletableFuture<Void> release(Session session) {
        return run(session, "RELEASE SAVEPOINT sqlrelay_command");
    }

    static CompletableFuture<Void> rollBack(Session session) {
        return run(session, "ROLLBACK TO SAVEPOINT sqlrelay_command").thenCompose(undone -> release(session));
    }

    private static CompletableFuture<Void> run(Session session, String sql) {
        return FirstRow.of(session, Request.of(sql)).thenAccept(ignored -> {});
    }
}
