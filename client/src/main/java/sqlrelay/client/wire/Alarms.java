package sqlrelay.client.wire;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The one timer thread of the client, which exists only while timeouts are in use. */
public final class Alarms {
    private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "sqlrelay-client-timer");
        thread.setDaemon(true);
        return thread;
    });

    static {
        TIMER.setRemoveOnCancelPolicy(true);
        TIMER.setKeepAliveTime(1, TimeUnit.MINUTES);
        TIMER.allowCoreThreadTimeOut(true);
    }

    private Alarms() {}

    public static Future<?> after(long milliseconds, Callable<?> task) {
        return TIMER.schedule(task, milliseconds, TimeUnit.MILLISECONDS);
    }
}
