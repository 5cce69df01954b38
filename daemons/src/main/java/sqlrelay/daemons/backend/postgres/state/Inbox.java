package sqlrelay.daemons.backend.postgres.state;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.monitor.NotificationHub;
import sqlrelay.daemons.backend.postgres.monitor.NotificationHub.Notification;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;

/** The channels that one client listens on, and the notifications that wait until it is between transactions. */
public final class Inbox implements NotificationHub.Subscriber {
    private static final long LIMIT_BYTES = 32 << 20;
    private static final int OVERHEAD_BYTES = 16;

    private final Executor loop;
    private Runnable onArrival = () -> {};
    private Consumer<RelayError> onBroken = reason -> {};
    private final Deque<Notification> waiting = new ArrayDeque<>(1);
    private Set<String> channels = Set.of();

    /** The channels, and those of a LISTEN that is not committed yet. */
    private final Set<String> subscribed = new HashSet<>();

    private @Nullable NotificationHub hub;
    private long bytes;

    Inbox(Executor loop) {
        this.loop = loop;
    }

    /** Says whom to tell, on the loop, of a notification and of the end of listening. */
    public void tell(Runnable onArrival, Consumer<RelayError> onBroken) {
        this.onArrival = onArrival;
        this.onBroken = onBroken;
    }

    public Set<String> channels() {
        return channels;
    }

    public boolean isSubscribed(String channel) {
        return subscribed.contains(channel);
    }

    /** Subscribes ahead of a LISTEN, so that nothing is missed between its commit and the relay's learning of it. */
    public CompletableFuture<Void> subscribe(NotificationHub source, String channel) {
        hub = source;
        subscribed.add(channel);
        return source.subscribe(channel, this);
    }

    public void unsubscribe(String channel) {
        if (subscribed.remove(channel) && hub != null) {
            hub.unsubscribe(channel, this);
        }
    }

    /** Takes the server's word on which channels the client listens on. */
    public void settle(Set<String> listening) {
        Set.copyOf(subscribed).stream()
                .filter(channel -> !listening.contains(channel))
                .forEach(this::unsubscribe);
        channels = Set.copyOf(subscribed);
    }

    /** What is sent before a first LISTEN commits is not for this client. */
    public void dropUnlessListening() {
        if (channels.isEmpty()) {
            waiting.clear();
            bytes = 0;
        }
    }

    public boolean isEmpty() {
        return waiting.isEmpty();
    }

    void deliver(ByteBuf out) {
        for (Notification notification = waiting.poll(); notification != null; notification = waiting.poll()) {
            if (channels.contains(notification.channel())) {
                int begun = PgWriter.begin(out, PgProtocol.NOTIFICATION);
                out.writeInt(notification.processId());
                PgWriter.string(out, notification.channel());
                PgWriter.string(out, notification.payload());
                PgWriter.end(out, begun);
            }
        }
        bytes = 0;
    }

    @Override
    public void onNotification(Notification notification) {
        loop.execute(() -> {
            bytes += notification.channel().length() + notification.payload().length() + OVERHEAD_BYTES;
            if (bytes > LIMIT_BYTES) {
                onBroken.accept(new RelayError(
                        ErrorKind.LIMIT_EXCEEDED,
                        "more than %d MB of notifications are waiting for this client".formatted(LIMIT_BYTES >> 20),
                        "",
                        "Read them as they come, and keep a listening session's transactions short."));
            } else {
                waiting.add(notification);
                onArrival.run();
            }
        });
    }

    @Override
    public void onHubLost(RelayError reason) {
        loop.execute(() -> onBroken.accept(new RelayError(
                ErrorKind.CONNECTION_LOST,
                "the connection that listened for this client was lost",
                reason.getMessage(),
                "Connect and LISTEN again.")));
    }
}
