package sqlrelay.daemons.session;

import org.jspecify.annotations.Nullable;

/**
 * Requests that a client has sent without waiting, and the sink for them all. Each is one statement that changes rows
 * and has only inputs. The first is the current one, and {@link #onEnd} ends whichever is current by then.
 */
public interface Batch extends ResultSink {
    Request current();

    /** The request that comes this many places after the current one, or null if there is none. */
    @Nullable
    Request ahead(int places);

    /** The current request has succeeded, and the next becomes current. */
    void onNext();
}
