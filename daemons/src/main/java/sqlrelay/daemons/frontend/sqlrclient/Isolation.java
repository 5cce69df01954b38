package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** A session's isolation level, in the vocabularies that clients use for it. */
final class Isolation {
    private static final int ODBC = 2;
    private static final int JDBC = 3;
    private static final String ODBC_PREFIX = "sql txn ";
    private static final String JDBC_PREFIX = "transaction ";
    private static final String READ_UNCOMMITTED = "read uncommitted";
    private static final String SERIALIZABLE = "serializable";

    private final SessionAccess access;
    private final Database database;
    private @Nullable String initial;

    Isolation(SessionAccess access, Database database) {
        this.access = access;
        this.database = database;
    }

    CompletableFuture<String> current(int vocabulary, Dialect dialect) {
        return level().thenApply(level -> spell(level, vocabulary, dialect));
    }

    CompletableFuture<String> initial(int vocabulary, Dialect dialect) {
        boolean asConstant = database == Database.POSTGRESQL && vocabulary < ODBC && !dialect.isExtended();
        return initialLevel().thenApply(level -> asConstant ? constant(level) : spell(level, vocabulary, dialect));
    }

    /** The vocabularies don't overlap, so the level may be in any. */
    CompletableFuture<Void> set(String level, Dialect dialect) {
        if (database == Database.FIREBIRD && !dialect.isExtended()) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "this client can't change Firebird's isolation level",
                    "",
                    "Set isolationlevel on the instance.");
        }
        String words = standard(level);
        return initialLevel()
                .thenCompose(known -> access.call(session -> session.set(SessionProperty.ISOLATION, words)))
                .thenCompose(accepted -> {
                    // The original's programs begin first. The session has vouched for the words by taking them.
                    boolean begun = database == Database.POSTGRESQL && access.status() == TransactionStatus.OPEN;
                    return begun ? access.run("set transaction isolation level " + words) : SessionAccess.DONE;
                });
    }

    private CompletableFuture<String> level() {
        return access.call(session -> session.get(SessionProperty.ISOLATION));
    }

    private CompletableFuture<String> initialLevel() {
        return initial != null ? completedFuture(initial) : level().thenApply(level -> initial = level);
    }

    private String standard(String level) {
        String words = level.strip().toLowerCase(Locale.ROOT).replace('_', ' ').replace('-', ' ');
        if (database == Database.SQLITE && (words.equals("0") || words.equals("1"))) {
            return words.equals("1") ? READ_UNCOMMITTED : SERIALIZABLE;
        }
        return words.replace(ODBC_PREFIX, "").replace(JDBC_PREFIX, "");
    }

    private String spell(String level, int vocabulary, Dialect dialect) {
        if (vocabulary == ODBC || vocabulary == JDBC) {
            return constant((vocabulary == ODBC ? ODBC_PREFIX : JDBC_PREFIX) + level);
        }
        if (dialect.isExtended()) {
            return level;
        }
        if (database == Database.SQLITE) {
            return level.equals(READ_UNCOMMITTED) ? "1" : "0";
        }
        return database == Database.MYSQL ? constant(level).replace('_', '-') : level;
    }

    private static String constant(String words) {
        return words.toUpperCase(Locale.ROOT).replace(' ', '_');
    }
}
