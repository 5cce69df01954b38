package sqlrelay.daemons.sharing.batch;

import java.util.concurrent.TimeUnit;

/** How the statements with one fingerprint have fared on one event loop since the catalog last changed. */
public final class History {
    private static final long QUICK_NANOS = TimeUnit.MILLISECONDS.toNanos(3);
    private static final int QUICK_RUNS_NEEDED = 3;
    private static final int PLAN_FAILURES_ALLOWED = 3;

    private int quickRuns;
    private long costNanos = QUICK_NANOS;
    private int planFailures;
    private boolean writes;
    private boolean succeeded;

    public boolean isQuick() {
        return quickRuns >= QUICK_RUNS_NEEDED && costNanos < QUICK_NANOS;
    }

    /** An estimate of the server's time for one run. */
    long costNanos() {
        return costNanos;
    }

    /** A sample includes queueing and scheduling, so the estimate drops at once and rises slowly. */
    void onAnswered(long nanos) {
        costNanos = nanos < costNanos ? nanos : costNanos + (nanos - costNanos) / 64;
        if (nanos < QUICK_NANOS && quickRuns < QUICK_RUNS_NEEDED) {
            quickRuns++;
        }
    }

    public void onSlowOrLarge() {
        quickRuns = 0;
    }

    public boolean trustsPlan() {
        return planFailures < PLAN_FAILURES_ALLOWED;
    }

    public void onPlanFailed() {
        planFailures++;
    }

    public void onPlanWorked() {
        planFailures = 0;
    }

    /** Whether the server has shown that it writes, whatever the catalog said. */
    boolean writes() {
        return writes;
    }

    public void onWriteRefused() {
        writes = true;
    }

    /** Whether such a text, as the client wrote it, has run without an error. */
    public boolean hasSucceeded() {
        return succeeded;
    }

    public void onSucceeded() {
        succeeded = true;
    }
}
