package sqlrelay.federation.shard.plan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.catalog.Routines.Reach;
import sqlrelay.federation.shard.sql.Operand;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Readings;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Use;
import sqlrelay.federation.shard.sql.Write;

/** A query or write, judged against the catalog: which shards it needs. It does not depend on the statement's values. */
public final class Plan {
    private final Outline outline;
    private final Catalog catalog;
    private final Tables tables;
    private final Ties ties;
    private final boolean callsNeedFirst;
    private final List<Use> sharded;

    /** Throws a RelayError if the statement uses something that can't work on shards. */
    public Plan(Span text, Catalog catalog, Supplier<List<String>> searchPath) {
        this.catalog = catalog;
        Outline written = Outline.read(text);
        tables = new Tables(written.uses(), catalog, searchPath);
        outline = written.alsoCalling(tables.computedColumns(text));
        for (Use use : outline.uses()) {
            tables.of(use)
                    .ifPresent(relation ->
                            Refusal.ofFault(use.isWritten() ? relation.writeFault() : relation.readFault()));
        }
        Reach reach = catalog.routines().of(outline);
        Refusal.unless(reach.fault().isEmpty(), "the statement " + reach.fault());
        callsNeedFirst = reach.needsFirst();
        ties = new Ties(outline, tables);
        sharded = uses(Spread.SHARDED);
    }

    public Outline outline() {
        return outline;
    }

    public Tables tables() {
        return tables;
    }

    public boolean callsNeedFirst() {
        return callsNeedFirst;
    }

    public List<Use> uses(Spread spread) {
        return outline.uses().stream()
                .filter(use -> tables.spread(use) == spread)
                .toList();
    }

    public boolean mayWrite() {
        return outline.uses().stream().anyMatch(Use::isWritten)
                || catalog.routines().mayWrite(outline.calls());
    }

    /** Whether it reads the transaction's time, itself or by a default. */
    public boolean readsClock() {
        return !Readings.in(outline.text()).isEmpty()
                || outline.writes().stream()
                        .anyMatch(write -> !timedColumns(write).isEmpty());
    }

    /** The columns with a default that reads the time, if a write may take any default. */
    public List<Attribute> timedColumns(Write write) {
        boolean takesDefaults = write.verb() == Write.Verb.INSERT
                || write.assignments().stream()
                        .anyMatch(each -> each.value().bare().has(0, "default"));
        return tables.of(write.target()).filter(any -> takesDefaults).stream()
                .flatMap(table -> table.columns().stream())
                .filter(Attribute::defaultReadsClock)
                .toList();
    }

    /** The tables that it writes, also through foreign keys. */
    public Set<Long> written() {
        Set<Long> written = new HashSet<>();
        Deque<Relation> reached = new ArrayDeque<>();
        outline.uses().stream()
                .filter(Use::isWritten)
                .forEach(use -> tables.of(use).ifPresent(reached::add));
        for (Set<Relation> seen = new HashSet<>(reached); !reached.isEmpty(); ) {
            Relation table = reached.pop();
            written.add(table.root());
            table.referrers().stream()
                    .filter(key -> "ar".indexOf(key.onDelete()) < 0 || "ar".indexOf(key.onUpdate()) < 0)
                    .map(Relation.Reference::child)
                    .filter(seen::add)
                    .forEach(reached::add);
        }
        return written;
    }

    /** How to find one shard that can run it as it stands; null if there never is one. */
    public @Nullable Shortcut shortcut() {
        if (!uses(Spread.SPANNING).isEmpty() || uses(Spread.COPIED).stream().anyMatch(Use::isWritten)) {
            return null;
        }
        List<Pin> pins = new ArrayList<>();
        List<Use> pinned = new ArrayList<>();
        for (Use use : sharded) {
            Optional<Write> write = outline.writes().stream()
                    .filter(each -> each.target().equals(use))
                    .findFirst();
            Relation table = tables.get(use);
            boolean inserts =
                    write.filter(each -> each.verb() == Write.Verb.INSERT).isPresent();
            if ((inserts && !pinRows(write.get(), table, pins))
                    || (write.isPresent() && !pinAssignments(write.get(), table, pins))) {
                return null;
            }
            ties.values(use).forEach(value -> pins.add(new Pin(table, value, false)));
            if (inserts || !ties.values(use).isEmpty()) {
                pinned.add(use);
            }
        }
        // Locks on a reference table's rows must meet those of its writers, which begin on the first shard. So must
        // their positions and versions.
        boolean needsOneCopy = sharded.isEmpty() && (outline.locksRows() || outline.namesSystemColumn());
        boolean needsFirst = callsNeedFirst
                || needsOneCopy
                || outline.uses().isEmpty()
                || !uses(Spread.FIRST).isEmpty();
        return ties.with(pinned).containsAll(sharded)
                ? new Shortcut(List.copyOf(pins), needsFirst, mayWrite(), readsClock(), written())
                : null;
    }

    /** The sharded table by whose rows a query can be worked out on each shard apart, if there is one. */
    public Optional<Use> driver() {
        if (callsNeedFirst || catalog.routines().combinesRows(outline.outputCalls())) {
            return Optional.empty();
        }
        return outline.drivers().stream()
                .filter(use -> sharded.contains(use) && strangersTo(use).isEmpty())
                .findFirst();
    }

    /** The uses whose rows a shard lacks, when it works through its own rows of this one. */
    public List<Use> strangersTo(Use root) {
        Set<Use> local = ties.with(List.of(root));
        return outline.uses().stream()
                .filter(use -> !local.contains(use) && tables.spread(use) != Spread.COPIED)
                .toList();
    }

    /** Whether it is an UPDATE or DELETE of a sharded table that needs no other shard's rows, and moves none. */
    public boolean isWriteInPlace() {
        return outline.write()
                .filter(write -> sharded.contains(write.target())
                        && !callsNeedFirst
                        && strangersTo(write.target()).isEmpty())
                .filter(write -> write.assignments().stream()
                        .noneMatch(each -> changesKey(write, tables.get(write.target()), each)
                                || drawsOnFirst(tables.get(write.target()), each)))
                .isPresent();
    }

    /** The values among which a sharded use's key must be, or none if it is free. */
    public List<Pin> pins(Use use) {
        return ties.values(use).stream()
                .map(value -> new Pin(tables.get(use), value, false))
                .toList();
    }

    /** Whether an assignment may give a row another key. */
    public static boolean changesKey(Write write, Relation table, Write.Assignment assignment) {
        Span value = assignment.value().bare();
        boolean isSameKey = value.path().size() == value.size()
                && value.lastName().equals(table.key().name())
                && (value.qualifier().isEmpty()
                        || value.qualifier().equals(write.target().alias())
                        || write.verb() == Write.Verb.INSERT);
        return assignment.column().equals(table.key().name()) && !isSameKey;
    }

    /** Whether an assignment takes a default that only the first shard can give. */
    public boolean drawsOnFirst(Relation table, Write.Assignment assignment) {
        return assignment.value().has(0, "default")
                && table.column(assignment.column())
                        .filter(catalog::drawsOnFirst)
                        .isPresent();
    }

    /** The columns that an INSERT gives this many values for. */
    public static List<String> insertedColumns(Write write, Relation table, int count) {
        return write.columns().isEmpty()
                ? table.columns().stream().limit(count).map(Attribute::name).toList()
                : write.columns().stream().map(column -> column.name(0)).toList();
    }

    private boolean pinRows(Write write, Relation table, List<Pin> pins) {
        List<List<Span>> rows = write.rows().orElse(List.of());
        if (rows.isEmpty() || write.overriding().equals("user")) {
            return false;
        }
        List<String> names = insertedColumns(write, table, rows.get(0).size());
        int keyAt = names.indexOf(table.key().name());
        List<Integer> drawnAt = table.columns().stream()
                .filter(catalog::drawsOnFirst)
                .map(column -> names.indexOf(column.name()))
                .toList();
        for (List<Span> row : rows) {
            Operand key = keyAt < 0 || row.size() != names.size() ? null : Operand.of(row.get(keyAt));
            if (key == null
                    || drawnAt.stream()
                            .anyMatch(at -> at < 0 || row.get(at).bare().has(0, "default"))) {
                return false;
            }
            pins.add(new Pin(table, key, true));
        }
        return true;
    }

    private boolean pinAssignments(Write write, Relation table, List<Pin> pins) {
        for (Write.Assignment assignment : write.assignments()) {
            if (drawsOnFirst(table, assignment)) {
                return false;
            }
            if (changesKey(write, table, assignment)) {
                Operand key = Operand.of(assignment.value());
                if (key == null) {
                    return false;
                }
                pins.add(new Pin(table, key, true));
            }
        }
        return true;
    }
}
