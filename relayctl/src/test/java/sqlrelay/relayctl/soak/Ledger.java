package sqlrelay.relayctl.soak;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import sqlrelay.testkit.TestDatabase;

/** What one site's clients were told of each transfer, to hold against what its databases have. */
final class Ledger {
    static final int ACCOUNTS = 24;
    static final long OPENING_BALANCE = 1_000_000;
    static final int BULK_ROWS = 320;

    enum Outcome {
        ACKNOWLEDGED,
        REFUSED,
        IN_DOUBT
    }

    private record Entry(Outcome outcome, String story) {}

    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, Entry> entries = new ConcurrentHashMap<>();

    /** A transfer's id has no unique index, which would hide a repeat. */
    static List<String> schema(int tellers) {
        return List.of(
                "create table account (id bigint primary key, balance bigint not null)",
                "create table transfer (id bigint, source bigint, target bigint, amount bigint check (amount >= 0))",
                "create index transfer_id on transfer (id)",
                "create table note (teller bigint primary key, version bigint not null)",
                "create table bulk (id bigint primary key, pad text)",
                insert("account (id, balance)", ACCOUNTS, id -> id + ", " + OPENING_BALANCE),
                insert("note (teller, version)", tellers, id -> id + ", 0"),
                insert("bulk (id, pad)", BULK_ROWS, id -> id + ", 'x'"),
                "update bulk set pad = '" + "x".repeat(4000) + "'");
    }

    long newId() {
        return ids.incrementAndGet();
    }

    void enter(long id, Outcome outcome, String story) {
        entries.put(id, new Entry(outcome, story));
    }

    long count(Outcome outcome) {
        return entries.values().stream()
                .filter(entry -> entry.outcome() == outcome)
                .count();
    }

    /** Reads the databases directly, and returns what is wrong. Each copy is a list of shards. */
    List<String> audit(List<List<TestDatabase>> copies) {
        List<String> faults = new ArrayList<>();
        List<List<List<Long>>> contents = new ArrayList<>();
        for (List<TestDatabase> copy : copies) {
            List<List<Long>> transfers = rows(copy, "transfer", "id", "source", "target", "amount");
            String where = "copy " + contents.size() + ": ";
            Stream.concat(checkEach(transfers), checkBalances(transfers, rows(copy, "account", "id", "balance")))
                    .limit(5)
                    .forEach(fault -> faults.add(where + fault));
            contents.add(transfers);
        }
        if (contents.stream().distinct().count() > 1) {
            faults.add("the copies have different transfers");
        }
        return faults;
    }

    private Stream<String> checkEach(List<List<Long>> transfers) {
        Map<Long, Integer> times = new HashMap<>();
        transfers.forEach(row -> times.merge(row.get(0), 1, Integer::sum));
        return entries.entrySet().stream().flatMap(each -> {
            int found = times.getOrDefault(each.getKey(), 0);
            boolean isRight =
                    switch (each.getValue().outcome()) {
                        case ACKNOWLEDGED -> found == 1;
                        case REFUSED -> found == 0;
                        case IN_DOUBT -> found <= 1;
                    };
            return isRight
                    ? Stream.empty()
                    : Stream.of("transfer %d is there %d times: %s".formatted(each.getKey(), found, each.getValue()));
        });
    }

    private static Stream<String> checkBalances(List<List<Long>> transfers, List<List<Long>> accounts) {
        long[] moved = new long[ACCOUNTS];
        for (List<Long> transfer : transfers) {
            moved[transfer.get(1).intValue()] -= transfer.get(3);
            moved[transfer.get(2).intValue()] += transfer.get(3);
        }
        return IntStream.range(0, ACCOUNTS)
                .mapToObj(id -> List.of((long) id, OPENING_BALANCE + moved[id]))
                .filter(expected -> !accounts.contains(expected))
                .map(expected -> "the transfers give the account and balance " + expected + ", which is not there");
    }

    private static List<List<Long>> rows(List<TestDatabase> shards, String table, String... columns) {
        return shards.stream()
                .flatMap(shard -> {
                    String text = shard.dbase().equals("mysql")
                            ? "concat_ws(' ', " + String.join(", ", columns) + ")"
                            : String.join(" || ' ' || ", columns);
                    return shard.queryColumn("select " + text + " from " + table + " order by id").stream();
                })
                .map(row -> Stream.of(String.valueOf(row).split(" "))
                        .map(Long::valueOf)
                        .toList())
                .toList();
    }

    private static String insert(String table, int count, IntFunction<String> row) {
        return IntStream.range(0, count)
                .mapToObj(row)
                .collect(joining("), (", "insert into " + table + " values (", ")"));
    }
}
