package sqlrelay.daemons.endpoints;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Place;

/**
 * What an endpoint offers of a table. Names are as the file has them; the catalog has yet to vouch for them.
 *
 * @param owners the access that each parameter proposes
 * @param start the access of a read whose parameters propose none
 * @param pageSize the most rows in one answer, or 0 for no limit
 */
public record TableView(
        Place place,
        Name name,
        List<ColumnName> columns,
        List<ColumnName> updatable,
        boolean deletes,
        List<Access> accesses,
        Map<String, Access> owners,
        @Nullable Access start,
        List<Access.Condition> filters,
        int pageSize) {

    /** An empty database stands for the connection's own. */
    public record Name(String database, String table) {
        @Override
        public String toString() {
            return database.isEmpty() ? table : database + "." + table;
        }
    }

    public record ColumnName(Place place, String name, String alias) {
        public boolean isStar() {
            return name.equals("*");
        }
    }

    /** Whether a key or a filter has a parameter of this name. */
    public boolean takes(String parameter) {
        return owners.containsKey(parameter)
                || filters.stream().anyMatch(filter -> filter.operand().equals(parameter));
    }
}
