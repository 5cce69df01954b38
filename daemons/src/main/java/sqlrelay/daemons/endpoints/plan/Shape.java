package sqlrelay.daemons.endpoints.plan;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import sqlrelay.config.Names;
import sqlrelay.config.Place;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.TableView;

/**
 * A table as the catalog describes it. One that does not exist has no fields.
 *
 * @param listed its name as listings take it
 * @param sql its name, ready for a statement
 */
record Shape(TableView.Name listed, String sql, List<Field> fields, List<String> primaryKey, List<Index> indexes) {
    private static final String UNIQUE_SUFFIX = "$unique";

    /** {@code isUnique} only if it holds for all rows. */
    record Index(String name, List<String> columns, boolean isUnique) {}

    Field field(String name, Place place) {
        return named(fields, Field::name, name)
                .orElseThrow(() -> new Mismatch(
                        place,
                        "table " + sql + " has no column " + name
                                + Names.suggestion(
                                        name, fields.stream().map(Field::name).toList())));
    }

    /** The columns of the key or index that the access names. */
    List<Field> key(Access access) {
        if (access.kind() == Access.Kind.FULL_SCAN && access.index().isEmpty()) {
            return List.of();
        }
        boolean isPrimary = access.index().isEmpty() || access.index().equalsIgnoreCase("PRIMARY");
        if (isPrimary && primaryKey.isEmpty()) {
            throw new Mismatch(access.place(), "table " + sql + " has no primary key");
        }
        return (isPrimary ? primaryKey : index(access).columns)
                .stream().map(column -> field(column, access.place())).toList();
    }

    /** MySQL names an index after its first column, so on any database that name will do. */
    private Index index(Access access) {
        String written = access.index();
        boolean saysUnique = written.endsWith(UNIQUE_SUFFIX);
        String name = saysUnique ? written.substring(0, written.length() - UNIQUE_SUFFIX.length()) : written;
        List<Index> byColumn = indexes.stream()
                .filter(index -> index.columns.get(0).equalsIgnoreCase(name) && (index.isUnique || !access.isLookup()))
                .toList();
        Index index = named(indexes, Index::name, written)
                .or(() -> named(indexes, Index::name, name))
                .or(() -> byColumn.size() == 1 ? Optional.of(byColumn.get(0)) : Optional.empty())
                .orElseThrow(() -> new Mismatch(
                        access.place(),
                        "table %s has no index %s; it has %s"
                                .formatted(
                                        sql,
                                        written,
                                        indexes.stream().map(Index::name).toList())));
        if (access.isLookup() && !index.isUnique) {
            throw new Mismatch(access.place(), "index " + index.name + " is not unique; use it as an ordered index");
        }
        return index;
    }

    /** The one of exactly that name, or else the first in another case. */
    private static <T> Optional<T> named(List<T> all, Function<T, String> nameOf, String name) {
        return all.stream()
                .filter(each -> nameOf.apply(each).equals(name))
                .findFirst()
                .or(() -> all.stream()
                        .filter(each -> nameOf.apply(each).equalsIgnoreCase(name))
                        .findFirst());
    }
}
