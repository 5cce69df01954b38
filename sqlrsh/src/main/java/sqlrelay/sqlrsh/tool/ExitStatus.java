package sqlrelay.sqlrsh.tool;

import sqlrelay.core.RelayError;

/** How the shell, {@code query} and {@code fields} end. The numbers are those of SQL Relay's own shell. */
public final class ExitStatus {
    public static final int SUCCESS = 0;
    public static final int USAGE = 1;
    public static final int UNREADABLE = 2;
    public static final int NO_CONNECTION = 3;
    public static final int FAILED = 4;

    /** As for a process that SIGPIPE ended. */
    public static final int OUTPUT_CLOSED = 141;

    private ExitStatus() {}

    /** The status for an error: that of the step which failed, unless there is no database to talk to. */
    public static int of(RelayError error, int step) {
        return switch (error.kind()) {
            case LOGIN_REFUSED, DATABASE_DOWN, CONNECTION_LOST -> NO_CONNECTION;
            default -> step;
        };
    }
}
