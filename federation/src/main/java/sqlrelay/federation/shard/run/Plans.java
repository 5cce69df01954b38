package sqlrelay.federation.shard.run;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.cluster.Edition;
import sqlrelay.federation.shard.map.Partitioning;
import sqlrelay.federation.shard.plan.Pin;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Shortcut;
import sqlrelay.federation.shard.plan.Values;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Tokens;
import sqlrelay.federation.shard.sql.Use;

/** Makes a job's plans from the catalog as its client sees it, and finds the shards that their values name. */
final class Plans {
    private static final int MOST_KEYS_ASKED = 100;

    private final Job job;
    private @Nullable Edition edition;
    private boolean isFresh;

    Plans(Job job) {
        this.job = job;
    }

    Catalog catalog() {
        return edition().catalog();
    }

    /** Looks at the first shard, through the client's own connection: that sees its DDL, and needs no second lease. */
    Edition reload(boolean isOwnWork) {
        job.consult();
        Edition current;
        if (job.onLoop(job.transaction::isOpen)) {
            Edition known = edition != null ? edition : job.cluster.lastEdition();
            current = Edition.current(
                    known,
                    job.cluster.config(),
                    sql -> job.query(
                            0,
                            "SAVEPOINT sqlrelay_look; " + sql + "; ROLLBACK TO sqlrelay_look; RELEASE sqlrelay_look"));
            if (isOwnWork || !current.equals(known)) {
                job.doOnLoop(() -> job.transaction.setOwnEdition(current, isOwnWork));
                job.cluster.planner().invalidate();
            }
        } else {
            current = job.cluster.refresh(sql -> job.query(0, sql));
        }
        edition = current;
        isFresh = true;
        return current;
    }

    Plan unexpanded(Span text) {
        Plan plan = new Plan(text, catalog(), this::searchPath);
        if (isFresh || job.objects.temporaries.containsAll(plan.tables().strangers())) {
            return plan;
        }
        reload(false);
        return unexpanded(text);
    }

    /** A plan in which views of sharded tables have been replaced by their queries. */
    Plan of(Span text) {
        Plan plan = unexpanded(text);
        Map<Span, String> queries = new LinkedHashMap<>();
        for (Use view : plan.uses(Spread.SPANNING)) {
            String query = Tokens.of(plan.tables().get(view).definition(), LexicalRules.POSTGRESQL)
                    .text();
            replace(plan, view, query, queries);
        }
        return queries.isEmpty() ? plan : of(job.tokens(replaced(text, queries)));
    }

    /** Adds the edits by which a statement reads from this query instead of from a table or view. */
    static void replace(Plan plan, Use use, String query, Map<Span, String> edits) {
        edits.put(use.item(), use.replacement(query));
        // A subquery has no schema. That can be left out of the columns' names if nothing else has the table's name.
        Span text = plan.outline().text();
        String schema = plan.tables().get(use).schema();
        Map<Span, String> schemas = new HashMap<>();
        for (int at = 0; at < text.size(); at++) {
            String qualifier = text.has(at - 1, ".") ? text.name(at - 2) : "";
            if (!text.name(at).equals(use.name())
                    || qualifier.equals(use.name())
                    || at == use.path().to() - 1 - text.from()) {
                continue;
            }
            if (!qualifier.equals(schema)) {
                return;
            }
            if (text.has(at + 1, ".")) {
                schemas.put(text.sub(at - 2, at), "");
            }
        }
        edits.putAll(schemas);
    }

    static String replaced(Span text, Map<Span, String> replacements) {
        StringBuilder sql = new StringBuilder();
        int copied = text.start();
        for (Span part : replacements.keySet().stream()
                .sorted(Comparator.comparing(Span::from))
                .toList()) {
            sql.append(text.tokens().sql(), copied, part.start()).append(' ').append(replacements.get(part));
            copied = part.end();
        }
        return sql.append(text.tokens().sql(), copied, text.end()).toString();
    }

    /** The one shard that can run it as it stands, if there is one. */
    Optional<Integer> soleShard(Plan plan) {
        Shortcut shortcut = plan.shortcut();
        if (shortcut == null) {
            return Optional.empty();
        }
        Span text = plan.outline().text();
        Values values = values(text);
        boolean isClientsText = text.from() == 0 && text.tokens().sql().equals(job.sql);
        if (isClientsText && plan.tables().isSettled() && Edition.mayCache(job.sql, job.reading.rules())) {
            edition().keep(values.shape().key(), shortcut);
        }
        learn(shortcut.pins(), values);
        int shard = job.onLoop(() -> {
            int found = shortcut.shard(values);
            return found == Shortcut.ANY ? job.transaction.anyShard() : found;
        });
        return shard == Shortcut.NONE ? Optional.empty() : Optional.of(shard);
    }

    /** The shards that may have rows of this use that count, in order. There is at least one. */
    List<Integer> shardsOf(Plan plan, Use use) {
        List<Pin> pins = plan.pins(use);
        Values values = values(plan.outline().text());
        learn(pins, values);
        Collection<Integer> shards = new TreeSet<>(
                job.onLoop(() -> pins.stream().map(pin -> pin.shard(values)).toList()));
        shards.remove(Partitioning.NOWHERE);
        return shards.isEmpty() || shards.contains(Partitioning.UNKNOWN) ? job.cluster.all() : List.copyOf(shards);
    }

    Values values(Span text) {
        Values values = new Values(text.tokens().sql(), job.statement, job.reading);
        values.shape(); // A long text is read here rather than on the event loop.
        return values;
    }

    List<String> searchPath() {
        job.consult();
        return job.query(0, "SELECT pg_catalog.unnest(pg_catalog.current_schemas(true))").stream()
                .map(row -> row[0])
                .toList();
    }

    /** Asks the first shard what the operator's expression gives for these keys. */
    private void learn(List<Pin> pins, Values values) {
        for (Pin pin : pins.size() > MOST_KEYS_ASKED ? List.<Pin>of() : pins) {
            Partitioning partitioning = pin.table().partitioning();
            String text = partitioning.isExpression()
                    ? job.onLoop(() -> pin.shard(values) == Partitioning.UNKNOWN
                            ? values.text(pin.operand(), partitioning.type())
                            : null)
                    : null;
            String key = text == null ? null : pin.table().key().storedKey(text);
            if (key != null && (pin.isStored() || pin.table().key().holds(key))) {
                job.consult();
                String value = Sql.cast(Sql.literal(text), pin.table().key().looseType());
                partitioning.remember(
                        key,
                        partitioning.read(job.query(0, "SELECT " + partitioning.shardSql(value))
                                .get(0)[0]));
            }
        }
    }

    private Edition edition() {
        if (edition == null) {
            Edition own = job.onLoop(job.transaction::ownEdition);
            edition = own != null ? own : job.cluster.edition().orElse(null);
            if (edition == null || own != null) {
                // A rollback to a savepoint may have undone the transaction's DDL.
                return reload(false);
            }
        }
        return edition;
    }
}
