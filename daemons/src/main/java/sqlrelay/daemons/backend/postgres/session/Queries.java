package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ServerStatements;
import sqlrelay.daemons.backend.postgres.fast.PlanCalls;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.classify.postgres.PgCommand;
import sqlrelay.daemons.classify.postgres.ReusePlan;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.KeptStatements;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.batch.History;
import sqlrelay.daemons.sharing.session.Traces;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/** Passes on a client's Query messages, saving the server's work where the outcome is provably the same. */
final class Queries {
    private final Wire wire;
    private final SessionState session;
    private final PgConnection connection;
    private final Preflight preflight;
    private final Sequences sequences;
    private final Traces traces;
    private final Flow flow;
    private final Batcher<PgConnection, PgMonitor> batcher;
    private final boolean fast;
    private boolean beginUnsent;

    Queries(
            Wire wire,
            Preflight preflight,
            Sequences sequences,
            Traces traces,
            Flow flow,
            Batcher<PgConnection, PgMonitor> batcher,
            boolean fast) {
        this.wire = wire;
        this.session = wire.session;
        this.connection = wire.connection;
        this.preflight = preflight;
        this.sequences = sequences;
        this.traces = traces;
        this.flow = flow;
        this.batcher = batcher;
        this.fast = fast;
    }

    /** Whether the connection's output holds a BEGIN that waits to leave with the client's next message. */
    boolean isBeginUnsent() {
        return beginUnsent;
    }

    void onBeginSent() {
        beginUnsent = false;
    }

    /** Deals with the Query at the head of the input, or returns false if it has to wait. */
    boolean query() {
        ClientStatement statement =
                ClientStatement.ofQuery(new PgReader(session.input().bytes()));
        // The server would skip it if a message ahead of it in the same request failed.
        if ((!flow.isBetweenRequests() && !wire.drain()) || !preflight.clear(statement)) {
            return false;
        }
        Classification text = preflight.classify(statement);
        Facts facts = text.facts();
        boolean quiet = flow.isBetweenRequests() && !flow.hasUnanswered();
        boolean inTransaction = beginUnsent || connection.replies().status() == PgProtocol.IN_TRANSACTION;
        boolean idle = flow.willBeIdle();
        EditedText edited = preflight.edit(statement);
        preflight.note(statement, Map.of());
        session.statements().remove("");
        flow.onRun(facts);
        if (fast && quiet && idle && facts.verb() == Facts.Verb.BEGIN) {
            answerBegin(facts);
            return true;
        }
        beginUnsent = false;
        ReusePlan plan = text.plan();
        if (fast && plan != null && plan.lifted() && !edited.isEdited()) {
            reuse(statement, plan, text, quiet && inTransaction);
        } else {
            send(statement, edited);
        }
        flow.onRequestSent();
        if (facts.verb() == Facts.Verb.COPY || facts.verb() == Facts.Verb.SEVERAL) {
            flow.holdForCopy();
        }
        return true;
    }

    /** A plain BEGIN can't fail, so it is answered here and reaches the server with the next message, or within 8 ms. */
    private void answerBegin(Facts facts) {
        beginUnsent = true;
        wire.asideKept("BEGIN", (type, message) -> {
            if (type == PgProtocol.ERROR) {
                throw RelayError.from(PgErrors.read(message)); // Going on would run the transaction in autocommit.
            }
        });
        session.input().skip();
        String tag = facts.fingerprint().regionMatches(true, 0, "begin", 0, 5) ? "BEGIN" : "START TRANSACTION";
        PgWriter.text(session.output().out(), PgProtocol.COMMAND_COMPLETE, tag);
        session.sendReady(PgProtocol.IN_TRANSACTION, session.reported());
    }

    /** A plan is used only once its text has shown that it parses, since a write can't be run twice. */
    private void reuse(ClientStatement statement, ReusePlan plan, Classification text, boolean inTransaction) {
        Knowledge<?> knowledge = preflight.knowledge();
        History history = batcher.historyOf(text.facts(), knowledge.epoch());
        // In autocommit, a Query reports a failed commit in place of its command tag, and an Execute after it.
        if (!inTransaction
                || !history.hasSucceeded()
                || !history.trustsPlan()
                || !knowledge.current()
                || !traces.isPlain()
                || !traces.opaqueReason().isEmpty()) {
            flow.pass(history.hasSucceeded() ? flow.toClient : notingSuccess(history));
        } else if (text.facts().provenRead()) {
            new GuardedRead(wire, flow.toClient, history, statement.sql()).send(plan, text);
            flow.consume();
            wire.drain();
        } else {
            write(plan, text);
        }
    }

    private void write(ReusePlan plan, Classification text) {
        ServerStatements server = connection.statements();
        Object key = PlanCalls.key(plan, plan.parameterTypes(), session.context());
        KeptStatements.Entry<String> entry = server.find(key);
        if (entry == null) {
            entry = server.keep(key, server.create());
            wire.parse(entry.handle(), plan.sql(), plan.parameterTypes(), wire.rejectingOnFailure(entry, wire.quiet));
        }
        Reply asQuery = (type, message) -> {
            if (PlanCalls.isOfQuery(type)) {
                flow.toClient.onMessage(type, message);
            }
        };
        PlanCalls.writeRun(connection.send(PgProtocol.SYNC, asQuery), entry.handle(), plan, text);
        PlanCalls.endInTransaction(connection.out());
        flow.consume();
    }

    private Reply notingSuccess(History history) {
        return new Reply() {
            @Override
            public void onMessage(byte type, ByteBuf message) {
                if (type == PgProtocol.COMMAND_COMPLETE) {
                    history.onSucceeded();
                }
                flow.toClient.onMessage(type, message);
            }

            @Override
            public boolean streamsRows() {
                return true;
            }

            @Override
            public void onRows(ByteBuf rows) {
                flow.toClient.onRows(rows);
            }
        };
    }

    private void send(ClientStatement statement, EditedText edited) {
        List<PgCommand> commands = preflight.commands(statement);
        if (!edited.isEdited() && commands.stream().allMatch(command -> command.kind() == PgCommand.Kind.OTHER)) {
            flow.pass(flow.toClient);
            return;
        }
        List<String> after = commands.size() == 1 && mustStayAlone(commands.get(0))
                ? Outcomes.restoring(commands.get(0), session.startup())
                : List.of();
        boolean restoresAfter = !after.isEmpty();
        Reply client = restoresAfter ? this::withoutReady : flow.toClient;
        Outcomes outcomes = new Outcomes(session, preflight.names(), sequences, client, statement.sql(), edited);
        for (PgCommand command : commands) {
            outcomes.expect(command);
            if (!restoresAfter) {
                for (String restoring : Outcomes.restoring(command, session.startup())) {
                    edited.replace(command.end(), command.end(), "; " + restoring);
                    outcomes.expectHidden();
                }
            }
        }
        connection.query(edited.text(), outcomes);
        if (restoresAfter) {
            connection.query(String.join("; ", after), this::onlyReady);
        }
        flow.consume();
        wire.drain();
    }

    /** A second statement would put it in a transaction block, so the login's settings come back in another Query. */
    private static boolean mustStayAlone(PgCommand command) {
        return command.kind() == PgCommand.Kind.DISCARD_ALL || command.kind() == PgCommand.Kind.RESET_LOCAL;
    }

    private void withoutReady(byte type, ByteBuf message) {
        if (type != PgProtocol.READY) {
            flow.toClient.onMessage(type, message);
        }
    }

    private void onlyReady(byte type, ByteBuf message) {
        if (type == PgProtocol.READY) {
            flow.toClient.onMessage(type, message);
        }
    }
}
