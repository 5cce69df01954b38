package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.postgres.Phrase.Token;

/** The tables of one statement, and whether equalities lead to a single row of each. */
final class Scope {
    /** More than the server plans exhaustively. */
    private static final int MAX_TABLES = 12;

    /** A table in the statement. Its name may fit several in the catalog, and what is proven must hold for all. */
    static final class Source {
        final Token alias;
        final List<Relation> candidates;

        Source(Token alias, List<Relation> candidates) {
            this.alias = alias;
            this.candidates = candidates;
        }
    }

    record ColumnUse(Source source, Token name, Relation.Column column) {}

    /** A column is equal to a value, or to a column of another table. */
    private record Equality(ColumnUse column, @Nullable Source from) {}

    private final PgCatalog catalog;
    private final List<Source> sources = new ArrayList<>();
    private final List<Equality> equalities = new ArrayList<>();

    Scope(PgCatalog catalog) {
        this.catalog = catalog;
    }

    /** Passes a table's name and alias; null unless it is sure to be a plain table. */
    @Nullable
    Source takeTable(Phrase phrase) {
        List<Token> path = phrase.takePath();
        if (path.isEmpty() || path.size() > 2 || sources.size() == MAX_TABLES) {
            return null;
        }
        List<Relation> candidates =
                catalog.relations(Tokens.nameOf(path.stream().map(Token::name).toList()));
        if (candidates.isEmpty() || !candidates.stream().allMatch(Relation::isPlain)) {
            return null;
        }
        boolean aliased = phrase.take("as") || (phrase.get(0).isName() && !phrase.is("set") && !phrase.is("values"));
        Source source = new Source(aliased ? phrase.take() : path.get(path.size() - 1), candidates);
        sources.add(source);
        return source;
    }

    /** The column that the whole phrase names, if every candidate table has it, with one type. */
    @Nullable
    ColumnUse column(Phrase phrase) {
        Phrase rest = phrase.unwrapped().copy();
        List<Token> path = rest.takePath();
        if (path.isEmpty() || !rest.isEmpty()) {
            return null;
        }
        Token name = path.get(path.size() - 1);
        List<Source> owners = sources.stream()
                .filter(source -> path.size() == 1
                        || source.alias.name().equals(path.get(path.size() - 2).name()))
                .filter(source -> source.candidates.stream().anyMatch(table -> table.column(name.name()) != null))
                .toList();
        if (owners.size() != 1) {
            return null;
        }
        Relation.Column column = owners.get(0).candidates.get(0).column(name.name());
        boolean agreed = column != null
                && owners.get(0).candidates.stream().allMatch(table -> isAlike(column, table.column(name.name())));
        return agreed ? new ColumnUse(owners.get(0), name, Objects.requireNonNull(column)) : null;
    }

    void addEquality(ColumnUse column, @Nullable Source from) {
        equalities.add(new Equality(column, from));
    }

    boolean reachesEveryTableByKey() {
        Set<Source> reached = new HashSet<>();
        for (int round = 0; round < sources.size(); round++) {
            for (Source source : sources) {
                if (!reached.contains(source)
                        && source.candidates.stream().allMatch(t -> isKeyed(source, t, reached))) {
                    reached.add(source);
                }
            }
        }
        return reached.size() == sources.size();
    }

    private boolean isKeyed(Source source, Relation table, Set<Source> reached) {
        Set<Integer> fixed = new HashSet<>();
        for (Equality equality : equalities) {
            if (equality.column().source().equals(source)
                    && (equality.from() == null || reached.contains(equality.from()))) {
                fixed.add(Objects.requireNonNull(
                                table.column(equality.column().name().name()))
                        .number());
            }
        }
        return table.keys.stream().anyMatch(fixed::containsAll);
    }

    private static boolean isAlike(Relation.Column one, Relation.@Nullable Column other) {
        return other != null && one.type() == other.type() && one.hasModifier() == other.hasModifier();
    }
}
