package sqlrelay.daemons.backend.mysql.session;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.TimeUnit;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;

/**
 * Cancels a client's command. The server forgets a KILL that comes before it has begun the command, so one without effect
 * is repeated. The client sends nothing more, and keeps its connection, while a KILL is on its way.
 */
record Kill(RelayedAnswers answers, Relayed target) {
    private static final long FIRST_WAIT_MILLIS = 50;
    private static final long LAST_WAIT_MILLIS = 1600;

    static void start(RelayedAnswers answers) {
        new Kill(answers, requireNonNull(answers.first())).attempt(FIRST_WAIT_MILLIS, false);
    }

    /** For a SET that was spared. It may hold a query, which must not outlast the KILL. */
    static void startIfSlow(RelayedAnswers answers) {
        new Kill(answers, requireNonNull(answers.first())).attemptAfter(FIRST_WAIT_MILLIS, false);
    }

    private void attempt(long waitMillis, boolean isRepeat) {
        if (!answers.awaits(target) || (isRepeat && !isAlone())) {
            return;
        }
        MyConnection connection = answers.wire.connection;
        boolean mayWait = waitMillis <= LAST_WAIT_MILLIS;
        // One that hit a statement of the relay's, such as a BEGIN that the client has been told of, would cost the
        // connection.
        boolean isPutOff = mayWait && connection.isRunningOwnStatement();
        if (!isPutOff && !connection.isCancelling()) {
            connection.cancel();
        }
        if (mayWait) {
            attemptAfter(waitMillis, isRepeat || !isPutOff);
        }
    }

    private void attemptAfter(long waitMillis, boolean isRepeat) {
        Runnable again = () -> attempt(2 * waitMillis, isRepeat);
        answers.wire.session.client().loop().schedule(again, waitMillis, TimeUnit.MILLISECONDS);
    }

    /** Otherwise the first KILL may have done its work, and a second would hit a later statement. */
    private boolean isAlone() {
        return answers.count() == 1 && !(target instanceof Running running && !running.statement.isSingle());
    }
}
