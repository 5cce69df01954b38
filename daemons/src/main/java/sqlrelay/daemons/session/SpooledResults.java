package sqlrelay.daemons.session;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;

/**
 * A sink that lets a front end take a request's results at its client's pace. It reads a little ahead and then holds the
 * database back. A session runs one operation at a time, so before starting another, {@link #setAside} or
 * {@link #discard} this one and wait until it {@link #hasEnded}.
 */
public final class SpooledResults implements ResultSink {
    public static final long READ_AHEAD_BYTES = 256 * 1024;

    /** Called on the client's event loop, never from within a call to the results. */
    public interface Listener {
        /** There are new rows or results, or the request has ended. A request of one row reports only its end. */
        void onProgress();

        default void onNotice(String severity, RelayError notice) {}
    }

    private final Runnable resumeSource;
    private final Spool spool;
    private final Listener listener;
    private final List<SpooledResult> results = new ArrayList<>(1);
    private @Nullable SpooledResult filling;
    private @Nullable RelayError failure;
    private long readAhead = READ_AHEAD_BYTES;
    private long unreadBytes;
    private long rows;
    private boolean reliesOnColumnTypes = true;
    private boolean ended;
    private boolean paused;
    private boolean discarded;
    private boolean progressQueued;

    public SpooledResults(Session session, Spool spool, Listener listener) {
        this(spool, listener, () -> session.resume());
    }

    /** For rows from another source than a session. */
    public SpooledResults(Spool spool, Listener listener, Runnable resumeSource) {
        this.resumeSource = resumeSource;
        this.spool = spool;
        this.listener = listener;
    }

    /** The result with this index, from 0, or null if it has not begun. */
    public @Nullable SpooledResult result(int index) {
        return index < results.size() ? results.get(index) : null;
    }

    public int resultCount() {
        return results.size();
    }

    public boolean hasEnded() {
        return ended;
    }

    /** Why the request failed, or null. It comes after the last result's rows. */
    public @Nullable RelayError failure() {
        return failure;
    }

    /** The rows that the database has sent, dropped ones included. */
    public long rowsSeen() {
        return rows;
    }

    /** Whether nothing more will come until rows are taken. */
    public boolean isFull() {
        return unreadBytes >= readAhead;
    }

    /** Sets how many bytes of rows may wait unread. */
    public void readAhead(long bytes) {
        readAhead = bytes;
        resumeIfRoom();
    }

    /** Reads the request to its end and keeps the rows. */
    public void setAside() {
        readAhead(Long.MAX_VALUE);
    }

    /** Drops all rows but still reads the request to its end: cancelling it could undo a write. */
    public void discard() {
        discarded = true;
        results.forEach(SpooledResult::discard);
    }

    public void setReliesOnColumnTypes(boolean relies) {
        reliesOnColumnTypes = relies;
    }

    @Override
    public boolean reliesOnColumnTypes() {
        return reliesOnColumnTypes;
    }

    @Override
    public void onColumns(List<Column> columns) {
        filling = begin(columns);
    }

    @Override
    public boolean onRow(Row row) {
        if (filling != null) {
            unreadBytes += filling.add(row);
        }
        paused = isFull() || (spool.isBehind() && !discarded);
        if (++rows > 1 || paused) {
            queueProgress();
        }
        return !paused;
    }

    @Override
    public void onComplete(Completion completion) {
        (filling == null ? begin(List.of()) : filling).complete(completion);
        filling = null;
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        listener.onNotice(severity, notice);
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        this.failure = failure;
        ended = true;
        paused = false;
        listener.onProgress();
    }

    void onReleased(long bytes) {
        unreadBytes -= bytes;
        resumeIfRoom();
    }

    void onLoaded() {
        listener.onProgress();
    }

    private SpooledResult begin(List<Column> columns) {
        SpooledResult result = new SpooledResult(this, spool, columns);
        if (discarded) {
            result.discard();
            return result;
        }
        if (!results.isEmpty()) {
            results.get(results.size() - 1).seal();
            queueProgress();
        }
        results.add(result);
        return result;
    }

    private void resumeIfRoom() {
        if (paused && !isFull()) {
            spool.loop().execute(this::resume);
        }
    }

    private void resume() {
        if (!paused || isFull()) {
            return;
        }
        if (spool.isBehind() && !discarded) {
            spool.whenCaughtUp(this::resumeIfRoom);
        } else {
            paused = false;
            resumeSource.run();
        }
    }

    private void queueProgress() {
        if (!progressQueued) {
            progressQueued = true;
            spool.loop().execute(() -> {
                progressQueued = false;
                resume();
                listener.onProgress();
            });
        }
    }
}
