package sqlrelay.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An instance's result cache. Sizes are in bytes. */
public record CacheConfig(long size, int maxResult, List<String> except, boolean changeFeed, List<Rule> rules) {
    public static final CacheConfig OFF = new CacheConfig(0, 0, List.of(), false, List.of());

    /** A result is held in one array, and each connection may be gathering one. */
    private static final int LARGEST_RESULT = 64 << 20;

    private static final Set<Dbase> UNCACHED =
            Set.of(Dbase.ORACLE, Dbase.FREETDS, Dbase.SAP, Dbase.DB2, Dbase.INFORMIX);

    public record Rule(List<String> tables, String pattern, Duration ttl) {}

    public static Optional<CacheConfig> of(InstanceConfig instance) {
        return instance.section().children(Elements.CACHE).stream().findFirst().map(CacheConfig::read);
    }

    static void check(Section instance, Problems problems) {
        List<Section> caches = instance.children(Elements.CACHE);
        if (caches.isEmpty()) {
            return;
        }
        Section cache = caches.get(0);
        Dbase dbase = instance.get(Settings.DBASE);
        if (caches.size() > 1) {
            problems.error(caches.get(1).place(), "an instance has one <cache>; put all the rules in it");
        }
        if (cache.children(Elements.CACHE_RULE).isEmpty()) {
            problems.warning(cache.place(), "nothing is cached without a rule, such as <rule tables=\"*\"/>");
        }
        if (dbase == Dbase.ROUTER) {
            problems.error(cache.place(), "a router has no cache of its own; put <cache> in its members");
        } else if (cache.get(CacheSettings.CHANGE_FEED) && dbase != Dbase.POSTGRESQL) {
            problems.error(
                    cache.place(CacheSettings.CHANGE_FEED),
                    "changefeed needs dbase=\"postgresql\"; remove it, and let ttl bound what other writers change");
        }
        if (cache.get(CacheSettings.MAX_RESULT) > LARGEST_RESULT) {
            problems.error(cache.place(CacheSettings.MAX_RESULT), "maxresult may be at most 64MB");
        }
        if (instance.get(Settings.POOLING) == Pooling.SESSION || !instance.get(Settings.FAST_PATH)) {
            problems.warning(cache.place(), "nothing is cached with pooling=\"session\" or fastpath=\"no\"");
        }
        if (UNCACHED.contains(dbase)) {
            problems.warning(cache.place(), "nothing is cached on " + dbase + ", whose catalog the cache can't read");
        }
        for (Section rule : cache.children(Elements.CACHE_RULE)) {
            if (rule.find(CacheSettings.RULE_TABLES).filter(List::isEmpty).isPresent()) {
                problems.error(rule.place(CacheSettings.RULE_TABLES), "tables names no table; use * for all");
            }
        }
    }

    private static CacheConfig read(Section cache) {
        long size = cache.get(CacheSettings.SIZE);
        return new CacheConfig(
                size,
                (int) Math.min(size, cache.get(CacheSettings.MAX_RESULT)),
                cache.get(CacheSettings.EXCEPT),
                cache.get(CacheSettings.CHANGE_FEED),
                cache.children(Elements.CACHE_RULE).stream()
                        .map(rule -> new Rule(
                                rule.get(CacheSettings.RULE_TABLES),
                                rule.get(CacheSettings.RULE_PATTERN),
                                rule.get(CacheSettings.RULE_TTL)))
                        .toList());
    }
}
