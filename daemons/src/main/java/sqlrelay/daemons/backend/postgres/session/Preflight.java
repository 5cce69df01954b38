package sqlrelay.daemons.backend.postgres.session;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.classify.postgres.PgClassifier;
import sqlrelay.daemons.classify.postgres.PgCommand;
import sqlrelay.daemons.classify.postgres.SequenceCall;
import sqlrelay.daemons.classify.postgres.TextRules;
import sqlrelay.daemons.session.Client.Witness.Scope;
import sqlrelay.daemons.sharing.session.ReadOnlyGuard;
import sqlrelay.daemons.sharing.session.Traces;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/** Readies the connection for a statement that depends on the client's past, and notes what the statement may leave. */
final class Preflight {
    private final Wire wire;
    private final SessionState session;
    private final PgMonitor monitor;
    private final Traces traces;
    private final Sequences sequences;
    private final StatementCopies copies;
    private final SqlNames names;
    private final @Nullable ReadOnlyGuard guard;

    Preflight(Wire wire, PgMonitor monitor, Traces traces, Sequences sequences) {
        this.wire = wire;
        this.session = wire.session;
        this.monitor = monitor;
        this.traces = traces;
        this.sequences = sequences;
        this.guard = ReadOnlyGuard.of(session, monitor.catalog(), wire.wake);
        this.copies = new StatementCopies(wire, monitor);
        this.names = new SqlNames(wire, copies, statement -> edit(statement).text());
    }

    StatementCopies copies() {
        return copies;
    }

    SqlNames names() {
        return names;
    }

    Knowledge<PgClassifier> knowledge() {
        return monitor.catalog().knowledge();
    }

    Classification classify(ClientStatement statement) {
        return statement.classify(monitor.classifier(), session.context().rules());
    }

    /** The statements of a text that isn't plain data or transaction control; otherwise none. */
    List<PgCommand> commands(ClientStatement statement) {
        Facts facts = classify(statement).facts();
        Facts.Verb verb = facts.verb();
        return (verb == Facts.Verb.OTHER && facts.reach().branch().isEmpty()) || verb == Facts.Verb.SEVERAL
                ? PgCommand.parse(statement.sql(), session.context().rules())
                : List.of();
    }

    /** True once the statement can be run; until then the client is held. */
    boolean clear(ClientStatement statement) {
        if (!passesGuard(statement) || !sequences.noteDrawsElsewhere()) {
            return false;
        }
        Facts facts = classify(statement).facts();
        if (facts.effects().isEmpty()) {
            return true;
        }
        List<PgCommand> commands = commands(statement);
        for (ClientStatement executed : executedBy(commands)) {
            if (!passesGuard(executed)) {
                return false;
            }
            if (!sequences.prepareFor(classify(executed).facts(), executed.sql())) {
                return false;
            }
        }
        return sequences.prepareFor(facts, statement.sql())
                && (!facts.has(Effect.LISTENS) || subscribe(commands))
                && (!SqlNames.areNeededBy(facts) || names.provideFor(facts, commands));
    }

    /** The text with the client's sequence values in it. Those in a PREPARE are put in when it is executed. */
    EditedText edit(ClientStatement statement) {
        EditedText text = new EditedText(statement.sql());
        Facts facts = classify(statement).facts();
        if (facts.has(Effect.READS_SEQUENCES)) {
            List<SequenceCall> calls = new ArrayList<>(
                    SequenceCall.find(statement.sql(), session.context().rules()));
            for (PgCommand command : commands(statement)) {
                if (command.kind() == PgCommand.Kind.PREPARE && !statement.isFromSql()) {
                    calls.removeIf(call -> call.start() > command.start() && call.end() <= command.end());
                }
            }
            sequences.substitute(
                    text, calls, facts, end -> factsOf(statement.sql().substring(0, end)));
        }
        return text;
    }

    /**
     * Notes a statement that is being sent to run.
     *
     * @param boundSettings the values, by placeholder, of the parameters that name settings
     */
    void note(ClientStatement statement, Map<Integer, String> boundSettings) {
        Knowledge<PgClassifier> knowledge = knowledge();
        Facts facts = statement
                .classify(knowledge.classifier(), session.context().rules())
                .facts();
        noteFacts(statement, facts, knowledge, boundSettings);
        session.noteStatement(facts.fingerprint());
        if (guard != null) {
            guard.onSent();
        }
        if (facts.has(Effect.NAMES_STATEMENTS)) {
            for (ClientStatement executed : executedBy(commands(statement))) {
                noteFacts(executed, classify(executed).facts(), knowledge, Map.of());
            }
        }
    }

    /** False if a read-only client has to wait for the catalog, or has been refused. */
    private boolean passesGuard(ClientStatement statement) {
        if (guard == null) {
            return true;
        }
        if (!guard.isReady(() -> classify(statement).facts())) {
            return false;
        }
        RelayError refusal = guard.refusal();
        if (refusal != null) {
            guard.onSent();
            wire.refuse(refusal);
        }
        return refusal == null;
    }

    Facts factsOf(String sql) {
        return classify(new ClientStatement("", sql, List.of(), false)).facts();
    }

    private void noteFacts(
            ClientStatement statement,
            Facts facts,
            Knowledge<PgClassifier> knowledge,
            Map<Integer, String> boundSettings) {
        TextRules rules = session.context().rules();
        traces.note(
                facts,
                knowledge,
                statement.sql().length(),
                () -> monitor.classifier().classify(statement.sql(), rules).facts());
        sequences.onStatementSent(facts);
        if (facts.has(Effect.TEMPORARY_OBJECTS)) {
            wire.connection.statements().retireAll(); // The server won't notice that a new table shadows theirs.
        }
        for (int parameter : facts.settingParameters()) {
            String name = boundSettings.get(parameter);
            if (name != null) {
                traces.noteSetting(name);
                session.client().noteSettings(statement.sql(), Set.of(name), false, scopeOf(facts));
            } else if (facts.has(Effect.SETS)) {
                traces.setOpaque("it changed a setting whose name the relay can't see");
            }
        }
        if (session.client().hasWitness()) {
            session.client()
                    .noteSettings(
                            statement.sql(),
                            facts.settings(),
                            facts.has(Effect.RESETS) || facts.has(Effect.OPAQUE),
                            scopeOf(facts));
            if (!facts.sequences().isEmpty() || facts.has(Effect.DRAWS_UNNAMED_SEQUENCES) || facts.has(Effect.OPAQUE)) {
                session.client().noteMayDraw();
            } else if (!traces.wasEverDirty()) {
                session.client().noteCannotDraw(); // Neither a stale catalog nor a temporary table can mislead.
            }
        }
        if (facts.has(Effect.NOTIFIES)) {
            monitor.hub().noteSender((int) wire.connection.processId(), session.processId());
        }
    }

    private static Scope scopeOf(Facts facts) {
        if (facts.has(Effect.OPAQUE)) {
            return Scope.EITHER;
        }
        if (!facts.has(Effect.SETS) && !facts.has(Effect.RESETS)) {
            return Scope.TRANSACTION;
        }
        return facts.maySetLocally() ? Scope.EITHER : Scope.SESSION;
    }

    private List<ClientStatement> executedBy(List<PgCommand> commands) {
        return commands.isEmpty()
                ? List.of()
                : commands.stream()
                        .filter(command -> command.kind() == PgCommand.Kind.EXECUTE)
                        .map(command -> session.statements().find(command.name()))
                        .filter(Objects::nonNull)
                        .toList();
    }

    private boolean subscribe(List<PgCommand> commands) {
        for (PgCommand command : commands) {
            if (command.kind() != PgCommand.Kind.LISTEN || session.inbox().isSubscribed(command.name())) {
                continue;
            }
            if (!readsUtf8()) {
                traces.setOpaque("it listens in an encoding other than UTF8");
                return true;
            }
            if (wire.drain()) {
                wire.await(session.inbox().subscribe(monitor.hub(), command.name()), failure -> {
                    if (failure != null) {
                        session.inbox().unsubscribe(command.name());
                        wire.refuse(RelayError.from(failure));
                    }
                });
            }
            return false;
        }
        return true;
    }

    private boolean readsUtf8() {
        String encoding = session.context().rules().clientEncoding();
        return encoding.equals("UTF8")
                || (encoding.equals("SQL_ASCII")
                        && "UTF8".equals(session.reported().get("server_encoding")));
    }
}
