package sqlrelay.daemons.backend.jdbc.engine;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.firebirdsql.gds.ng.OperationMonitor;
import org.firebirdsql.gds.ng.monitor.Operation;
import org.firebirdsql.gds.ng.monitor.OperationAware;

/** Knows how long each thread has been waiting for Firebird to execute a statement or to fetch from one. */
final class FirebirdCalls implements OperationAware {
    private static final Map<Thread, Long> STARTED_NANOS = new ConcurrentHashMap<>();

    static {
        OperationMonitor.initOperationAware(new FirebirdCalls());
    }

    private FirebirdCalls() {}

    /** Zero if the thread is in no such call. */
    static Duration waited(Thread thread) {
        Long start = STARTED_NANOS.get(thread);
        return start == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - start);
    }

    /** Names the calling thread, and makes sure that its calls are being watched. */
    static Thread caller() {
        return Thread.currentThread();
    }

    @Override
    public void startOperation(Operation operation) {
        STARTED_NANOS.put(caller(), System.nanoTime());
    }

    @Override
    public void endOperation(Operation operation) {
        STARTED_NANOS.remove(caller());
    }
}
