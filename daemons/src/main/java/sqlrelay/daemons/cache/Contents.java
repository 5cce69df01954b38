package sqlrelay.daemons.cache;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.cache.ResultCache.Entry;

/** What is cached, by fingerprint, so that an operator sees no client's values. */
final class Contents {
    private Contents() {}

    static List<CacheStatus.Statement> of(List<Entry> entries, int most) {
        return entries.stream().collect(Collectors.groupingBy(entry -> entry.fill().plan.fingerprint)).values().stream()
                .map(Contents::sum)
                .sorted(Comparator.comparingLong(CacheStatus.Statement::hits)
                        .reversed()
                        .thenComparing(CacheStatus.Statement::statement))
                .limit(most)
                .toList();
    }

    private static CacheStatus.Statement sum(List<Entry> alike) {
        Plan plan = alike.get(0).fill().plan;
        return new CacheStatus.Statement(
                plan.fingerprint,
                plan.tables.stream().map(Utf8View::toText).sorted().toList(),
                alike.size(),
                alike.stream().mapToLong(Entry::bytes).sum(),
                alike.stream().mapToLong(entry -> entry.hits().sum()).sum(),
                plan.ttl.toMillis());
    }
}
