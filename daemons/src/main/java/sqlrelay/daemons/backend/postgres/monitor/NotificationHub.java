package sqlrelay.daemons.backend.postgres.monitor;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Sql;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.pgwire.PgReader;

/** Listens, on the maintenance connection, for all of one server's clients. Channels and payloads are raw UTF-8. */
public final class NotificationHub {
    public record Notification(int processId, String channel, String payload) {}

    /** A listening client. It is called on the hub's event loop. */
    public interface Subscriber {
        void onNotification(Notification notification);

        /** The hub lost its connection, so notifications may have been missed and no more will come. */
        void onHubLost(RelayError reason);
    }

    private record Subscription(Set<Subscriber> subscribers, CompletableFuture<?> listening) {}

    private final EventLoop loop;
    private final Queries maintenance;
    private final Map<String, Subscription> channels = new HashMap<>();
    private final Map<Integer, Integer> senders = new ConcurrentHashMap<>();
    private volatile boolean inUse;

    NotificationHub(EventLoop loop, Queries maintenance) {
        this.loop = loop;
        this.maintenance = maintenance;
    }

    /** The future completes once the server is sure to report the channel's notifications. */
    public CompletableFuture<Void> subscribe(String channel, Subscriber subscriber) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            Subscription subscription = channels.get(channel);
                            if (subscription == null || subscription.listening().isCompletedExceptionally()) {
                                subscription = new Subscription(
                                        new HashSet<>(), maintenance.run("LISTEN " + Sql.identifier(channel)));
                                channels.put(channel, subscription);
                            }
                            subscription.subscribers().add(subscriber);
                            inUse = true;
                            return subscription.listening();
                        },
                        loop)
                .thenCompose(listening -> listening.thenRun(() -> {}));
    }

    public void unsubscribe(String channel, Subscriber subscriber) {
        loop.execute(() -> {
            Subscription subscription = channels.get(channel);
            if (subscription != null
                    && subscription.subscribers().remove(subscriber)
                    && subscription.subscribers().isEmpty()) {
                channels.remove(channel);
                inUse = !channels.isEmpty();
                maintenance.run("UNLISTEN " + Sql.identifier(channel));
            }
        });
    }

    public boolean isInUse() {
        return inUse;
    }

    /** Until {@link #forgetSender}, this server process's notifications bear the id that its client was told. */
    public void noteSender(int serverProcessId, int clientProcessId) {
        senders.put(serverProcessId, clientProcessId);
    }

    public void forgetSender(int serverProcessId) {
        senders.remove(serverProcessId);
    }

    /** Completes when all notifications committed before this call have been handed to their subscribers. */
    public CompletableFuture<Void> catchUp() {
        return maintenance.run("").handle((rows, failure) -> null);
    }

    void onNotification(ByteBuf message) {
        PgReader reader = new PgReader(message);
        int sender = reader.int32();
        Notification notification =
                new Notification(senders.getOrDefault(sender, sender), reader.string(), reader.string());
        Subscription subscription = channels.get(notification.channel());
        if (subscription != null) {
            subscription.subscribers().forEach(subscriber -> subscriber.onNotification(notification));
        }
    }

    void onLost(RelayError reason) {
        Set<Subscriber> all = new HashSet<>();
        channels.values().forEach(subscription -> all.addAll(subscription.subscribers()));
        channels.clear();
        inUse = false;
        all.forEach(subscriber -> subscriber.onHubLost(reason));
    }
}
