package sqlrelay.daemons.replication;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Map;

/** Names that are forgotten after a while. Any thread may call it. */
final class Recent {
    private final Map<String, Boolean> names;

    Recent(Duration memory) {
        names = Caffeine.newBuilder()
                .executor(Runnable::run)
                .expireAfterWrite(memory)
                .<String, Boolean>build()
                .asMap();
    }

    /** Whether it is new. */
    boolean add(String name) {
        return names.putIfAbsent(name, true) == null;
    }

    boolean has(String name) {
        return names.containsKey(name);
    }

    void remove(String name) {
        names.remove(name);
    }
}
