package sqlrelay.daemons.cancel;

import io.netty.channel.EventLoop;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.PeerSettings;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.session.Client;

/**
 * The ids by which a cancel request or a KILL names a client. They are process-wide, so that they outlast a reload.
 * Among peers, an id tells which relay gave it out.
 */
public final class ClientIds {
    /** Above a server's own process and thread ids, so that neither kind can be taken for the other. */
    private static final int FIRST = 1 << 30;

    private static final int PEER_SHIFT = 24;
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Map<Integer, Holder> HOLDERS = new ConcurrentHashMap<>();

    private record Holder(long proof, Client client) {}

    private ClientIds() {}

    /** One that no client has now. */
    public static int draw(InstanceConfig instance) {
        int peer = Peers.listenerOf(instance)
                .map(listener -> listener.get(PeerSettings.PEER_ID))
                .orElse(0);
        while (true) {
            int id = FIRST | (peer << PEER_SHIFT) | RANDOM.nextInt(peer == 0 ? FIRST : 1 << PEER_SHIFT);
            if (!HOLDERS.containsKey(id)) {
                return id;
            }
        }
    }

    public static int drawSecret() {
        return RANDOM.nextInt();
    }

    /** False if another client has taken the id since it was drawn. */
    public static boolean register(int id, long proof, Client client) {
        return HOLDERS.putIfAbsent(id, new Holder(proof, client)) == null;
    }

    public static void withdraw(int id, Client client) {
        HOLDERS.computeIfPresent(id, (same, holder) -> holder.client() == client ? null : holder);
    }

    public static boolean isHere(Interruption request) {
        Holder holder = HOLDERS.get(request.clientId());
        return holder != null && holder.proof() == request.proof();
    }

    /** Carries the request out, here or on a peer. It completes, with whether there is such a client, once it can no longer hit a later statement. */
    public static CompletableFuture<Boolean> interrupt(InstanceConfig instance, Interruption request) {
        return HOLDERS.containsKey(request.clientId()) || request.clientId() < FIRST
                ? interruptHere(request)
                : Peers.ask(instance, (request.clientId() - FIRST) >>> PEER_SHIFT, request);
    }

    static CompletableFuture<Boolean> interruptHere(Interruption request) {
        Holder holder = HOLDERS.get(request.clientId());
        if (holder == null || holder.proof() != request.proof()) {
            return CompletableFuture.completedFuture(false);
        }
        Client client = holder.client();
        CompletableFuture<Void> delivered = request.disconnects()
                ? client.disconnect(MyErrors.of(1927, "70100", "Connection was killed"))
                : cancelBehindItsInput(client);
        return delivered.thenApply(done -> true);
    }

    /**
     * Another loop may not have read the statement yet, and would run a plain task before it does; but not a timer that
     * it has only just set.
     */
    private static CompletableFuture<Void> cancelBehindItsInput(Client client) {
        EventLoop loop = client.loop();
        return loop.inEventLoop()
                ? client.cancel()
                : CompletableFuture.runAsync(
                        client::cancelAtOnce, task -> loop.execute(() -> loop.schedule(task, 0, TimeUnit.NANOSECONDS)));
    }
}
