package sqlrelay.federation.shard.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.map.KeyType;
import sqlrelay.federation.shard.sql.Operand;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Outline.ColumnName;
import sqlrelay.federation.shard.sql.Outline.Equality;
import sqlrelay.federation.shard.sql.Outline.Scope;
import sqlrelay.federation.shard.sql.Use;

/** What a statement's equalities say of its sharded tables' keys. */
final class Ties {
    /** Only those rows of the follower count whose key is that of a row of the leader. */
    private record Tie(Use follower, Use leader) {}

    private final Tables tables;
    private final Map<Use, List<Operand>> values = new HashMap<>();
    private final List<Tie> ties = new ArrayList<>();

    Ties(Outline outline, Tables tables) {
        this.tables = tables;
        for (Equality equality : outline.equalities()) {
            ColumnName other = equality.other();
            if (other == null) {
                keyed(equality.column(), equality)
                        .forEach(use -> values.merge(
                                use, equality.values(), (one, next) -> next.size() < one.size() ? next : one));
            } else {
                tie(equality.column(), other, equality);
                tie(other, equality.column(), equality);
            }
        }
    }

    /** The values among which this use's key must be, or none if it is free. */
    List<Operand> values(Use use) {
        return values.getOrDefault(use, List.of());
    }

    /** These uses, and all whose rows that count are on the same shard as theirs. */
    Set<Use> with(Collection<Use> leaders) {
        Set<Use> reached = new HashSet<>(leaders);
        for (boolean hasGrown = true; hasGrown; ) {
            hasGrown = false;
            for (Tie tie : ties) {
                hasGrown |= reached.contains(tie.leader) && reached.add(tie.follower);
            }
        }
        return reached;
    }

    private void tie(ColumnName own, ColumnName other, Equality equality) {
        List<Use> leaders = owners(other, true);
        if (leaders.size() != 1 || !isKey(leaders.get(0), other)) {
            return;
        }
        Object group = tables.get(leaders.get(0)).partitioning().group();
        for (Use follower : keyed(own, equality)) {
            if (tables.get(follower).partitioning().group().equals(group)) {
                ties.add(new Tie(follower, leaders.get(0)));
            }
        }
    }

    /** Several can have the column only if USING has merged it, and then it binds them all. */
    private List<Use> keyed(ColumnName column, Equality equality) {
        return owners(column, false).stream()
                .filter(use -> equality.filtered().contains(use) && isKey(use, column))
                .toList();
    }

    /** Equal values of a type that the relay does not know might be on different shards. */
    private boolean isKey(Use use, ColumnName column) {
        return use.style() != Use.Style.RENAMED
                && tables.of(use)
                        .filter(Relation::isSharded)
                        .filter(table -> table.key().name().equals(column.name())
                                && table.key().keyType() != KeyType.OTHER)
                        .isPresent();
    }

    /** With a schema, the qualifier stands for that schema's table, and for no alias. */
    private boolean isNamedBy(ColumnName column, Use use) {
        return use.alias().equals(column.qualifier())
                && (column.schema().isEmpty()
                        || ((use.isWritten() ? use.alias().equals(use.name()) : use.style() == Use.Style.WITHOUT_ALIAS)
                                && tables.of(use)
                                        .filter(table -> table.schema().equals(column.schema()))
                                        .isPresent()));
    }

    /** @param mustBeSole whether to give up when something whose columns are not known might have it too */
    private List<Use> owners(ColumnName column, boolean mustBeSole) {
        boolean isQualified = !column.qualifier().isEmpty();
        for (Scope scope = column.scope(); scope != null; scope = scope.outer()) {
            List<Use> owners = scope.uses().stream()
                    .filter(use -> isQualified
                            ? isNamedBy(column, use)
                            : tables.of(use)
                                    .flatMap(table -> table.column(column.name()))
                                    .isPresent())
                    .toList();
            boolean mayBeHidden = isQualified
                    ? owners.isEmpty() && scope.otherAliases().contains(column.qualifier())
                    : !scope.otherAliases().isEmpty()
                            || scope.uses().stream()
                                    .anyMatch(use -> use.style() == Use.Style.RENAMED
                                            || tables.of(use).isEmpty());
            if (mayBeHidden || !owners.isEmpty()) {
                return mayBeHidden && mustBeSole ? List.of() : owners;
            }
        }
        return List.of();
    }
}
