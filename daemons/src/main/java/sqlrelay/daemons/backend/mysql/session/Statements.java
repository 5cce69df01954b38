package sqlrelay.daemons.backend.mysql.session;

import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.backend.mysql.state.Diagnostics;
import sqlrelay.daemons.backend.mysql.state.Outcome;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.session.Client.Witness.Scope;
import sqlrelay.daemons.session.Recall;
import sqlrelay.daemons.sharing.session.ReadOnlyGuard;
import sqlrelay.daemons.sharing.session.Traces;

/** What must be done before and after each of a client's statements, so that its session stays its own. */
final class Statements {
    private final Wire wire;
    private final SessionState session;
    private final Traces traces;
    private final MyMonitor monitor;
    private final Logins logins;
    private final Runnable publishCatalogChanges;
    private final @Nullable ReadOnlyGuard guard;
    final StateProbe probe;
    final Anchors anchors;

    /** Whether the running statement may do more than its facts say. */
    private boolean wary;

    Statements(
            Wire wire, Traces traces, MyMonitor monitor, Logins logins, Runnable publishCatalogChanges, Runnable wake) {
        this.wire = wire;
        this.session = wire.session;
        this.traces = traces;
        this.monitor = monitor;
        this.logins = logins;
        this.publishCatalogChanges = publishCatalogChanges;
        this.guard = ReadOnlyGuard.of(session, monitor.catalog(), wake);
        this.probe = new StateProbe(wire, traces, logins);
        this.anchors = new Anchors(wire, traces);
    }

    /** Why no server may see it, or null. */
    @Nullable
    RelayError refusal(Facts facts) {
        if (facts.has(Effect.KILLS)) {
            return LocalAnswers.hiddenKill();
        }
        return facts.has(Effect.LOCAL_FILE) && !session.startup().has(MyProtocol.CLIENT_LOCAL_FILES)
                ? MyErrors.of(
                        session.isMariaDb() ? 4166 : 3948,
                        session.isMariaDb() ? "HY000" : "42000",
                        "LOAD DATA LOCAL is not allowed, because the client has not enabled local files")
                : null;
    }

    /** Whether it can go now; if not, the client waits while its diagnostics or the catalog are read. */
    boolean isReady(Statement statement) {
        if (guard != null && !guard.isReady(() -> monitor.classifier().classify(statement.sql(), statement.rules()))) {
            return false;
        }
        if (!wire.saveOtherDiagnostics() || (asksForRivalledId(statement) && !wire.readInsertId())) {
            return false;
        }
        return !statement.facts().has(Effect.READS_DIAGNOSTICS)
                || findsConditionsIntact(statement)
                || wire.saveForAsking();
    }

    @Nullable
    Substitutions substitutions(Statement statement) {
        Facts facts = statement.facts();
        if (facts.has(Effect.READS_DIAGNOSTICS)) {
            return Substitutions.ofDiagnostics(
                    statement.sql(), statement.rules(), session.diagnostics(), wire.hasClientsFoundRows());
        }
        return facts.provenRead() || !facts.relations().isEmpty() || facts.verb() != Facts.Verb.DATA
                ? null
                : Substitutions.ofConnectionId(
                        statement.sql(), statement.rules(), session.startup().connectionId());
    }

    /**
     * Writes what has to go just ahead of it. Returns why it must not be sent, or null.
     *
     * @param askedByDynamic what the SQL that it takes from variables asks about the last request
     */
    @Nullable
    RelayError before(Statement statement, Set<Recall> askedByDynamic) {
        if (guard != null) {
            RelayError refusal = guard.refusal();
            guard.onSent();
            if (refusal != null) {
                return refusal;
            }
        }
        RelayError unanswerable = unanswerable(statement);
        if (unanswerable != null) {
            return unanswerable;
        }
        Facts facts = statement.facts();
        var knowledge = monitor.catalog().knowledge();
        // XA names nothing in the catalog, and a prepared transaction would refuse the relay's precautions.
        boolean mayBeStale = !knowledge.current()
                && !(statement.isSingle() && statement.words().is("xa"));
        wary = facts.has(Effect.OPAQUE) || facts.has(Effect.UNKNOWN_NAMES) || mayBeStale;
        boolean asks = facts.has(Effect.READS_DIAGNOSTICS) || !askedByDynamic.isEmpty();
        boolean isIntact = asks && findsConditionsIntact(statement);
        if (!isIntact && (wary || asks || mayCount(facts))) {
            wire.scrub();
        }
        if (wary || facts.has(Effect.SETS_INSERT_ID) || facts.has(Effect.READS_INSERT_ID)) {
            wire.carryInsertId();
        }
        RelayError lost = asks ? restore(statement, askedByDynamic, isIntact) : null;
        if (lost != null) {
            return lost;
        }
        session.noteStatement(facts.fingerprint());
        traces.note(facts, knowledge, statement.sql().length(), () -> newsOf(statement));
        if (session.client().hasWitness()) {
            // An EXECUTE may run what an opaque PREPARE has made.
            boolean isUnseen = facts.has(Effect.OPAQUE)
                    || (facts.has(Effect.NAMES_STATEMENTS)
                            && !traces.opaqueReason().isEmpty());
            session.client().noteSettings(statement.sql(), facts.settings(), isUnseen, Scope.SESSION);
            if (facts.has(Effect.CHANGES_DATABASE)) {
                session.client().noteSettings(statement.sql(), Set.of(MySettings.DATABASE), false, Scope.SESSION);
            }
        }
        return null;
    }

    /** Whether more statements with these facts need nothing sent ahead of them, nor asked after the running one. */
    boolean mayRepeat(Facts facts) {
        return !wary
                && monitor.catalog().knowledge().current()
                && facts.verb() == Facts.Verb.DATA
                && !facts.relations().isEmpty()
                && facts.effects().size() == (facts.has(Effect.SETS_INSERT_ID) ? 1 : 0);
    }

    void after(Statement statement, Outcome outcome) {
        Facts facts = statement.facts();
        boolean succeeded = outcome.error() == null;
        boolean counted = mayCount(facts) && (succeeded || !statement.isSingle());
        wire.onStatement(statement, outcome, Diagnostics.clearsConditions(facts, session.isMariaDb()), counted);
        MyOk ok = outcome.ok();
        if (ok != null && facts.has(Effect.USER_VARIABLES) && statement.words().is("select") && statement.isSingle()) {
            // SELECT ... INTO
            session.diagnostics()
                    .foundRows()
                    .onRows(statement.sql(), statement.rules(), facts, ok.affectedRows(), outcome.boundOffset());
        }
        if ((wire.status() & MyProtocol.SERVER_STATUS_AUTOCOMMIT) != 0
                || (succeeded && facts.verb() == Facts.Verb.END)) {
            wire.connection.setImpliedTransaction(false);
        } else if (!facts.relations().isEmpty() || !holdsNothing(statement)) {
            wire.connection.setImpliedTransaction(true);
        }
        if (wary || (facts.has(Effect.SETS_INSERT_ID) && !keptInsertId(statement, outcome))) {
            wire.onInsertIdChanged();
        }
        absorb(statement, succeeded);
        if (facts.has(Effect.OPAQUE)) {
            probe.readParsing();
        }
    }

    /** Acts on the effects in the traces. The statement is null if it is not known which one had them. */
    void absorb(@Nullable Statement statement, boolean succeeded) {
        anchors.absorb(statement, succeeded);
        if (traces.hasEffects()) {
            if (traces.has(Effect.CHANGES_CATALOG)) {
                logins.forgetAccepted();
            }
            publishCatalogChanges.run();
            if (traces.take(Effect.CHANGES_DATABASE)) {
                probe.readDatabase();
            }
            if (!traces.settings().isEmpty()) {
                probe.onAssigned(traces.settings(), succeeded && statement != null && isSet(statement));
            }
            traces.clearEffects();
        }
    }

    /** Why what it asks about an earlier statement can't be told, or null. */
    private @Nullable RelayError unanswerable(Statement statement) {
        if (asksForRivalledId(statement)
                && Long.valueOf(0).equals(session.insertId().current())) {
            return new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "no id has been generated here since a member of another kind may have generated one",
                    "",
                    "Ask for it right after the INSERT that generates it.");
        }
        Substitutions counts = statement.facts().has(Effect.READS_DIAGNOSTICS) ? substitutions(statement) : null;
        return counts != null && counts.lacksFoundRows()
                ? new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "the relay can't tell FOUND_ROWS() from the rows that the last query returned",
                        "",
                        "Give that query SQL_CALC_FOUND_ROWS, and ask right after it; or use COUNT(*) or ROW_COUNT().")
                : null;
    }

    /** A router sets the id to 0 when a member of another kind has drawn one. */
    private boolean asksForRivalledId(Statement statement) {
        return statement.facts().has(Effect.READS_INSERT_ID)
                && session.client().drawsElsewhere() > 0
                && statement.words().find("last_insert_id", "identity");
    }

    /** What a fresh catalog shows of a statement beyond what was known, and dealt with, when it ran. */
    private Facts newsOf(Statement statement) {
        Facts old = statement.facts();
        Facts fresh = monitor.classifier().classify(statement.sql(), statement.rules());
        Set<Effect> effects = EnumSet.noneOf(Effect.class);
        effects.addAll(fresh.effects());
        effects.removeIf(effect -> old.has(effect) && effect != Effect.HELD_TABLES);
        boolean sameSettings = old.settings().containsAll(fresh.settings());
        if (!sameSettings) {
            effects.add(Effect.SETS);
        }
        return new Facts(
                fresh.fingerprint(),
                fresh.verb(),
                false,
                false,
                effects,
                sameSettings ? Set.of() : fresh.settings(),
                fresh.maySetLocally(),
                fresh.settingParameters(),
                Set.of(),
                fresh.relations(),
                fresh.reach(),
                fresh.count(),
                fresh.opaqueReason());
    }

    private static boolean isSet(Statement statement) {
        Words words = statement.words();
        return statement.isSingle() && words.take("set") && !words.is("statement");
    }

    private static boolean mayCount(Facts facts) {
        boolean hidesQueries = facts.has(Effect.OPAQUE) || facts.has(Effect.NAMES_STATEMENTS);
        return facts.has(Effect.COUNTS_FOUND_ROWS) || (hidesQueries && facts.verb() != Facts.Verb.DATA);
    }

    /** Whether it asks the server for conditions that are still there, and needs nothing for which they would be disturbed. */
    private boolean findsConditionsIntact(Statement statement) {
        if (!wire.hasClientsConditions()) {
            return false;
        }
        Set<Recall> asked = monitor.classifier().inherited(statement.sql(), statement.rules());
        return asked.contains(Recall.CONDITIONS)
                && !asked.contains(Recall.FOUND_ROWS)
                && substitutions(statement) == null;
    }

    /** Gives the server what it asks about the last request where no value can stand in, or tells why that can't be done. */
    private @Nullable RelayError restore(Statement statement, Set<Recall> askedByDynamic, boolean hasConditions) {
        Substitutions standIns = substitutions(statement);
        Set<Recall> asked = EnumSet.noneOf(Recall.class);
        asked.addAll(
                monitor.classifier().inherited(standIns == null ? statement.sql() : standIns.sql(), statement.rules()));
        asked.addAll(askedByDynamic);
        if (!asked.stream().allMatch(recall -> session.client().holds(statement.sql(), recall))) {
            return Wire.notRestorable("the counts or warnings");
        }
        if (hasConditions) {
            asked.remove(Recall.CONDITIONS);
        }
        return wire.restore(asked, statement.sql());
    }

    private static boolean holdsNothing(Statement statement) {
        return statement.isSingle() && statement.words().is("set", "select", "show", "use", "do", "unlock");
    }

    /** An insert that reports no id has generated none. A bulk execution may report only its first row's. */
    private static boolean keptInsertId(Statement statement, Outcome outcome) {
        MyOk ok = outcome.ok();
        return ok != null
                && ok.insertId() == 0
                && !statement.isBulk()
                && statement.facts().verb() == Facts.Verb.DATA
                && !statement.words().find("last_insert_id");
    }
}
