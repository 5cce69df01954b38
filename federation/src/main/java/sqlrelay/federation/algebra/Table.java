package sqlrelay.federation.algebra;

import java.util.List;
import sqlrelay.federation.value.Type;

/**
 * A source's table.
 *
 * @param sql its qualified name in the source's SQL
 * @param primaryKey the numbers of its key's columns, if they are known
 * @param view the query to read in its place, or empty
 */
public record Table(
        Site site, String schema, String name, String sql, List<Field> fields, List<Integer> primaryKey, String view) {
    public Table withFields(List<Field> some) {
        return new Table(site, schema, name, sql, some, List.of(), view);
    }

    /**
     * A column.
     *
     * @param name as a query's result calls it
     * @param original as the source calls it
     * @param reading a template that makes a value of the type from the column
     */
    public record Field(String name, String original, Type type, boolean isNullable, String reading) {
        public static final String AS_IT_IS = "{0}";
    }
}
