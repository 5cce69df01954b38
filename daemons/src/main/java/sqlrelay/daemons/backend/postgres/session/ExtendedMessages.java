package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ServerStatements;
import sqlrelay.daemons.backend.postgres.connection.Signature;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.ClientStatement.State;
import sqlrelay.daemons.backend.postgres.state.ClientStatements;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.PgCommand;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;

/**
 * Passes on Parse, Bind, Describe, Execute and Close, with statement names changed to those of their copies. Each
 * method deals with the message at the head of the input, and returns false if that has to wait.
 */
final class ExtendedMessages {
    private final Wire wire;
    private final SessionState session;
    private final PgFramer input;
    private final ClientStatements statements;
    private final ServerStatements server;
    private final Preflight preflight;
    private final Sequences sequences;
    private final StatementCopies copies;
    private final Flow flow;
    private final Map<String, ClientStatement> portals = new HashMap<>(2);

    ExtendedMessages(Wire wire, Preflight preflight, Sequences sequences, Flow flow) {
        this.wire = wire;
        this.session = wire.session;
        this.input = session.input();
        this.statements = session.statements();
        this.server = wire.connection.statements();
        this.preflight = preflight;
        this.sequences = sequences;
        this.copies = preflight.copies();
        this.flow = flow;
    }

    void onTransactionEnded() {
        portals.clear();
        copies.withdrawAll();
    }

    boolean parse() {
        ClientStatement statement = ClientStatement.ofParse(new PgReader(input.bytes()));
        ClientStatement existing = statements.find(statement.name());
        boolean unnamed = statement.name().isEmpty();
        if (existing != null && !unnamed) {
            // The server reports the clash, or a syntax error first.
            return preflight.names().provideName(existing) && flow.pass(flow.toClient);
        }
        Facts facts = preflight.classify(statement).facts();
        if (SqlNames.areNeededBy(facts) && !preflight.names().provideFor(facts, preflight.commands(statement))) {
            return false;
        }
        if (!unnamed) {
            statements.requireRoom();
        }
        statements.add(statement);
        flow.onParse(statement);
        boolean ownName = unnamed || keepsOwnName(statement, facts);
        Reply reply = new ParseReply(statement, existing, ownName);
        if (!ownName) {
            copies.prepareFirst(statement, flow.areSettingsKnown(), reply);
            return flow.consume();
        }
        if (unnamed) {
            server.setUnnamed(statement);
        }
        return flow.pass(reply);
    }

    /** The message may still be arriving, in which case its rest is streamed. */
    boolean bind() {
        ByteBuf bytes = input.bytes();
        int start = bytes.readerIndex();
        int size = input.size();
        PgReader reader = new PgReader(bytes, start + PgProtocol.HEADER, start + Math.min(size, bytes.readableBytes()));
        String portal = reader.string();
        String name = reader.string();
        int head = reader.position() - start;
        ClientStatement statement = statements.find(ClientStatements.significant(name));
        Map<Integer, String> settings = Map.of();
        if (statement != null) {
            List<Integer> naming = preflight.classify(statement).facts().settingParameters();
            if (!isSettled(statement) || !preflight.clear(statement)) {
                return false;
            }
            settings = naming.isEmpty() || !input.hasMessage() ? settings : boundValues(reader, naming);
        }
        String target = serverName(statement, name);
        if (target == null) {
            return false;
        }
        if (statement == null) {
            portals.remove(ClientStatements.significant(portal));
        } else {
            preflight.note(statement, settings);
            portals.put(ClientStatements.significant(portal), statement);
        }
        ByteBuf out =
                wire.connection.send(PgProtocol.BIND, target.equals(name) ? flow.toClient : renaming(target, name));
        out.writeByte(PgProtocol.BIND).writeInt(size - 1 - name.length() + target.length());
        PgWriter.string(out, portal);
        PgWriter.string(out, target);
        bytes.skipBytes(head);
        return flow.passRest(size - head);
    }

    boolean describe() {
        PgReader reader = new PgReader(input.bytes());
        if (reader.int8() != PgProtocol.STATEMENT) {
            return flow.pass(flow.toClient);
        }
        String name = reader.string();
        ClientStatement statement = statements.find(ClientStatements.significant(name));
        if (statement != null) {
            Facts facts = preflight.classify(statement).facts();
            if (!isSettled(statement)
                    || (SqlNames.areNeededBy(facts)
                            && !preflight.names().provideFor(facts, preflight.commands(statement)))) {
                return false;
            }
        }
        String target = serverName(statement, name);
        if (target == null) {
            return false;
        }
        wire.describe(target, statement != null && name.isEmpty() ? recordingSignature(statement) : flow.toClient);
        return flow.consume();
    }

    boolean execute() {
        ClientStatement statement = portals.get(ClientStatements.significant(new PgReader(input.bytes()).string()));
        if (statement == null) {
            return flow.pass(flow.toClient);
        }
        Facts facts = preflight.classify(statement).facts();
        flow.onRun(facts);
        List<PgCommand> commands = preflight.commands(statement);
        if (commands.isEmpty() || commands.get(0).kind() == PgCommand.Kind.OTHER) {
            flow.pass(flow.toClient);
            if (facts.verb() == Facts.Verb.COPY) {
                flow.holdForCopy();
            }
            return true;
        }
        Outcomes outcomes = new Outcomes(
                session, preflight.names(), sequences, flow.toClient, statement.sql(), new EditedText(statement.sql()));
        outcomes.expect(commands.get(0));
        flow.pass(outcomes);
        List<String> restoring = new ArrayList<>(Outcomes.restoring(commands.get(0), session.startup()));
        if (!restoring.isEmpty() && commands.get(0).kind() == PgCommand.Kind.DISCARD_ALL) {
            // It commits at once, so a later error in the request must not undo these either.
            restoring.add(0, "BEGIN");
            restoring.add("COMMIT");
        }
        restoring.forEach(sql -> wire.aside(sql, wire.quiet));
        wire.drain();
        return true;
    }

    boolean close() {
        PgReader reader = new PgReader(input.bytes());
        if (reader.int8() != PgProtocol.STATEMENT) {
            portals.remove(ClientStatements.significant(reader.string()));
            return flow.pass(flow.toClient);
        }
        String name = ClientStatements.significant(reader.string());
        ClientStatement statement = statements.find(name);
        if (statement != null && !isSettled(statement)) {
            return false;
        }
        statements.remove(name);
        return flow.pass(new Reply() {
            @Override
            public void onMessage(byte type, ByteBuf message) {
                preflight.names().onRemoved(name, statement);
                flow.toClient.onMessage(type, message);
            }

            @Override
            public void onSkipped() {
                if (statement != null && statements.find(name) == null) {
                    statements.add(statement);
                }
            }
        });
    }

    /** A statement from before the last Sync may yet turn out to have failed, and that would not skip this message. */
    private boolean isSettled(ClientStatement statement) {
        return statement.state() == State.READY || flow.isOfThisRequest(statement) || wire.drain();
    }

    /** Such a statement is sent under the client's name, since SQL may look for it, or its text changes from run to run. */
    private static boolean keepsOwnName(ClientStatement statement, Facts facts) {
        return statement.isFromSql() || SqlNames.areNeededBy(facts) || facts.has(Effect.READS_SEQUENCES);
    }

    private @Nullable String serverName(@Nullable ClientStatement statement, String name) {
        if (statement == null) {
            if (name.isEmpty()) {
                wire.close(PgProtocol.STATEMENT, ""); // It may be another client's.
            }
            return name;
        }
        Facts facts = preflight.classify(statement).facts();
        if (!name.isEmpty() && keepsOwnName(statement, facts)) {
            return preflight.names().provide(statement, facts) ? name : null;
        }
        if (facts.has(Effect.READS_SEQUENCES)) {
            wire.parse("", preflight.edit(statement).text(), statement.parameterTypes(), wire.quiet);
            server.setUnnamed(null);
            return "";
        }
        return copies.nameOf(statement, facts, flow.areSettingsKnown());
    }

    private static Map<Integer, String> boundValues(PgReader reader, List<Integer> wanted) {
        Map<Integer, String> values = new HashMap<>();
        reader.skip(2 * reader.int16());
        int count = reader.int16();
        for (int parameter = 1; parameter <= count; parameter++) {
            String value = reader.value();
            if (value != null && wanted.contains(parameter)) {
                values.put(parameter, lowerAscii(value));
            }
        }
        return values;
    }

    static String lowerAscii(String raw) {
        return raw.chars().allMatch(c -> c < 0x80) ? raw.toLowerCase(Locale.ROOT) : raw;
    }

    private Reply renaming(String ours, String theirs) {
        return (type, message) -> {
            if (type == PgProtocol.ERROR) {
                session.noteFailure();
                PgErrors.copyChanging(session.output().out(), message, 'M', text -> text.replace(ours, theirs));
            } else {
                flow.toClient.onMessage(type, message);
            }
        };
    }

    private Reply recordingSignature(ClientStatement statement) {
        Signature.Reader reader = new Signature.Reader();
        return (type, message) -> {
            Signature signature = reader.onMessage(type, message);
            if (signature != null) {
                statement.setSignature(signature);
            }
            flow.toClient.onMessage(type, message);
        };
    }

    private final class ParseReply implements Reply {
        private final ClientStatement statement;
        private final @Nullable ClientStatement replaced;
        private final boolean ownName;

        ParseReply(ClientStatement statement, @Nullable ClientStatement replaced, boolean ownName) {
            this.statement = statement;
            this.replaced = replaced;
            this.ownName = ownName;
        }

        @Override
        public void onMessage(byte type, ByteBuf message) {
            if (type == PgProtocol.PARSE_COMPLETE) {
                statement.setState(State.READY);
                if (ownName && !statement.name().isEmpty()) {
                    preflight.names().onMade(statement);
                }
            } else if (type == PgProtocol.ERROR) {
                withdraw(null);
            }
            flow.toClient.onMessage(type, message);
        }

        @Override
        public void onSkipped() {
            withdraw(replaced);
        }

        private void withdraw(@Nullable ClientStatement restored) {
            statements.withdraw(statement, restored);
            if (server.unnamed() == statement) {
                server.setUnnamed(null);
            }
        }
    }
}
