package sqlrelay.daemons.frontend.mysql;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.session.Client;

/** The ids that clients are greeted with, and that KILL names. They are process-wide, so that they outlast a reload. */
final class ConnectionIds {
    /** Above a server's own thread ids, so that an id from its process list can't hit a client of the relay. */
    private static final int FIRST = 1 << 30;

    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final Map<Long, Holder> HOLDERS = new ConcurrentHashMap<>();

    private record Holder(String instance, Client client) {}

    private ConnectionIds() {}

    static long next() {
        long id;
        do {
            id = (long) FIRST + (COUNT.getAndIncrement() & (FIRST - 1));
        } while (HOLDERS.containsKey(id));
        return id;
    }

    static void register(long id, Instance instance, Client client) {
        HOLDERS.put(id, new Holder(instance.id(), client));
    }

    static void withdraw(long id) {
        HOLDERS.remove(id);
    }

    /** Why the asker may not, or null if it is under way. Only the same user's clients of the same instance exist. */
    static @Nullable RelayError kill(long askerId, long id, boolean queryOnly) {
        Holder asker = HOLDERS.get(askerId);
        Holder target = HOLDERS.get(id);
        if (asker == null
                || target == null
                || !target.instance().equals(asker.instance())
                || !target.client()
                        .identity()
                        .user()
                        .equals(asker.client().identity().user())) {
            return MyErrors.unknownThread(id);
        }
        if (queryOnly) {
            target.client().cancel();
        } else {
            target.client().disconnect(MyErrors.of(1927, "70100", "Connection was killed"));
        }
        return null;
    }
}
