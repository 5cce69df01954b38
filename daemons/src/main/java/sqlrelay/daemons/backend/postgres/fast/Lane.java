package sqlrelay.daemons.backend.postgres.fast;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Mode;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pool.Lease;

/**
 * A leased, read-only connection that carries reads of several clients, each with its own Sync. When its head is slow or
 * large, the lane is isolated: the reads behind are sent again elsewhere, and their answers here are dropped.
 */
final class Lane implements PgConnection.Owner {
    private static final int MOST_READS = 32;
    private static final long MOST_BACKLOG_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(15);

    /** An answer up to this size is held back until it is whole, so that its read can still be run again. */
    private static final int SMALL_ANSWER = 32 << 10;

    private final Batcher batcher;
    private final Lease<PgConnection> lease;
    private final PgConnection connection;
    private final Deque<Attempt> attempts = new ArrayDeque<>();
    private final List<History> justAnswered = new ArrayList<>();
    private int justFinished;
    private long backlogNanos;
    private long headSinceNanos;
    private boolean shared;
    private boolean unsent = true;
    private boolean stalled;
    private boolean ended;

    Lane(Batcher batcher, Lease<PgConnection> lease, boolean shared) {
        this.batcher = batcher;
        this.lease = lease;
        this.connection = lease.connection();
        this.shared = shared;
    }

    int processId() {
        return connection.processId();
    }

    /** The read that the server is working on, if its client still wants it. */
    @Nullable
    FastRead head() {
        Attempt head = attempts.peek();
        return head == null ? null : head.read();
    }

    boolean isStalled() {
        return stalled;
    }

    /** Once others wait for the pool, a lane takes no more than its first batch. */
    boolean hasRoom() {
        return shared
                && attempts.size() < MOST_READS
                && backlogNanos < MOST_BACKLOG_NANOS
                && (unsent || !lease.shouldYield());
    }

    void add(FastRead read) {
        if (attempts.isEmpty()) {
            headSinceNanos = System.nanoTime();
        }
        connection.statements().enterEpoch(batcher.epoch());
        connection.closeRetiredStatements();
        Mode wanted = read.session.readOnlyMode();
        if (!wanted.equals(connection.mode())) {
            connection.switchTo(wanted, this::onSwitched);
        }
        read.leaveQueue();
        Attempt attempt = new Attempt(this, read, connection);
        read.attempt = attempt;
        attempts.add(attempt);
        backlogNanos += attempt.costNanos;
    }

    /** Sends what was added, or gives the connection back if there is nothing left to do. */
    void flush() {
        unsent = false;
        connection.flush();
        if (connection.replies().isEmpty() && !connection.isCancelling()) {
            end();
            connection.disown();
            if (connection.replies().status() == PgProtocol.IDLE) {
                lease.release();
            } else {
                lease.discard();
            }
        }
    }

    void onOutput(FastRead read) {
        if (!read.delivering && read.session.output().pendingBytes() > SMALL_ANSWER) {
            read.delivering = true;
            isolate();
        }
    }

    void onFinished(Attempt attempt) {
        attempts.remove();
        backlogNanos -= attempt.costNanos;
        FastRead read = attempt.read();
        if (read != null && !stalled && !read.delivering) {
            justAnswered.add(read.history);
        }
        justFinished++;
        stalled = false;
    }

    @Override
    public void onProgress() {
        if (justFinished > 0) {
            long now = System.nanoTime();
            long each = (now - headSinceNanos) / justFinished;
            for (History history : justAnswered) {
                history.onAnswered(each);
            }
            justAnswered.clear();
            justFinished = 0;
            headSinceNanos = now;
        }
        FastRead head = head();
        if (head != null && head.delivering) {
            head.session.output().flush();
        }
        connection.setReading(
                head == null || !head.delivering || head.session.output().isWritable());
        batcher.flushSoon();
    }

    void resumeReading() {
        if (!ended) {
            connection.setReading(true);
        }
    }

    void cancel() {
        if (!ended && !connection.isCancelling()) {
            connection.cancel();
        }
    }

    /** Tells whether a read that was expected to be quick has just been found stalled. */
    boolean checkForStall(long now) {
        if (attempts.isEmpty() || now - headSinceNanos < STALL_NANOS) {
            return false;
        }
        boolean surprise = shared;
        stalled = true;
        shared = false;
        attempts.element().history().onSlowOrLarge();
        if (head() == null && !surprise) {
            cancel();
        }
        return surprise;
    }

    /** Sends the reads behind the head elsewhere. */
    void isolate() {
        shared = false;
        Attempt head = attempts.peek();
        if (head != null) {
            head.history().onSlowOrLarge();
        }
        for (Attempt attempt : List.copyOf(attempts)) {
            FastRead read = attempt.read();
            if (attempt != head && read != null) {
                read.dropAttempt();
                batcher.route(read);
            }
        }
    }

    /** Takes the head off this connection, which then has no reader left and can be cancelled. */
    void evictHead() {
        FastRead head = head();
        if (head != null) {
            head.dropAttempt();
            cancel();
            batcher.route(head);
        }
    }

    @Override
    public void onLost(RelayError reason) {
        end();
        lease.discard();
        FastRead head = head();
        isolate();
        if (head != null) {
            head.lose(reason, connection.isMidRow());
        }
        batcher.flushSoon();
    }

    /** Reads behind a failed switch ran under the wrong settings, so their answers don't count. */
    private void onSwitched(@Nullable RelayError failure) {
        if (failure != null) {
            shared = false;
            for (Attempt attempt : List.copyOf(attempts)) {
                FastRead read = attempt.read();
                if (read != null) {
                    read.decline();
                }
            }
            connection.statements().retireAll(); // Some may have been prepared under those settings.
        }
    }

    private void end() {
        ended = true;
        batcher.remove(this);
    }
}
