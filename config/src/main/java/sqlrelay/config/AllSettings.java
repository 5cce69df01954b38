package sqlrelay.config;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Every attribute of {@code sqlrelay.conf}, for the loader, {@code check}, the editor and the manual. */
public final class AllSettings {
    private static final List<Setting<?>> ALL = Stream.of(
                    Settings.TABLE,
                    InertSettings.TABLE,
                    PeerSettings.TABLE,
                    RouterSettings.TABLE,
                    CacheSettings.TABLE,
                    ReplicaSettings.TABLE,
                    ShardSettings.TABLE,
                    SourceSettings.TABLE,
                    FirewallSettings.TABLE,
                    Replication.TABLE)
            .flatMap(table -> table.settings().stream())
            .toList();
    private static final Map<Element, List<Setting<?>>> BY_ELEMENT = new ConcurrentHashMap<>();

    private AllSettings() {}

    public static List<Setting<?>> list() {
        return ALL;
    }

    static List<Setting<?>> takenBy(Element element) {
        return BY_ELEMENT.computeIfAbsent(
                element, kind -> ALL.stream().filter(kind::takes).toList());
    }
}
