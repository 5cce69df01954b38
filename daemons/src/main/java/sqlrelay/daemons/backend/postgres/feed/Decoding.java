package sqlrelay.daemons.backend.postgres.feed;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.cache.Hold;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.classify.Queries;

/**
 * Learns by logical decoding which tables have changed, whoever changed them. Only their names leave the server. The
 * slot is temporary, so a relay that dies makes the server keep no log.
 */
final class Decoding {
    /** The server logs two lines for each reading. Only some logins may stop that. */
    private static final String QUIETEN = """
            DO $$BEGIN SET log_min_messages = fatal; EXCEPTION WHEN insufficient_privilege THEN NULL; END$$""";

    private static final String PROBE = "SELECT pg_current_wal_flush_lsn() || ' ' || txid_current_snapshot()";

    private static final String CHANGES = """
            SELECT DISTINCT xid::text, substring(left(data, 2000) FROM '^table ((?:"[^"]*"|[^":])+):')
            FROM pg_logical_slot_get_changes('%s', NULL, NULL, 'skip-empty-xacts', 'on')
            WHERE data LIKE 'table %%'""";

    /** What decoding doesn't show: privileges, roles, rewritten tables and refreshed views; and unlogged tables. */
    private static final String STATE = """
            SELECT txid_current_snapshot()::text, (SELECT sum(hashtextextended(fact, 0))::text FROM (
                SELECT concat_ws(' ', oid, relfilenode, relowner, relacl, relforcerowsecurity, reloptions,
                  relpersistence) FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't'
                  AND relkind IN ('r', 'p', 'v', 'm')
                UNION ALL SELECT concat_ws(' ', attrelid, attnum, attacl) FROM pg_attribute WHERE attacl IS NOT NULL
                UNION ALL SELECT concat_ws(' ', oid, nspowner, nspacl) FROM pg_namespace WHERE nspname !~ '^pg_t'
                UNION ALL SELECT members::text FROM pg_auth_members members
                UNION ALL SELECT concat_ws(' ', oid, rolname, rolsuper, rolinherit, rolbypassrls) FROM pg_roles
              ) facts (fact))
            UNION ALL SELECT NULL, relname FROM pg_class WHERE relpersistence = 'u' AND relkind IN ('r', 'p')""";

    private final Queries queries;
    private final ResultCache cache;
    private final String slot = "sqlrelay_cache_" + UUID.randomUUID().toString().replace("-", "");

    /** A commit is in the log before queries see it; with a synchronous standby, long before. By transaction id. */
    private final Map<Integer, Hold> committing = new HashMap<>();

    private Hold unlogged;
    private @Nullable String position;
    private String checksum = "";
    private List<String> unloggedNames = List.of();

    Decoding(Queries queries, ResultCache cache) {
        this.queries = queries;
        this.cache = cache;
        this.unlogged = cache.newHold();
    }

    /** Invalidates for all that was committed before this call. After a failure, this object is of no further use. */
    CompletableFuture<Void> poll() {
        if (position == null) {
            position = "";
            return queries.run(QUIETEN)
                    .thenCompose(rows -> queries.run(
                            "SELECT pg_create_logical_replication_slot('%s', 'test_decoding', true)".formatted(slot)))
                    .thenCompose(rows -> poll());
        }
        return queries.run(PROBE).thenCompose(probe -> {
            if (probe.get(0)[0].equals(position)) {
                return CompletableFuture.completedFuture(null);
            }
            position = probe.get(0)[0];
            return queries.run(CHANGES.formatted(slot))
                    .thenAccept(this::onChanges)
                    .thenCompose(noted -> queries.run(STATE))
                    .thenAccept(this::onState);
        });
    }

    void close() {
        committing.values().forEach(Hold::release);
        committing.clear();
        unlogged.release();
    }

    private void onChanges(List<String[]> rows) {
        for (String[] row : rows) {
            Hold hold = committing.computeIfAbsent(lowBits(row[0]), id -> cache.newHold());
            if (row[1] == null) {
                hold.addEverything();
            } else {
                hold.add(tablesIn(row[1]));
            }
        }
    }

    /** The first checksum differs from none, which drops whatever was cached before the slot was made. */
    private void onState(List<String[]> rows) {
        List<String> names = new ArrayList<>();
        for (String[] row : rows) {
            if (row[0] == null) {
                names.add(row[1]);
                continue;
            }
            releaseVisible(row[0].split("[:,]"));
            if (!checksum.equals(row[1])) {
                checksum = row[1];
                cache.newHold().addEverything().release();
            }
        }
        if (!names.equals(unloggedNames)) {
            Hold before = unlogged;
            unloggedNames = names;
            unlogged = cache.newHold().add(names);
            before.release();
        }
    }

    /** @param snapshot xmin, xmax, and the transactions between them that are running */
    private void releaseVisible(String[] snapshot) {
        int next = lowBits(snapshot[1]);
        List<Integer> running =
                Arrays.stream(snapshot).skip(2).map(Decoding::lowBits).toList();
        committing.entrySet().removeIf(transaction -> {
            boolean visible = transaction.getKey() - next < 0 && !running.contains(transaction.getKey());
            if (visible) {
                transaction.getValue().release();
            }
            return visible;
        });
    }

    /** Decoding gives ids without their epoch; they compare modulo 2^32. */
    private static int lowBits(String transactionId) {
        return (int) Long.parseLong(transactionId);
    }

    /** The bare names in a list of qualified ones. */
    private static List<String> tablesIn(String list) {
        List<String> tables = new ArrayList<>();
        Lexer lexer = new Lexer(list, LexicalRules.POSTGRESQL);
        while (lexer.next() != TokenKind.END) {
            if (lexer.isSymbol('.')) {
                lexer.next();
                tables.add(Unquote.identifierInView(lexer));
            }
        }
        return tables;
    }
}
