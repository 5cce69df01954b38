package sqlrelay.daemons.route;

/**
 * What a statement means to the route itself.
 *
 * @param name of a savepoint or prepared statement, as the database compares it; for BEGIN, its command tag; for
 *     COPY, USE, LISTEN, VACUUM and the like, the verb
 * @param spelling a savepoint's name as written, or a BEGIN's options
 * @param extended whether a BEGIN has options, or a COMMIT or ROLLBACK starts the next transaction
 */
public record Control(Kind kind, String name, String spelling, boolean extended) {
    static final Control DATA = of(Kind.DATA);
    static final Control LOCK = new Control(Kind.DATA, "LOCK TABLE", "", false);
    static final Control DECLARE = new Control(Kind.DATA, "DECLARE CURSOR", "", false);

    /** VACUUM and whatever else PostgreSQL commits at once. */
    static final Control COMMITS_ITSELF = new Control(Kind.DATA, "vacuum", "", false);

    public enum Kind {
        /** For the policy. */
        DATA,
        /** For the policy, once the open transaction has been committed. */
        COMMITTING,
        /** For a policy that can leave the transaction prepared. */
        PREPARE_TRANSACTION,
        FUNCTION_CALL,
        EMPTY,
        BEGIN,
        COMMIT,
        ROLLBACK,
        SAVEPOINT,
        RELEASE,
        ROLLBACK_TO,
        /** SET TRANSACTION or SET CONSTRAINTS. */
        MODE,
        /** For the home member. */
        SESSION,
        /** For the home member; it commits a transaction that autocommit=0 has opened. */
        AUTOCOMMIT_ON,
        /** For every member that is connected. */
        DISCARD,
        /** An empty name means all. */
        DEALLOCATE,
        /** For the member that ran the last statement. */
        DIAGNOSTICS,
        /** Ends or starts a transaction in a way that the route can't follow. */
        REFUSED
    }

    public static Control of(Kind kind) {
        return new Control(kind, "", "", false);
    }

    /** Whether a failed transaction allows it. */
    public boolean endsFailure() {
        return switch (kind) {
            case COMMIT, ROLLBACK, ROLLBACK_TO, PREPARE_TRANSACTION, EMPTY -> true;
            default -> false;
        };
    }

    /** Whether PostgreSQL takes it only inside a transaction block. */
    public boolean needsBlock() {
        return equals(LOCK) || equals(DECLARE);
    }

    /** Whether it must not be given a transaction to share with the rest of its pipeline. */
    boolean standsAlone() {
        return needsBlock() || equals(COMMITS_ITSELF) || (kind == Kind.DISCARD && name.equals("all"));
    }

    /** Whether it is a SET CONSTRAINTS. */
    boolean setsConstraints() {
        return kind == Kind.MODE && name.equals("constraints");
    }

    public boolean isCopy() {
        return kind == Kind.DATA && name.equals("copy");
    }

    /** Whether the route answers it, so that it has neither parameters nor columns. */
    public boolean isLocal() {
        return switch (kind) {
            case DATA, COMMITTING, SESSION, AUTOCOMMIT_ON, DIAGNOSTICS -> false;
            default -> true;
        };
    }
}
