package sqlrelay.daemons.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.LoadResult;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;

class ResultCacheTest {
    @Test
    void theFirstRuleThatNamesAllOfAReadsTablesCounts() {
        ResultCache cache = cache("""
                <cache except="price_log">
                  <rule tables="*" pattern="order by" ttl="0"/>
                  <rule tables="Products, price*" ttl="5"/>
                </cache>""");
        assertThat(cache.planFor("select", Set.of("products", "prices_2030"))).isNotNull();
        assertThat(cache.planFor("select", Set.of("products", "orders"))).isNull();
        assertThat(cache.planFor("select", Set.of("price_log"))).isNull();
        assertThat(cache.planFor("select ORDER BY", Set.of("products"))).isNull();
        assertThat(cache.planFor("select", Set.of())).isNull();
    }

    @Test
    void itStaysWithinItsBytes() {
        ResultCache cache = cache("<cache size='64kB' maxresult='2 KiB'><rule tables='*'/></cache>");
        for (int key = 0; key < 500; key++) {
            begin(cache, key, "t").store("answer", 2000);
        }
        begin(cache, "large", "t").store("answer", 2049);
        CacheStatus status = cache.status(5);
        assertThat(status.bytes()).isBetween(60_000L, 65_536L);
        assertThat(status.entries() + status.evictions()).isEqualTo(500);
        assertThat(cache.find("large")).isNull();
    }

    @Test
    void anAnswerExpiresThoughItIsRead() {
        ResultCache cache = cache("<cache><rule tables='brief' ttl='0.05'/><rule tables='*'/></cache>");
        begin(cache, "a", "brief").store("answer", 1);
        begin(cache, "b", "lasting").store("answer", 1);
        Await.until("it has expired", () -> cache.find("a") == null);
        assertThat(cache.find("b")).isNotNull();
    }

    @Test
    void waitersAreWokenWhenTheQueryFailsAndClearingStopsARunningFill() {
        ResultCache cache = cache(CachingRelay.EVERYTHING);
        AtomicInteger woken = new AtomicInteger();
        Fill fill = begin(cache, "a", "t");
        assertThat(cache.fill("a", fill.plan, () -> true, woken::incrementAndGet))
                .isNull();
        fill.abandon();
        assertThat(woken).hasValue(1);
        fill = begin(cache, "a", "t");
        Fill beside = cache.fill("a", fill.plan, () -> true, null);
        cache.clear("t");
        fill.store("old", 1);
        beside.store("old", 1);
        assertThat(cache.find("a")).isNull();
    }

    @Test
    void aReadThatWaitedForAnothersQueryLeavesNothingBehind() {
        ResultCache cache = cache(CachingRelay.EVERYTHING);
        Fill fill = begin(cache, List.of("a"), "t");
        var waitersKey = new WeakReference<>(waitFor(cache, fill));
        fill.store("answer", 1);
        Await.until("the waiter's key is collected", () -> {
            System.gc();
            return waitersKey.get() == null;
        });
        assertThat(cache.find(fill.key)).isEqualTo("answer");
    }

    /** Queries and transactions on two tables begin, take effect and end in any order. */
    @Property(tries = 300, seed = "9")
    void aHitIsAlwaysWhatTheTableHoldsNow(@ForAll @Size(60) List<@IntRange(max = 19) Integer> steps) {
        ResultCache cache = cache(CachingRelay.EVERYTHING);
        int[] stored = new int[2];
        Map<Integer, Hold> writers = new HashMap<>();
        Map<Integer, Runnable> queries = new HashMap<>();
        for (int step : steps) {
            int actor = step % 4;
            int table = actor % 2;
            switch (step / 4) {
                case 0 -> writers.computeIfAbsent(actor, key -> cache.newHold().add(Set.of("t" + table)));
                case 1 -> stored[table] += writers.containsKey(actor) ? 1 : 0;
                case 2 ->
                    Objects.requireNonNullElse(writers.remove(actor), cache.newHold())
                            .release();
                case 3 -> {
                    Fill fill = begin(cache, table, "t" + table);
                    int seen = stored[table];
                    queries.put(actor, () -> fill.store(seen, 1));
                }
                default -> queries.getOrDefault(actor, () -> {}).run();
            }
            assertThat(cache.find(table)).isIn(null, stored[table]);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            postgresql | <cache size='lots'/>                          | expected a size
            postgresql | <cache maxresult='1GB'/>                      | at most 64MB
            postgresql | <cache except='public.t'/>                    | without a schema
            postgresql | <cache><rule/></cache>                        | needs tables
            postgresql | <cache><rule tables=','/></cache>             | names no table
            postgresql | <cache><rule tables='*' pattern='('/></cache> | regular expression
            postgresql | <cache/><cache/>                              | has one <cache>
            postgresql | <cache/>                                      | nothing is cached without a rule
            mysql      | <cache changefeed='yes'/>                     | changefeed needs
            """)
    void aBadConfigurationIsExplained(String dbase, String xml, String message) {
        assertThat(load(dbase, xml).problems())
                .anyMatch(problem -> problem.message().contains(message));
    }

    private static Object waitFor(ResultCache cache, Fill running) {
        Object key = List.of("a");
        assertThat(cache.fill(key, running.plan, () -> true, () -> {})).isNull();
        return key;
    }

    private static Fill begin(ResultCache cache, Object key, String table) {
        Plan plan = Objects.requireNonNull(cache.planFor("select", Set.of(table)));
        return Objects.requireNonNull(cache.fill(key, plan, () -> true, null));
    }

    private static ResultCache cache(String xml) {
        return Objects.requireNonNull(
                ResultCache.of(load("postgresql", xml).orThrow().instances().get(0)));
    }

    private static LoadResult load(String dbase, String xml) {
        return ConfigLoader.parse(
                RunningRelay.of(dbase).server("db=d;user=u", 1).element(xml).xml());
    }
}
