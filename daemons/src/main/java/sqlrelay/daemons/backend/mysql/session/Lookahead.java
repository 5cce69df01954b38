package sqlrelay.daemons.backend.mysql.session;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.session.Client.Witness.Scope;
import sqlrelay.daemons.session.Recall;

/** Asks the server what the client's next command would mean, where its text doesn't tell. */
final class Lookahead {
    private static final int MOST_CHARACTERS = 1 << 20;

    /** What is to become of the command. */
    enum Verdict {
        /** The client is held until the server has answered. */
        WAIT,
        SEND,
        REFUSE_KILL,
        USE_DEFAULT_DATABASE
    }

    private final Wire wire;
    private final MyMonitor monitor;
    private boolean asked;
    private @Nullable String value;
    private Set<Recall> inherited = Set.of();

    Lookahead(Wire wire, MyMonitor monitor) {
        this.wire = wire;
        this.monitor = monitor;
    }

    /** The name under which the client logged in goes on meaning what it did, unless the server has such a database. */
    Verdict onUse(String name) {
        String database = wire.connection.defaultDatabase();
        boolean canBeSpelled = Utf8View.isAscii(database)
                || wire.session.rules().characterSet().startsWith("utf8");
        if (name.isEmpty() || !name.equals(wire.session.startup().alias()) || database.isEmpty() || !canBeSpelled) {
            return Verdict.SEND;
        }
        if (!isKnown("(SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name = " + MySettings.literal(name)
                + ")")) {
            return Verdict.WAIT;
        }
        return "0".equals(value) ? Verdict.USE_DEFAULT_DATABASE : Verdict.SEND;
    }

    Verdict onQuery(Statement statement) {
        if (statement.facts().has(Effect.CHANGES_DATABASE)) {
            Words words = statement.words();
            if (words.take("use")) {
                String name = words.takeIdentifier();
                return words.takeEnd() ? onUse(name) : Verdict.SEND;
            }
        }
        String source = statement.facts().has(Effect.OPAQUE)
                ? monitor.classifier().dynamicSource(statement.sql(), statement.rules())
                : null;
        if (source == null) {
            return Verdict.SEND;
        }
        if (!isKnown(source)) {
            return Verdict.WAIT;
        }
        if (value == null) {
            return Verdict.SEND; // The statement itself will fail, with the error that the client should see.
        }
        MyTextRules rules = new MyTextRules(statement.rules().sqlMode(), "utf8mb4");
        Facts facts = monitor.classifier().classify(value, rules);
        inherited = statement.words().is("execute") ? monitor.classifier().inherited(value, rules) : Set.of();
        if (facts.has(Effect.KILLS)) {
            return Verdict.REFUSE_KILL;
        }
        wire.session.client().noteSettings(statement.sql(), facts.settings(), false, Scope.SESSION);
        return Verdict.SEND;
    }

    /** What the text of the command's EXECUTE IMMEDIATE asks about the last request. */
    Set<Recall> inherited() {
        return inherited;
    }

    /** The command has been sent or refused. */
    void forget() {
        inherited = Set.of();
        asked = false;
        value = null;
    }

    private boolean isKnown(String expression) {
        if (asked) {
            return true;
        }
        asked = true;
        wire.ask(
                "SELECT CAST(LEFT(CONVERT(%s USING utf8mb4), %d) AS BINARY) LIMIT 1"
                        .formatted(expression, MOST_CHARACTERS),
                answer -> value = answer.rows().isEmpty() ? null : answer.rows().get(0)[0]);
        return false;
    }
}
