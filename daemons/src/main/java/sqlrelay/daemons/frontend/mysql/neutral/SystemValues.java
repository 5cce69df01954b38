package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.SessionProperty;

/** Answers a SELECT of nothing but system variables and MySQL's functions about the session. */
final class SystemValues {
    static final Set<String> ISOLATION = Set.of("transaction_isolation", "tx_isolation");
    static final Set<String> READ_ONLY = Set.of("transaction_read_only", "tx_read_only");

    private static final Set<String> NUMBERS = Set.of("connection_id()", "last_insert_id()");

    private final Context context;

    SystemValues(Context context) {
        this.context = context;
    }

    @Nullable
    LocalCommand select(Words words) {
        List<String> items = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        Map<String, String> known = null;
        do {
            int start = words.position();
            String item = words.takeVariable();
            boolean isCall = item.isEmpty();
            if (isCall) {
                item = words.since(start).isEmpty() ? words.takeWord() + "()" : "";
                if (!words.take('(') || !words.take(')')) {
                    return null;
                }
            }
            known = known == null ? known() : known; // Nearly every query has been turned away by now.
            // SQL Server has such variables of its own.
            if (!known.containsKey(item)
                    && (isCall || context.database.rules().family() == LexicalRules.Family.SQL_SERVER)) {
                return null;
            }
            String label = words.since(start);
            label = words.take("as") ? words.takeValue() : label;
            boolean isNumber = NUMBERS.contains(item)
                    || (!item.endsWith(")") && known.getOrDefault(item, "").matches("\\d{1,18}"));
            items.add(item);
            columns.add(Column.of(String.valueOf(label), isNumber ? ValueType.BIGINT : ValueType.VARCHAR));
        } while (words.take(','));
        if (words.take("limit") && !"1".equals(words.takeValue())) {
            return null;
        }
        return new LocalCommand(
                columns,
                () -> current(!Collections.disjoint(ISOLATION, items))
                        .thenCompose(values ->
                                items.contains("last_insert_id()") ? withMembersId(values) : completedFuture(values))
                        .thenApply(values -> {
                            String[] texts = new String[items.size()];
                            Arrays.setAll(
                                    texts,
                                    index -> values.computeIfAbsent(items.get(index), name -> {
                                        throw Variables.unknown(name);
                                    }));
                            return List.of(ArrayRow.ofTexts(texts));
                        }));
    }

    /** The variables, and the functions with their parentheses. Only the isolation level takes the database. */
    CompletableFuture<Map<String, String>> current(boolean wantsIsolation) {
        Map<String, String> values = known();
        if (!wantsIsolation || context.source.isConsole()) {
            return completedFuture(values);
        }
        return context.turns
                .next()
                .thenCompose(session -> session.get(SessionProperty.ISOLATION))
                .thenApply(level -> {
                    String spelled =
                            level.replace("snapshot", "repeatable read").replace(' ', '-');
                    ISOLATION.forEach(name -> values.put(name, spelled.toUpperCase(Locale.ROOT)));
                    return values;
                });
    }

    /** A statement's key may have been given, not generated, and then it is not the last id. */
    private CompletableFuture<Map<String, String>> withMembersId(Map<String, String> values) {
        if (!context.client.isLastIdOnMysql()) {
            return completedFuture(values);
        }
        return context.turns
                .next()
                .thenCompose(session -> session.get(SessionProperty.LAST_INSERT_ID))
                .thenApply(id -> {
                    values.put("last_insert_id()", id);
                    return values;
                });
    }

    Map<String, String> known() {
        Map<String, String> values = new TreeMap<>(context.variables.all());
        ISOLATION.forEach(name -> values.put(name, "READ-COMMITTED"));
        READ_ONLY.forEach(name -> values.put(name, context.transactions.readOnly() ? "1" : "0"));
        values.put("autocommit", context.transactions.autocommit() ? "1" : "0");
        values.put("connection_id()", Long.toString(context.startup.connectionId()));
        values.put("last_insert_id()", Long.toString(context.lastInsertId));
        values.put("database()", context.databaseName);
        values.put("schema()", context.databaseName);
        values.put("user()", context.client.identity().user() + "@%");
        values.put("current_user()", context.client.identity().user() + "@%");
        values.put("version()", NeutralSource.VERSION);
        return values;
    }
}
