package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ServerStatements;
import sqlrelay.daemons.backend.postgres.connection.Signature;
import sqlrelay.daemons.backend.postgres.monitor.KnownStatements;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.sharing.KeptStatements.Entry;

/** Finds or makes the copy of a client's prepared statement on the connection that the client holds now. */
final class StatementCopies {
    /** A longer text is not worth the memory that keeping it would take, here and in the server. */
    private static final int LONGEST_KEPT = 64 << 10;

    private final Wire wire;
    private final SessionState session;
    private final ServerStatements server;
    private final PgMonitor monitor;

    /** Copies that are not known to be fit for other transactions. */
    private Map<ClientStatement, Entry<String>> local = Map.of();

    private @Nullable ClientStatement reshaped;

    StatementCopies(Wire wire, PgMonitor monitor) {
        this.monitor = monitor;
        this.wire = wire;
        this.session = wire.session;
        this.server = wire.connection.statements();
    }

    /** The client has closed this statement. */
    void retire(@Nullable ClientStatement statement) {
        if (!local.isEmpty() && local.containsKey(statement)) {
            server.retire(local.remove(statement));
        }
        if (statement != null && statement.signature() != null && !statement.isShared(session.context())) {
            Entry<String> entry = server.find(statement.key(session.context()));
            if (entry != null) {
                server.retire(entry);
            }
        }
    }

    /**
     * Sends a client's own Parse under a name of the relay's, and learns the statement's signature.
     *
     * @param settingsKnown false if a statement ahead of it may have changed how its text is read
     */
    void prepareFirst(ClientStatement statement, boolean settingsKnown, Reply reply) {
        Entry<String> entry = addLocal(statement);
        wire.parse(entry.handle(), statement.sql(), statement.parameterTypes(), wire.rejectingOnFailure(entry, reply));
        // Not when the answer is read: by then another client may have changed the catalog.
        KnownStatements.Key known = statement.parseKey(session, monitor);
        Signature.Reader reader = new Signature.Reader();
        wire.describe(entry.handle(), (type, message) -> {
            Signature signature = reader.onMessage(type, message);
            if (signature != null) {
                if (settingsKnown && session.client().pinReason().isEmpty()) {
                    monitor.statements().add(known, signature);
                }
                statement.setSignature(signature);
                keepIf(settingsKnown, statement, entry);
            }
            wire.quiet.onMessage(type, message);
        });
    }

    /** The copy's name, or null if the client is held until there is one. */
    @Nullable
    String nameOf(ClientStatement statement, Facts facts, boolean settingsKnown) {
        if (reshaped == statement) {
            reshaped = null;
            wire.refuse(PgErrors.resultTypeChanged());
            return null;
        }
        boolean unnamed = statement.name().isEmpty();
        Entry<String> entry = unnamed ? null : find(statement);
        if (entry != null || (unnamed && server.unnamed() == statement)) {
            return entry == null ? "" : entry.handle();
        }
        Signature expected = statement.signature();
        if (expected == null || expected.columns().isEmpty() || facts.verb() != Facts.Verb.DATA) {
            return prepareAgain(statement, settingsKnown, null);
        }
        // It must not run before its columns are known to be the ones that the client expects.
        prepareAgain(statement, settingsKnown, expected);
        wire.drain();
        return null;
    }

    /** Drops the copies that were made for one transaction. */
    void withdrawAll() {
        if (!local.isEmpty()) {
            local.values().forEach(server::retire);
            local = Map.of();
        }
    }

    private @Nullable Entry<String> find(ClientStatement statement) {
        Entry<String> entry = local.get(statement);
        if (entry != null && !entry.isRetired()) {
            return entry;
        }
        return statement.signature() == null ? null : server.find(statement.key(session.context()));
    }

    private String prepareAgain(ClientStatement statement, boolean settingsKnown, @Nullable Signature expected) {
        Entry<String> entry = statement.name().isEmpty() ? null : addLocal(statement);
        String name = entry == null ? "" : entry.handle();
        Signature.Reader reader = new Signature.Reader();
        Reply reply = new Reply() {
            @Override
            public void onMessage(byte type, ByteBuf message) {
                Signature found = reader.onMessage(type, message);
                if (type == PgProtocol.ERROR || (found != null && !found.equals(expected))) {
                    reshaped = found == null ? null : statement;
                    onSkipped();
                } else if (entry != null
                        && (found != null || (expected == null && type == PgProtocol.PARSE_COMPLETE))) {
                    keepIf(settingsKnown && statement.signature() != null, statement, entry);
                }
                wire.quiet.onMessage(type, message);
            }

            @Override
            public void onSkipped() {
                if (entry == null) {
                    server.setUnnamed(null);
                } else {
                    server.reject(entry);
                }
            }
        };
        wire.parse(name, statement.sql(), statement.parameterTypes(), reply);
        if (entry == null) {
            server.setUnnamed(statement);
        }
        if (expected != null) {
            wire.describe(name, reply);
        }
        return name;
    }

    private Entry<String> addLocal(ClientStatement statement) {
        local = local.isEmpty() ? new IdentityHashMap<>() : local;
        Entry<String> entry = server.create();
        local.put(statement, entry);
        return entry;
    }

    private void keepIf(boolean fit, ClientStatement statement, Entry<String> entry) {
        if (fit && statement.sql().length() <= LONGEST_KEPT && !entry.isRetired()) {
            local.remove(statement);
            server.keep(statement.key(session.context()), entry);
        }
    }
}
