package sqlrelay.daemons.route;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Fingerprint;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Client.Activity;
import sqlrelay.daemons.session.StatementObserver;

/** Shows the operator what a routed client is doing, and counts its statements. */
final class Meter {
    private final Conversation conversation;
    private final Client client;
    private final StatementObserver observer;
    private long startedNanos;

    Meter(Conversation conversation, StatementObserver observer) {
        this.conversation = conversation;
        this.client = conversation.client();
        this.observer = observer;
    }

    void onStart(Activity activity) {
        startedNanos = System.nanoTime();
        client.setActivity(activity, startedNanos);
    }

    void onEnd(String sql, @Nullable Leg forwardedTo, boolean failed) {
        long now = System.nanoTime();
        Client member = forwardedTo == null ? null : forwardedTo.client();
        // The member has it already, unless it refused the statement unread.
        String fingerprint = member == null || failed
                ? Fingerprint.of(sql, conversation.reading().rules())
                : member.statement();
        client.setStatement(fingerprint);
        if (member != null && !member.pinReason().equals(client.pinReason())) {
            client.setPinReason(conversation.legs.pinReason());
        }
        observer.onStatement(
                client,
                fingerprint,
                now - startedNanos,
                failed,
                !conversation.transaction().isOpen());
        rest(now);
    }

    void rest() {
        rest(System.nanoTime());
    }

    private void rest(long now) {
        client.setActivity(conversation.transaction().isOpen() ? Activity.IDLE_IN_TRANSACTION : Activity.IDLE, now);
    }
}
