package sqlrelay.client.jdbc;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.Dialect;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.wire.Alarms;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Lets a cancel or a timeout reach the statement that it was meant for, and no later work on the connection. */
final class Canceller {
    /** A cancel that falls between two requests of one execution does nothing, so a timeout repeats it. */
    private static final long REPEAT_MILLIS = 200;

    private final RelayConnection relay;
    private @Nullable Object owner;

    Canceller(RelayConnection relay) {
        this.relay = relay;
    }

    /** Says whose work the connection does from now on. */
    synchronized void setOwner(@Nullable Object statement) {
        owner = statement;
    }

    synchronized void cancel(Object statement) {
        if (owner == statement) {
            relay.cancel();
        }
    }

    <T> T withTimeout(int seconds, Supplier<T> work) throws SQLException {
        Timeout timeout = seconds == 0 ? null : new Timeout(seconds * 1000L);
        try {
            return work.get();
        } catch (RelayError error) {
            boolean stopped = error.sqlState().equals(ErrorKind.CANCELLED.sqlState()) || relay.isBroken();
            if (timeout != null && timeout.stop() && stopped) {
                throw new SQLTimeoutException(
                        "the statement ran past its timeout of " + seconds + " s", error.sqlState(), error);
            }
            throw SqlErrors.of(error);
        } finally {
            if (timeout != null) {
                timeout.stop();
            }
        }
    }

    private final class Timeout {
        private Future<?> alarm;
        private boolean fired;
        private boolean stopped;

        Timeout(long millis) {
            synchronized (this) {
                alarm = Alarms.after(millis, this::fire);
            }
        }

        /** Says whether it had fired. */
        synchronized boolean stop() {
            stopped = true;
            alarm.cancel(false);
            return fired;
        }

        private synchronized boolean fire() {
            if (!stopped) {
                fired = true;
                if (relay.settings().getDialect() == Dialect.EXTENDED) {
                    relay.cancel();
                    alarm = Alarms.after(REPEAT_MILLIS, this::fire);
                } else {
                    relay.abort();
                }
            }
            return fired;
        }
    }
}
