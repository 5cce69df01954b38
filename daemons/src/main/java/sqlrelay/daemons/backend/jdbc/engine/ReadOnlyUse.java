package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.SQLException;
import java.util.Set;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;

/** Runs the statements of a client that may only read. Not every server can enforce that, so nothing is ever committed. */
public final class ReadOnlyUse {
    private static final Set<String> STEERING_VERBS =
            Set.of("begin", "start", "savepoint", "release", "rollback", "set", "use");

    private boolean isSet;

    public Completion run(Engine engine, SqlText sql, Request request, ClientState client, Results results)
            throws SQLException {
        boolean wasOpen = engine.inTransaction();
        if (!wasOpen && !isSet) {
            isSet = true;
            engine.setReadOnly(true);
        }
        if (sql.verb().equals("commit") || sql.verb().equals("end")) {
            engine.rollback();
            return new Completion(sql.command(), -1);
        }
        if (wasOpen || STEERING_VERBS.contains(sql.verb())) {
            return engine.run(sql, request, client, results);
        }
        engine.begin();
        try {
            return engine.run(sql, request, client, results);
        } finally {
            engine.rollback();
        }
    }

    /** Call it between transactions: it lets the connection's next client write. */
    public void end(Engine engine) throws SQLException {
        if (isSet) {
            isSet = false;
            engine.setReadOnly(false);
        }
    }
}
