package sqlrelay.daemons.backend.postgres.connection;

import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.sharing.KeptStatements;

/** The statements on one PostgreSQL connection: the relay's named ones, and whose the unnamed one is. */
public final class ServerStatements extends KeptStatements<String> {
    private static final int CAPACITY = 1000;

    private static final SecureRandom RANDOM = new SecureRandom();

    ServerStatements() {
        super(CAPACITY);
    }

    /** Random, so that no client can name one of these statements. */
    private final String prefix = "relay_" + Long.toString(RANDOM.nextLong() >>> 8, 36) + "_";

    private final String savepoint = "SAVEPOINT " + prefix;
    private final String release = "RELEASE " + prefix;
    private long serial;
    private @Nullable Object unnamed;

    /** A name that no statement or portal has between two messages. */
    public String spareName() {
        return prefix;
    }

    /** The statement that makes a savepoint of the spare name. */
    public String savepoint() {
        return savepoint;
    }

    public String release() {
        return release;
    }

    public Entry<String> create() {
        return new Entry<>(prefix + ++serial);
    }

    /** Whose unnamed statement the server holds, if that is known. */
    public @Nullable Object unnamed() {
        return unnamed;
    }

    public void setUnnamed(@Nullable Object statement) {
        unnamed = statement;
    }
}
