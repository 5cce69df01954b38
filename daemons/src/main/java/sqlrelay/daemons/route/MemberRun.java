package sqlrelay.daemons.route;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.route.Statement.Rows;

/** The client's statement, or one in its place, on one link. Each protocol adds the request, and reads the answer. */
public abstract class MemberRun<T extends Turn, L extends LinkLeg<?>>
        implements Leg.Job, LinkLeg.Exchange, Upload.Target {
    protected final T turn;
    protected final L leg;

    /** Whether its outcome is the statement's, rather than the policy's to deal with. */
    protected final boolean isForwarded;

    protected final String sql;
    protected final @Nullable List<Integer> parameters;
    protected final Rows rows;
    private @Nullable CompletableFuture<Outcome> future;
    private @Nullable Upload upload;
    private boolean started;
    private boolean awaitsData;

    protected MemberRun(T turn, L leg, boolean isForwarded, String sql, @Nullable List<Integer> parameters, Rows rows) {
        this.turn = turn;
        this.leg = leg;
        this.isForwarded = isForwarded;
        this.sql = sql;
        this.parameters = parameters;
        this.rows = rows;
    }

    /** Carries out {@link Statement#copy} with one run for each member. */
    public static CompletableFuture<List<Outcome>> copy(List<? extends MemberRun<?, ?>> runs, CopySplitter splitter) {
        Upload upload = new Upload(splitter);
        for (MemberRun<?, ?> run : runs) {
            run.takePartIn(upload);
        }
        return upload.outcomes(runs.stream().map(MemberRun::submit).toList());
    }

    /** Asks the leg, which is ready. */
    protected abstract void send();

    /** As far as the answer has been read, unless the connection was lost for this reason. */
    protected abstract Outcome outcome(@Nullable RelayError lost);

    /** Tells the member, which waits for data, that there is no more. */
    protected abstract void endData(@Nullable RelayError failure);

    /** Starts one that is not forwarded. The future never fails. */
    public final CompletableFuture<Outcome> submit() {
        CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        future = outcome;
        if (rows == Rows.SHOW) {
            turn.conversation.setLastUsed(leg);
        }
        leg.use(this);
        return outcome;
    }

    @Override
    public final boolean isAlone() {
        return isForwarded;
    }

    @Override
    public final void start() {
        started = true;
        leg.countClientStatement(1);
        send();
    }

    @Override
    public final void refuse(RelayError reason) {
        onEnd(reason);
    }

    @Override
    public final boolean wantsMore() {
        return rows != Rows.SHOW || turn.takesMore();
    }

    @Override
    public void onEnd(@Nullable RelayError lost) {
        leg.countClientStatement(started ? -1 : 0);
        awaitsData = false;
        Outcome outcome = outcome(lost);
        if (lost != null && upload != null) {
            upload.fail(outcome);
        }
        if (future == null) {
            turn.finishForwarded(outcome);
        } else {
            future.complete(outcome);
        }
    }

    @Override
    public final boolean takesInput() {
        return leg.takesInput();
    }

    @Override
    public final void end(@Nullable RelayError failure) {
        if (awaitsData) {
            awaitsData = false;
            endData(failure);
        }
    }

    /** The member has given an error, which {@link #outcome} now has. */
    protected final void onError() {
        awaitsData = false;
        if (upload != null) {
            upload.fail(outcome(null));
        }
    }

    /** The member asks for the client's data. Gives the upload if the client is to be asked now. */
    protected final @Nullable Upload onDataWanted() {
        awaitsData = true;
        if (upload == null && isForwarded) {
            takePartIn(new Upload(CopySplitter.TO_ALL));
        }
        if (upload == null) {
            end(RouteErrors.unsupported("the relay has no data for this statement", "Send it by itself."));
        }
        return upload != null && upload.onReady(this) ? upload : null;
    }

    private void takePartIn(Upload shared) {
        upload = shared;
        shared.add(this);
    }
}
