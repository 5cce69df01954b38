package sqlrelay.federation.shard.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Use;

/** What the names in one statement stand for. One that the catalog lacks is a system or temporary table, or a mistake. */
public final class Tables {
    private final Map<Use, Relation> relations = new HashMap<>();
    private boolean dependsOnPath;
    private final Set<String> strangers = new HashSet<>();

    /** @param searchPath asked only for a name that several schemas have */
    public Tables(List<Use> uses, Catalog catalog, Supplier<List<String>> searchPath) {
        for (Use use : uses) {
            List<Relation> named = catalog.named(use.name());
            Optional<Relation> found;
            if (!use.schema().isEmpty()) {
                found = catalog.find(use.schema(), use.name());
            } else if (named.size() < 2) {
                found = named.stream().findFirst();
            } else if (named.stream().allMatch(Tables::isPlain)) {
                continue; // Whichever is meant, it is on the first shard.
            } else {
                dependsOnPath = true;
                found = searchPath.get().stream()
                        .flatMap(schema -> catalog.find(schema, use.name()).stream())
                        .findFirst();
            }
            found.ifPresent(relation -> relations.put(use, relation));
            if (found.isEmpty()
                    && !use.name().startsWith("pg_")
                    && !List.of("information_schema", "pg_temp").contains(use.schema())) {
                strangers.add(use.name());
            }
        }
    }

    public Optional<Relation> of(Use use) {
        return Optional.ofNullable(relations.get(use));
    }

    /** Only for a use that {@link #of} knows. */
    public Relation get(Use use) {
        return of(use).orElseThrow();
    }

    public Spread spread(Use use) {
        return of(use).map(Relation::spread).orElse(Spread.FIRST);
    }

    /** The names after a table's alias that are none of its columns, and so call a function on its row. */
    Set<String> computedColumns(Span text) {
        Map<String, List<Relation>> byAlias = new HashMap<>();
        relations.forEach((use, relation) -> {
            if (use.style() != Use.Style.RENAMED) {
                byAlias.computeIfAbsent(use.alias(), any -> new ArrayList<>()).add(relation);
            }
        });
        return IntStream.range(2, text.size())
                .filter(at -> text.has(at - 1, ".") && byAlias.containsKey(text.name(at - 2)))
                .filter(at -> byAlias.getOrDefault(text.name(at - 2), List.of()).stream()
                        .allMatch(relation -> relation.column(text.name(at)).isEmpty()))
                .mapToObj(text::name)
                .collect(Collectors.toSet());
    }

    /** Whether the names mean the same to every client, for as long as the catalog holds. */
    public boolean isSettled() {
        return !dependsOnPath && strangers.isEmpty();
    }

    /** The names of what may have been created since the catalog was read. */
    public Set<String> strangers() {
        return strangers;
    }

    private static boolean isPlain(Relation relation) {
        return relation.spread() == Spread.FIRST && relation.writeFault().isEmpty();
    }
}
