package sqlrelay.relayctl.soak;

import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The cancels that are meant for one client. It sends its own from another thread, and goes on working meanwhile. */
final class Cancels {
    /** By the text, since timeouts have the same SQLSTATE. */
    private static final Pattern CANCELLED = Pattern.compile("due to user request|Query execution was interrupted");

    private final Journal journal;
    private @Nullable Thread sender;
    private volatile boolean isOperatorsChoice;

    Cancels(Journal journal) {
        this.journal = journal;
    }

    static boolean isOutcome(SQLException failure) {
        return CANCELLED.matcher(String.valueOf(failure.getMessage())).find();
    }

    void send(Line line, long afterMillis, String who) {
        sender = Threads.start("cancel", () -> {
            Threads.sleep(afterMillis);
            try {
                line.cancel();
                journal.count("cancel: sent by " + who);
            } catch (SQLException failure) {
                journal.count("cancel: failed with " + Teller.describe(failure));
            } catch (RuntimeException wrong) {
                journal.found(who + " could not cancel: " + wrong);
            }
        });
    }

    /** Once a driver's cancel has returned, it must hit nothing that is sent later. */
    boolean isUnderWay() {
        return sender != null && sender.isAlive();
    }

    void awaitEnd() {
        if (sender != null) {
            Threads.join(sender);
        }
    }

    /** Nobody learns when an operator's cancel lands, so it explains any until the session ends. */
    void expectOperators(boolean expected) {
        isOperatorsChoice = expected;
    }

    boolean isOperatorsExpected() {
        return isOperatorsChoice;
    }
}
