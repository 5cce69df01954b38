package sqlrelay.daemons.route;

import java.util.List;
import java.util.Map;
import java.util.Set;
import sqlrelay.daemons.session.Row;

/** The SQL with which one kind of database's settings are read on one member and made on another. */
interface SettingsDialect {
    /** In place of the value of a setting that does not exist. */
    String UNKNOWN = "\0";

    /** In place of a value that the session has not chosen: each member keeps its own. */
    String DEFAULT = "\0default";

    /** Whether a rollback undoes them. */
    boolean rollsBack();

    /** Those of these names that are to be copied, and others that change with them. */
    List<String> affected(List<String> names);

    /** A query of one row. */
    String read(List<String> names, Leg source);

    /** One for each name, in a form that {@link #apply} takes. */
    List<String> values(List<String> names, Row row, Destination source);

    /** The local ones are to end with the transaction. There are none unless it {@link #rollsBack}. */
    List<String> apply(Map<String, String> values, Set<String> local, Destination target);
}
