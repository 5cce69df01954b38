package sqlrelay.federation.bind;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.Placement;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.value.Type;

/** What the binder asks of the servers. Every call may block. */
public interface Catalog {
    /** What holds for some function of a name, whichever its arguments choose. */
    enum FunctionTrait {
        AGGREGATE,
        RETURNS_SET,
        STABLE,
        VOLATILE,
        /** Not part of PostgreSQL itself. */
        ADDED
    }

    /** Throws if there is no such table. */
    Table table(List<String> name);

    Placement placement(Table table);

    /** An estimate of its number of rows. */
    double size(Table table);

    /** Notes that the statement reads or writes a column of this type. Throws if that can't go with the others. */
    void use(Type type);

    Locality locality();

    /** The PostgreSQL source that evaluates what the relay can't, if there is one. */
    Optional<Site> reference();

    Set<FunctionTrait> function(int home, String schema, String name);

    /** The texts of the one row that a query gives on a PostgreSQL source. */
    List<@Nullable String> ask(int home, String sql);

    /** The columns of a query on the reference. */
    List<Table.Field> describe(String sql);
}
