package sqlrelay.daemons.backend.mysql.session;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.connection.Reply;
import sqlrelay.daemons.backend.mysql.connection.ServerStatement;
import sqlrelay.daemons.backend.mysql.state.ClientStatement;
import sqlrelay.daemons.sharing.KeptStatements;
import sqlrelay.daemons.sharing.KeptStatements.Entry;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.Profile;

/**
 * The server's copies of a client's prepared statements. Most are shared with other clients. One that has long data or
 * an open cursor is the client's own, and pins the connection.
 */
final class StatementCopies {
    private final Wire wire;
    private final MyConnection connection;
    private final KeptStatements<ServerStatement> kept;
    private final Map<ClientStatement, Entry<ServerStatement>> own = new HashMap<>();
    private final Set<ClientStatement> withLongData = new HashSet<>();
    private @Nullable Entry<ServerStatement> justPrepared;
    private ClientStatement.@Nullable Key justPreparedKey;

    StatementCopies(Wire wire) {
        this.wire = wire;
        this.connection = wire.connection;
        this.kept = connection.statements();
    }

    boolean hasOwn() {
        return !own.isEmpty();
    }

    boolean hasLongData(ClientStatement statement) {
        return withLongData.contains(statement);
    }

    void onLongData(ClientStatement statement) {
        withLongData.add(statement);
    }

    /** An execution uses it up. Tells whether there was any. */
    boolean takeLongData(ClientStatement statement) {
        return !withLongData.isEmpty() && withLongData.remove(statement);
    }

    @Nullable
    ServerStatement ownCopy(@Nullable ClientStatement statement) {
        Entry<ServerStatement> entry = own.isEmpty() ? null : own.get(statement);
        return entry == null ? null : entry.handle();
    }

    /**
     * The copy to run, which may have failed to be prepared; or null if the client is held while it is being prepared.
     *
     * @param key the statement's, or that of a text which stands in for it
     */
    @Nullable
    ServerStatement copyOf(ClientStatement statement, ClientStatement.Key key, boolean exclusive) {
        if (justPrepared != null && !key.equals(justPreparedKey)) {
            dropPrepared(); // Other values stand in it by now.
        }
        Entry<ServerStatement> entry = justPrepared;
        justPrepared = null;
        if (entry == null) {
            ServerStatement copy = ownCopy(statement);
            if (copy != null) {
                return copy;
            }
            entry = exclusive ? null : kept.find(key);
            if (entry != null && entry.handle().isReady()) {
                return entry.handle();
            }
            justPrepared = prepare(key);
            justPreparedKey = key;
            return null;
        }
        if (!entry.handle().isReady()) {
            kept.retire(entry);
        } else if (exclusive) {
            own.put(statement, entry);
        } else {
            kept.keep(key, entry);
        }
        return entry.handle();
    }

    /** The command for which a copy was being prepared has been dropped. */
    void dropPrepared() {
        if (justPrepared != null) {
            kept.retire(justPrepared);
            justPrepared = null;
        }
    }

    /** Closes the statement's own copy, and with it any cursor and long data. */
    void dropOwn(@Nullable ClientStatement statement) {
        Entry<ServerStatement> entry = own.isEmpty() ? null : own.remove(statement);
        if (entry != null) {
            withLongData.remove(statement);
            kept.retire(entry);
        }
    }

    void dropAll() {
        dropPrepared();
        own.values().forEach(kept::retire);
        own.clear();
    }

    /** A statement keeps the database, SQL mode and character set that it was first prepared under. */
    private Entry<ServerStatement> prepare(ClientStatement.Key key) {
        wire.interpose();
        boolean sameContext = key.context().equals(wire.session.parsing());
        @Nullable RelayError[] lostContext = {null};
        if (!sameContext) {
            connection.switchTo(new Mode(underContext(key.context()), false), failure -> lostContext[0] = failure);
        }
        Entry<ServerStatement> entry = connection.prepare(key.sql(), Reply.IGNORED);
        if (!sameContext) {
            connection.switchTo(wire.session.mode(), failure -> {
                connection.closeOnError(failure);
                connection.setMode(wire.session.mode());
                if (lostContext[0] != null) {
                    entry.handle().onError(lostContext[0]);
                }
            });
        }
        wire.drain();
        return entry;
    }

    private Profile underContext(Profile context) {
        Map<String, String> settings = new HashMap<>(wire.session.profile().settings());
        // Only a reset leads back to having no database.
        if (!connection.databaseOf(context).isEmpty()
                && !connection.databaseOf(wire.session.profile()).isEmpty()) {
            settings.put(MySettings.DATABASE, connection.databaseOf(context));
        }
        settings.putAll(context.only(name -> !name.equals(MySettings.DATABASE)).settings());
        return Profile.of(settings);
    }
}
