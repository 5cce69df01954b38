package sqlrelay.daemons.sharing.batch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.NativeConnection;

/**
 * A leased, read-only connection that carries reads of several clients, each a request of its own. When its head is slow or
 * large, the lane is isolated: the reads behind are sent again elsewhere, and their answers here are dropped.
 */
final class Lane<C extends NativeConnection> implements NativeConnection.Owner {
    private static final int MOST_READS = 32;
    private static final long MOST_BACKLOG_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(15);

    /** An answer up to this size is held back until it is whole, so that its read can still be run again. */
    private static final int SMALL_ANSWER = 32 << 10;

    private final Batcher<C, ?> batcher;
    private final Lease<C> lease;
    private final C connection;
    private final Deque<Attempt<C>> attempts = new ArrayDeque<>();
    private final List<History> justAnswered = new ArrayList<>();
    private int justFinished;
    private long backlogNanos;
    private long headSinceNanos;
    private boolean shared;
    private boolean unsent = true;
    private boolean stalled;
    private boolean ended;

    Lane(Batcher<C, ?> batcher, Lease<C> lease, boolean shared) {
        this.batcher = batcher;
        this.lease = lease;
        this.connection = lease.connection();
        this.shared = shared;
    }

    long processId() {
        return connection.processId();
    }

    /** The read that the server is working on, if its client still wants it. */
    @Nullable
    BatchedRead<C> head() {
        Attempt<C> head = attempts.peek();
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
                && (unsent || (!lease.shouldYield() && connection.isOpen()));
    }

    void add(BatchedRead<C> read) {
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
        Attempt<C> attempt = new Attempt<>(this, read);
        read.send(connection, attempt);
        read.onSent(attempt);
        attempts.add(attempt);
        backlogNanos += attempt.costNanos;
    }

    /** Sends what was added, or gives the connection back if there is nothing left to do. */
    void flush() {
        unsent = false;
        connection.flush();
        if (!connection.isExpectingAnswers() && !connection.isCancelling()) {
            end();
            connection.disown();
            if (!connection.isInTransaction()) {
                lease.release();
            } else {
                lease.discard();
            }
        }
    }

    static boolean isLarge(BatchedRead<?> read) {
        return read.session.output().pendingBytes() > SMALL_ANSWER;
    }

    void onOutput(BatchedRead<C> read) {
        if (!read.delivering && isLarge(read)) {
            read.delivering = true;
            isolate();
        }
    }

    void onFinished(Attempt<C> attempt) {
        attempts.remove();
        backlogNanos -= attempt.costNanos;
        BatchedRead<C> read = attempt.read();
        if (read != null && !stalled && !read.delivering) {
            justAnswered.add(read.history());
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
        BatchedRead<C> head = head();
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
        Attempt<C> head = attempts.peek();
        if (head != null) {
            head.history().onSlowOrLarge();
        }
        for (Attempt<C> attempt : List.copyOf(attempts)) {
            BatchedRead<C> read = attempt.read();
            if (attempt != head && read != null) {
                read.reroute();
            }
        }
    }

    /** Takes the head off this connection, which then has no reader left and can be cancelled. */
    void evictHead() {
        BatchedRead<C> head = head();
        if (head != null) {
            cancel();
            head.reroute();
        }
    }

    @Override
    public void onLost(RelayError reason) {
        end();
        lease.discard();
        BatchedRead<C> head = head();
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
            for (Attempt<C> attempt : List.copyOf(attempts)) {
                BatchedRead<C> read = attempt.read();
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
