package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;

/**
 * Makes parameters of the literals in a transaction's inserts, so that a batch is compiled once. The first of each form
 * goes as written, so whatever the database has to say about a text, it says about the client's.
 */
final class Lifting {
    private static final int MOST_FORMS = 64;

    private final Engine engine;
    private final Set<String> accepted = new HashSet<>();

    Lifting(Engine engine) {
        this.engine = engine;
    }

    Completion run(SqlText sql, Request request, Results results) throws SQLException {
        boolean mayBeOne = sql.isInsert() && request.parameters().isEmpty() && SqlText.isWorthKeeping(sql.text());
        LiteralInsert insert = mayBeOne && engine.inTransaction() ? LiteralInsert.of(sql.text(), engine.rules()) : null;
        if (insert == null) {
            return new StatementRun(engine, sql, request, results).run();
        }
        String form = insert.text(value -> value.type().isNumber() ? "0" : "''");
        Request lifted = accepted.contains(form) ? engine.lift(insert, request.wantsGeneratedKeys()) : null;
        if (lifted != null) {
            return new StatementRun(engine, sql.withText(lifted.sql()), lifted, results).run();
        }
        Completion done = new StatementRun(engine, sql, request, results).run();
        if (accepted.size() < MOST_FORMS) {
            accepted.add(form);
        }
        return done;
    }

    void forget() {
        accepted.clear();
    }
}
