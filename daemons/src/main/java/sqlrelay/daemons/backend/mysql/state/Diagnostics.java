package sqlrelay.daemons.backend.mysql.state;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.mysql.connection.Answer;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Recall;

/** What a server remembers of a session's last statements: their conditions, ROW_COUNT() and FOUND_ROWS(). */
public final class Diagnostics {
    public static final String ERROR = "Error";

    /** A row of SHOW WARNINGS, in raw text. */
    public record Condition(String level, String code, String message) {}

    private final Client client;
    private final FoundRows foundRows = new FoundRows();
    private List<Condition> conditions = List.of();
    private @Nullable RelayError error;
    private int warningCount;
    private long rowCount;

    Diagnostics(Client client) {
        this.client = client;
    }

    public List<Condition> conditions() {
        return conditions;
    }

    /** The error among the conditions, if any. */
    public @Nullable RelayError error() {
        return error;
    }

    /** It may be more than the server has kept. */
    public int warningCount() {
        return Math.max(warningCount, conditions.size());
    }

    public long errorCount() {
        return conditions.stream().filter(each -> each.level().equals(ERROR)).count();
    }

    public long rowCount() {
        return rowCount;
    }

    public void setRowCount(long count) {
        rowCount = count;
    }

    public FoundRows foundRows() {
        return foundRows;
    }

    /** The relay has listed the conditions itself. */
    public void onListed() {
        rowCount = -1;
        client.noteKept(Recall.FOUND_ROWS);
    }

    /** MariaDB keeps the list until a statement uses a table; MySQL only while statements ask about it. */
    public static boolean clearsConditions(Facts facts, boolean mariaDb) {
        return !facts.relations().isEmpty()
                || facts.has(Effect.CHANGES_CATALOG)
                || facts.has(Effect.TEMPORARY_OBJECTS)
                || (!mariaDb && !facts.fingerprint().regionMatches(true, 0, "get ", 0, 4));
    }

    /** A statement has ended. If it raised conditions, {@link #onConditionsRead} should follow. */
    public void onStatement(String sql, MyTextRules rules, Facts facts, Outcome outcome, boolean clears) {
        MyOk ok = outcome.ok();
        rowCount = ok == null ? -1 : ok.affectedRows();
        if (outcome.hadRows()) {
            foundRows.onRows(sql, rules, facts, outcome.rows(), outcome.boundOffset());
        } else if (outcome.error() != null || FoundRows.survives(facts)) {
            client.noteKept(Recall.FOUND_ROWS);
        } else {
            foundRows.set(FoundRows.UNKNOWN);
        }
        RelayError failure = outcome.error();
        if (failure != null) {
            onError(failure);
        } else if (clears || outcome.warnings() > 0) {
            onWarnings(outcome.warnings());
        } else {
            client.noteKept(Recall.CONDITIONS);
        }
    }

    public void onWarnings(int count) {
        conditions = List.of();
        error = null;
        warningCount = count;
    }

    public void onError(RelayError failure) {
        rowCount = -1;
        error = failure;
        warningCount = 0;
        conditions = List.of(new Condition(ERROR, Long.toString(failure.number()), Utf8View.of(failure.fullText())));
    }

    public void onConditionsRead(Answer answer) {
        if (answer.error() == null && !answer.rows().isEmpty()) {
            conditions = answer.rows().stream()
                    .map(row -> new Condition(row[0], row[1], row[2]))
                    .toList();
        }
    }
}
