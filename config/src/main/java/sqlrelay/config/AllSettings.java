package sqlrelay.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Every attribute of {@code sqlrelay.conf}, for the loader, {@code check}, the editor and the manual. */
public final class AllSettings {
    private static final List<Setting<?>> ALL = gather();
    private static final Map<Element, List<Setting<?>>> BY_ELEMENT = new ConcurrentHashMap<>();

    private AllSettings() {}

    public static List<Setting<?>> list() {
        return ALL;
    }

    static List<Setting<?>> takenBy(Element element) {
        return BY_ELEMENT.computeIfAbsent(
                element, kind -> ALL.stream().filter(kind::takes).toList());
    }

    private static List<Setting<?>> gather() {
        List<Setting<?>> all = new ArrayList<>(Settings.all());
        all.addAll(PeerSettings.TABLE.settings());
        all.addAll(RouterSettings.all());
        all.addAll(CacheSettings.TABLE.settings());
        all.addAll(ReplicaSettings.TABLE.settings());
        all.addAll(ShardSettings.TABLE.settings());
        all.addAll(SourceSettings.TABLE.settings());
        all.addAll(FirewallSettings.TABLE.settings());
        all.addAll(Replication.TABLE.settings());
        return List.copyOf(all);
    }
}
