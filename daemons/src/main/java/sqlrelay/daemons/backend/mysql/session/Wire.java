package sqlrelay.daemons.backend.mysql.session;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.mysql.connection.Answer;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.state.Diagnostics;
import sqlrelay.daemons.backend.mysql.state.Diagnostics.Condition;
import sqlrelay.daemons.backend.mysql.state.Outcome;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.session.Recall;

/**
 * A client's connection, on which the relay's own statements go between the client's. It sees to it that they spoil
 * nothing that the client may ask about its last statement, and that what another client left can't be seen.
 */
final class Wire {
    private static final int SESSION_FLAGS = MyProtocol.SERVER_STATUS_IN_TRANS
            | MyProtocol.SERVER_STATUS_AUTOCOMMIT
            | MyProtocol.SERVER_STATUS_NO_BACKSLASH_ESCAPES
            | MyProtocol.SERVER_STATUS_IN_TRANS_READONLY
            | MyProtocol.SERVER_STATUS_ANSI_QUOTES;

    /** Using a table, even a derived one, empties the list of conditions. */
    private static final String SCRUB = "SELECT 1 FROM (SELECT 1) AS nothing LIMIT 0";

    /** So does one that is never read, and that leaves FOUND_ROWS() as it is. */
    private static final String SCRUB_CONDITIONS = "DO IF(0, (" + SCRUB + "), 0)";

    final SessionState session;
    final MyConnection connection;

    /** Those that the server's belong to. */
    private Diagnostics diagnostics;

    /** Whose FOUND_ROWS() the server surely has. MySQL doesn't promise to keep it past other statements. */
    private @Nullable Diagnostics counted;

    private boolean waiting;
    private boolean conditionsUnread;
    private boolean foundRowsUnread;
    private boolean scrubbed;
    private boolean clientSpokeLast;

    /** The row count of the client's last statement, unless the server is known to have lost it since. */
    private @Nullable Long rowCount;

    private boolean clientHasSpoken;
    private boolean insertIdCarried;
    private boolean insertIdUnread;

    Wire(SessionState session, MyConnection connection) {
        this.session = session;
        this.connection = connection;
        this.diagnostics = session.diagnostics();
    }

    /** For an answer that the relay gives itself. */
    int status() {
        return connection.status() & SESSION_FLAGS;
    }

    /** Whether the client waits for the relay's own statements. */
    boolean isHeld() {
        waiting &= connection.isExpectingAnswers();
        return waiting;
    }

    /** Holds the client until all that has been written is answered. True means that it is already. */
    boolean drain() {
        waiting = connection.isExpectingAnswers();
        return !waiting;
    }

    /** Runs a query of the relay's own, for which the client waits. */
    void ask(String sql, Consumer<Answer> done) {
        interposeQuery();
        connection.query(sql, done);
        waiting = true;
    }

    /** Call this before writing a command that is not the client's, and runs no query. */
    void interpose() {
        saveForAsking();
        clientSpokeLast = false;
    }

    private void interposeQuery() {
        counted = null;
        interpose();
    }

    /** Like {@link #saveDiagnostics}, but it leaves a FOUND_ROWS() that the server can give the client itself. */
    boolean saveForAsking() {
        return hasClientsFoundRows() ? saveConditions() : saveDiagnostics();
    }

    /** Reads what only the server knows so far. True means that there was nothing to wait for. */
    boolean saveDiagnostics() {
        boolean isSaved = saveConditions();
        if (!foundRowsUnread) {
            return isSaved;
        }
        readNumber("FOUND_ROWS()", diagnostics.foundRows()::set);
        foundRowsUnread = false;
        clientSpokeLast = false;
        return drain();
    }

    private boolean saveConditions() {
        if (!conditionsUnread) {
            return true;
        }
        connection.readConditions(diagnostics::onConditionsRead);
        conditionsUnread = false;
        clientSpokeLast = false;
        return drain();
    }

    /** Like {@link #saveDiagnostics}, but only if they have been set aside or exchanged for those that were. */
    boolean saveOtherDiagnostics() {
        if (diagnostics == session.diagnostics()) {
            return true;
        }
        boolean isSaved = saveDiagnostics();
        diagnostics = session.diagnostics();
        clientSpokeLast = false;
        return isSaved;
    }

    /** The relay has failed a command itself, so the server's list is no longer the client's latest. */
    void onRefused() {
        conditionsUnread = false;
        clientSpokeLast = false;
    }

    /** Whether the client's own statements have run here. */
    boolean hasClientSpoken() {
        return clientHasSpoken;
    }

    /** An error has no status flags, although a failed routine may have left a transaction open. */
    void refreshStatus() {
        if (connection.isStatusStale() && !connection.isExpectingAnswers()) {
            clientSpokeLast = false;
            connection.ping(answer -> connection.closeOnError(answer.error()));
        }
    }

    void onConditionsRaised() {
        diagnostics = session.diagnostics();
        conditionsUnread = true;
    }

    /**
     * The client's statement has ended.
     *
     * @param mayCount whether FOUND_ROWS() may now be other than the number of rows sent
     */
    void onStatement(Statement statement, Outcome outcome, boolean clears, boolean mayCount) {
        session.diagnostics().onStatement(statement.sql(), statement.rules(), statement.facts(), outcome, clears);
        conditionsUnread = outcome.raisedConditions() || (conditionsUnread && !clears);
        foundRowsUnread = mayCount || (foundRowsUnread && !outcome.hadRows());
        clientSpokeLast = true;
        rowCount = session.diagnostics().rowCount();
        clientHasSpoken = true;
        boolean succeeded = outcome.error() == null;
        if (!hasClientsFoundRows()) {
            counted =
                    succeeded && session.isMariaDb() && surelyCounts(statement, outcome) ? session.diagnostics() : null;
        }
        // Rows may come from the server's query cache, which leaves the list of conditions as it was.
        scrubbed |= counted != null
                && succeeded
                && clears
                && !outcome.hadRows()
                && statement.facts().verb() == Facts.Verb.DATA;
    }

    /** A subquery may not have run, and would then leave another client's count. */
    private static boolean surelyCounts(Statement statement, Outcome outcome) {
        if (statement.facts().verb() != Facts.Verb.DATA || statement.facts().count() == Facts.Count.KEPT) {
            return false;
        }
        Words words = statement.words();
        if (outcome.hadRows()) {
            return words.is("select", "with") || words.token().isSymbol('(');
        }
        return words.is("insert", "replace") && words.find("select", "values", "value", "set") && words.is("select");
    }

    boolean hasClientsFoundRows() {
        return counted == session.diagnostics();
    }

    /** Removes the last client's conditions and counts, before code that could read them. */
    void scrub() {
        if (!scrubbed) {
            counted = hasClientsFoundRows() ? counted : null;
            interpose();
            connection.require(counted == null ? SCRUB : SCRUB_CONDITIONS);
            scrubbed = true;
        }
    }

    /** Whether GET DIAGNOSTICS would find the client's last statement, just as it left things. */
    boolean hasClientsConditions() {
        return clientSpokeLast && conditionsUnread;
    }

    /** Makes the server take several statements in this text only if the client does. */
    void allowSeveralStatements(String sql) {
        if (connection.allowSeveralStatements(sql, session.allowsMultiStatements())) {
            rowCount = null;
        }
    }

    /**
     * Gives the server these of the client's, or tells why it can't. They must have been saved, and nothing more may go
     * ahead of the statement that asks.
     */
    @Nullable
    RelayError restore(Set<Recall> asked, String sql) {
        Diagnostics wanted = session.diagnostics();
        if (asked.contains(Recall.FOUND_ROWS) && !hasClientsFoundRows()) {
            String query = CountSql.forFoundRows(wanted.foundRows().value());
            if (query == null || (asked.size() > 1 && !session.isMariaDb())) {
                return notRestorable("FOUND_ROWS()");
            }
            interposeQuery();
            connection.require(query);
            counted = session.isMariaDb() ? wanted : null;
        }
        RelayError refusal = asked.contains(Recall.CONDITIONS) ? restoreConditions() : null;
        if (refusal != null || !asked.contains(Recall.ROW_COUNT)) {
            return refusal;
        }
        allowSeveralStatements(sql);
        return clientSpokeLast && Long.valueOf(wanted.rowCount()).equals(rowCount) ? null : restoreRowCount(asked);
    }

    private @Nullable RelayError restoreRowCount(Set<Recall> asked) {
        long count = session.diagnostics().rowCount();
        boolean mayUseBlock = session.isMariaDb() && !session.rules().isOracle() && !asked.contains(Recall.FOUND_ROWS);
        String statement = CountSql.forRowCount(count, mayUseBlock);
        if (statement == null || (asked.size() > 1 && !session.isMariaDb())) {
            return notRestorable("the row count");
        }
        counted = count > 0 ? null : counted;
        interpose();
        connection.requireOne(statement);
        return null;
    }

    private @Nullable RelayError restoreConditions() {
        List<Condition> conditions = session.diagnostics().conditions();
        RelayError error = session.diagnostics().error();
        if (conditions.size() > 1
                || conditions.stream().anyMatch(each -> each.level().equals("Note"))) {
            return notRestorable("a note or several conditions");
        }
        scrubbed = false;
        scrub();
        for (Condition condition : conditions) {
            String message = error != null ? Utf8View.of(error.fullText()) : condition.message();
            connection.query(
                    "SIGNAL SQLSTATE '%s' SET MYSQL_ERRNO = %d, MESSAGE_TEXT = %s"
                            .formatted(
                                    error != null && error.sqlState().matches("\\w{5}") ? error.sqlState() : "01000",
                                    Integer.parseInt(condition.code()),
                                    MySettings.literal(
                                            error != null
                                                    ? "utf8mb4"
                                                    : session.rules().characterSet(),
                                            message)),
                    answer -> {});
        }
        return null;
    }

    static RelayError notRestorable(String what) {
        return new RelayError(
                ErrorKind.UNSUPPORTED,
                "the relay can't give " + what + " of an earlier statement to this one",
                "",
                "Ask with a plain SHOW WARNINGS, SELECT ROW_COUNT() or SELECT FOUND_ROWS(), and pass the value on.");
    }

    /** Gives the server the client's LAST_INSERT_ID(), before a statement that may read it or leave it as it is. */
    void carryInsertId() {
        if (session.insertId().takeGiven()) {
            insertIdCarried = false;
            insertIdUnread = false;
        }
        long id = session.insertId().saved();
        Long onServer = connection.insertId();
        if (!insertIdCarried && (onServer == null || onServer != id)) {
            interpose();
            connection.require("DO LAST_INSERT_ID(" + Long.toUnsignedString(id) + ")");
        }
        insertIdCarried = true;
        connection.setInsertId(null);
    }

    void onInsertIdChanged() {
        insertIdUnread = insertIdCarried;
        if (insertIdUnread) {
            session.insertId().onChangedOnServer();
        }
    }

    /** Spares a round trip by asking right behind a COMMIT. In MySQL that would wipe out the COMMIT's warnings. */
    void readInsertIdAhead() {
        if (insertIdUnread && !foundRowsUnread && session.isMariaDb()) {
            insertIdUnread = false;
            counted = null;
            connection.query(MySettings.queryForNumber("LAST_INSERT_ID()"), answer -> {
                clientSpokeLast = false;
                if (answer.error() == null) {
                    session.insertId().save(numberIn(answer));
                } else {
                    insertIdUnread = true; // A KILL for the COMMIT may have hit it.
                }
            });
            waiting = true;
        }
    }

    /** Makes the session's id current. True means that there was nothing to wait for. */
    boolean readInsertId() {
        if (!insertIdUnread) {
            return true;
        }
        insertIdUnread = false;
        interposeQuery();
        readNumber("LAST_INSERT_ID()", session.insertId()::save);
        return drain();
    }

    /** The last step before the connection goes to others. True means that there was nothing to wait for. */
    boolean saveInsertId() {
        if (!readInsertId()) {
            return false;
        }
        if (insertIdCarried) {
            connection.setInsertId(session.insertId().saved());
        }
        return true;
    }

    private void readNumber(String call, Consumer<Long> done) {
        counted = null;
        connection.require(MySettings.queryForNumber(call), answer -> done.accept(numberIn(answer)));
    }

    private static long numberIn(Answer answer) {
        return Long.parseUnsignedLong(answer.rows().get(0)[0]);
    }
}
