package sqlrelay.daemons.sharing.watch;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.SignsOfLife;
import sqlrelay.daemons.sharing.NativeConnection;

/**
 * Finds out that a server is frozen or cut off, which its sockets never tell. The catalog is polled all the time, so
 * silence on the maintenance connection is the first sign. As that may be only a slow query, a second login is tried,
 * and the server is given up only if neither that nor any other connection brings a byte. Confined to the maintenance connection's loop.
 */
public final class Pulse {
    private static final String NO_ANSWER = ErrorKind.DATABASE_DOWN.sqlState();
    private static final Set<String> STARTING_OR_STOPPING = Set.of("57P01", "57P02", "57P03");

    private final ServerMonitor.Access access;
    private final MaintenanceConnection maintenance;
    private boolean trying;

    /** How often the server may prove alive beside a silent maintenance connection before that alone is given up. */
    private int patience = 6;

    private int reprieves;

    Pulse(ServerMonitor.Access access, MaintenanceConnection maintenance) {
        this.access = access;
        this.maintenance = maintenance;
    }

    /** Whether it was the server itself that gave this error, as when it has too many connections. */
    public static boolean isSignOfLife(RelayError error) {
        return error.kind() != ErrorKind.CONNECTION_LOST
                && (error.kind() != ErrorKind.DATABASE_DOWN || !error.sqlState().equals(NO_ANSWER));
    }

    public static boolean isStartingOrStopping(RelayError error) {
        return STARTING_OR_STOPPING.contains(error.sqlState());
    }

    void check(Duration timeout, Consumer<RelayError> onGone) {
        long half = timeout.toNanos() / 2;
        if (trying || maintenance.silentNanos() < half) {
            return;
        }
        trying = true;
        long heard = maintenance.timesHeard();
        SignsOfLife signs = access.server().signsOfLife();
        long mark = signs.mark();
        access.connector().get().thenAccept(NativeConnection::close);
        Runnable judge = () -> {
            trying = false;
            if (maintenance.timesHeard() != heard) {
                reprieves = 0;
                return;
            }
            if (signs.anySince(mark)) {
                onLoneSilence();
            } else {
                RelayError reason = gone(timeout);
                maintenance.disconnect(reason);
                onGone.accept(reason);
            }
            maintenance.restartSilence();
        };
        access.loop().schedule(judge, half, TimeUnit.NANOSECONDS);
    }

    /** Patience doubles, so that even the slowest catalog gets read in the end. */
    private void onLoneSilence() {
        if (++reprieves >= patience) {
            reprieves = 0;
            patience *= 2;
            maintenance.disconnect(
                    new RelayError(ErrorKind.CONNECTION_LOST, "the maintenance connection stopped answering"));
        }
    }

    private static RelayError gone(Duration timeout) {
        return new RelayError(
                ErrorKind.CONNECTION_LOST,
                "the database server has stopped answering (servertimeout is %d ms)".formatted(timeout.toMillis()),
                "A statement that was under way may or may not have taken effect.",
                "Connect again.");
    }
}
