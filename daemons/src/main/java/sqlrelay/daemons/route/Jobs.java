package sqlrelay.daemons.route;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.route.Leg.Job;
import sqlrelay.daemons.session.TransactionStatus;

/** A leg's work, which waits until the leg is connected, has the client's settings and has joined its transaction. */
final class Jobs {
    private final Leg leg;
    private final Conversation conversation;
    private final Queue<Job> waiting = new ArrayDeque<>(2);
    private boolean preparing;

    /** Whether the step that is under way may fail of a cancel, which is not meant for the jobs that came after it. */
    private boolean isStepCancelled;

    Jobs(Leg leg, Conversation conversation) {
        this.leg = leg;
        this.conversation = conversation;
    }

    boolean isPreparing() {
        return preparing;
    }

    /** Whether work need not wait. */
    boolean canStart(boolean alone) {
        return !preparing && waiting.isEmpty() && isReady(alone);
    }

    void add(Job job) {
        if (canStart(job.isAlone())) {
            job.start();
        } else {
            waiting.add(job);
            prepare();
        }
    }

    /** The caller must refuse them. */
    List<Job> takeAll() {
        List<Job> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
    }

    void cancel() {
        isStepCancelled = preparing;
        refuseAll(RelayError.cancelled());
    }

    private void refuseAll(RelayError reason) {
        takeAll().forEach(job -> job.refuse(reason));
    }

    private boolean isReady(boolean alone) {
        return leg.isConnected()
                && !lacksSettings(alone)
                && !conversation.transaction().lacks(leg);
    }

    private boolean lacksSettings(boolean alone) {
        return !leg.mirror.isCurrent(leg, alone)
                && leg.status != TransactionStatus.FAILED
                && !(leg.hasJoined && conversation.transaction().isEnding());
    }

    /** Takes one step at a time, and then looks afresh: the transaction may have ended meanwhile. */
    private void prepare() {
        while (!preparing && !waiting.isEmpty()) {
            Job next = waiting.element();
            if (conversation.isOver()) {
                refuseAll(RouteErrors.lost(leg.destination(), "the client has left"));
            } else if (isReady(next.isAlone())) {
                waiting.remove().start();
            } else {
                preparing = true;
                isStepCancelled = false;
                Conversation.attempt(() -> nextStep(next.isAlone())).whenComplete((done, failure) -> {
                    preparing = false;
                    if (failure != null && !isStepCancelled) {
                        refuseAll(RelayError.from(failure));
                    }
                    prepare();
                });
            }
        }
    }

    private CompletableFuture<Void> nextStep(boolean alone) {
        if (!leg.isConnected()) {
            return leg.open();
        }
        return lacksSettings(alone)
                ? leg.mirror.bringUp(leg, alone)
                : conversation.transaction().admit(leg);
    }
}
