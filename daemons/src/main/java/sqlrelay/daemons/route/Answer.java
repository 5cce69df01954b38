package sqlrelay.daemons.route;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** Takes a policy's own answer. Each protocol adds how columns and rows are written. */
public abstract class Answer implements ResultSink {
    private final Turn turn;
    private final Runnable resume;
    private Completion completion = Outcome.NONE;
    private @Nullable RelayError misfit;
    private boolean paused;

    protected Answer(Turn turn, Runnable resume) {
        this.turn = turn;
        this.resume = resume;
    }

    protected abstract void writeColumns(List<Column> columns);

    protected abstract void writeRow(Row row);

    /** Sends what has gathered, if it is much, and tells whether the client keeps up. */
    protected abstract boolean takesMore();

    @Override
    public final void onColumns(List<Column> columns) {
        try {
            if (!turn.hasEnded()) {
                writeColumns(columns);
            }
        } catch (RelayError error) {
            giveUp(error);
        }
    }

    @Override
    public final boolean onRow(Row row) {
        if (misfit != null || turn.hasEnded()) {
            return true;
        }
        try {
            writeRow(row);
        } catch (RelayError error) {
            giveUp(error);
        }
        paused = !takesMore();
        return !paused;
    }

    @Override
    public final void onComplete(Completion completed) {
        completion = completed;
    }

    @Override
    public final void onNotice(String severity, RelayError notice) {
        if (!turn.hasEnded()) {
            turn.notice(severity, notice);
        }
    }

    @Override
    public final void onEnd(@Nullable RelayError failure) {
        paused = false;
        RelayError error = misfit == null ? failure : misfit;
        if (error == null) {
            turn.finish(completion);
        } else {
            turn.fail(error);
        }
    }

    final void onClientWritable() {
        if (paused) {
            paused = false;
            turn.conversation.client().loop().execute(() -> {
                if (!turn.hasEnded()) {
                    resume.run();
                }
            });
        }
    }

    private void giveUp(RelayError error) {
        misfit = error;
        turn.conversation.client().loop().execute(() -> {
            if (!turn.hasEnded()) {
                turn.conversation.cancel();
            }
        });
    }
}
