package sqlrelay.sqlrsh.shell;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.Dialect;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayConnection.SuspendedSession;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.TransactionState;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;

/** The shell's connection. What the user chose by commands, such as autocommit, carries over to each new session. */
public final class Session {
    private static final String AUTOCOMMIT = "autocommit";

    private final RelayConnection connection;
    private final String address;
    private final LexicalRules usualRules;
    private final Map<String, Consumer<RelayConnection>> choices = new LinkedHashMap<>();
    private final RelayCursor cursor;
    private boolean fresh;
    private boolean isUnused = true;
    private @Nullable SuspendedSession suspended;

    /** Connects, or throws. The address is for people. */
    public Session(ConnectionSettings settings, String address) {
        this.connection = new RelayConnection(settings);
        this.address = address;
        this.usualRules = connection.lexicalRules();
        this.cursor = connection.cursor();
    }

    /** Any statement may change them. */
    public LexicalRules rules() {
        return connection.sessionRules(usualRules);
    }

    /** The relay learns a PostgreSQL server's own settings only with the session's first request. */
    boolean mayHaveOtherRules() {
        return isUnused && usualRules.family() == LexicalRules.Family.POSTGRESQL;
    }

    void learnRules() {
        try {
            connection().ping();
        } catch (RelayError unreachable) {
            // The statement reports it.
        }
        isUnused = false;
    }

    public String address() {
        return address;
    }

    public String user() {
        return connection.settings().getUser();
    }

    public TransactionState transactionState() {
        return connection.transactionState();
    }

    /** The connection, with a session that has the user's choices. */
    public RelayConnection connection() {
        if (fresh) {
            try {
                choices.values().forEach(choice -> choice.accept(connection.connect()));
            } catch (RelayError error) {
                connection.close();
                throw error;
            }
            fresh = false;
        }
        return connection;
    }

    /** A way for another thread to open a connection like this one as it is now. */
    public Supplier<RelayConnection> twin() {
        ConnectionSettings settings = connection.settings();
        List<Consumer<RelayConnection>> present = List.copyOf(choices.values());
        return () -> {
            RelayConnection twin = new RelayConnection(settings);
            try {
                present.forEach(choice -> choice.accept(twin));
                return twin;
            } catch (RelayError error) {
                twin.close();
                throw error;
            }
        };
    }

    /** For what needs no session: settings, cancelling and closing. */
    RelayConnection client() {
        return connection;
    }

    /** The cursor, whose options outlive sessions. Use {@link #activeCursor} to run something. */
    RelayCursor cursor() {
        return cursor;
    }

    RelayCursor activeCursor() {
        connection();
        isUnused = false;
        return cursor;
    }

    boolean inTransaction() {
        return transactionState() != TransactionState.IDLE;
    }

    /** From any thread. The original's protocol can stop a statement only by hanging up. */
    void cancel() {
        if (connection.settings().getDialect() == Dialect.EXTENDED) {
            connection.cancel();
        } else {
            connection.abort();
        }
    }

    /** Makes a choice now, and again in every later session. */
    void choose(String what, Consumer<RelayConnection> choice) {
        choice.accept(connection());
        choices.remove(what);
        choices.put(what, choice);
    }

    void chooseAutocommit(boolean on) {
        choose(AUTOCOMMIT, on ? RelayConnection::autoCommitOn : RelayConnection::autoCommitOff);
    }

    /** The other choices name things in the other database, but this one guards the user's work anywhere. */
    void keepAutocommitOf(Session other) {
        Consumer<RelayConnection> choice = other.choices.get(AUTOCOMMIT);
        if (choice != null) {
            choose(AUTOCOMMIT, choice);
        }
    }

    /** Ends the session in this way. The next use starts another. */
    void end(Consumer<RelayConnection> how) {
        fresh = true;
        isUnused = true;
        how.accept(connection);
        try {
            cursor.closeResultSet();
        } catch (RelayError gone) {
            // Its unread rows went with the session.
        }
    }

    void suspend() {
        suspended = connection().suspendSession();
        end(RelayConnection::close);
    }

    /** Where the session that was last suspended waits. */
    SuspendedSession suspended() {
        if (suspended == null) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "no session was suspended", "", "Run suspendsession first.");
        }
        return suspended;
    }

    void resume(SuspendedSession waiting) {
        end(RelayConnection::close);
        connection.resumeSession(waiting);
        fresh = false;
    }
}
