package sqlrelay.daemons.session;

import java.util.List;
import sqlrelay.core.Value;

/**
 * How one statement ended.
 *
 * @param command its verb as PostgreSQL would tag it, without counts, such as {@code INSERT} or {@code CREATE TABLE};
 *     empty for an empty statement
 * @param rowCount the rows changed or returned, or -1 where that has no meaning
 * @param outputs the values of the OUT and IN_OUT parameters, in order
 * @param generatedKeys the keys that an insert generated, if they were asked for and the database tells
 */
public record Completion(String command, long rowCount, List<Value> outputs, List<Value> generatedKeys) {
    public Completion(String command, long rowCount) {
        this(command, rowCount, List.of(), List.of());
    }
}
