package sqlrelay.backupschema.archive;

import java.util.List;

/**
 * A key or index on plain columns, which any database can have.
 *
 * @param title that of the {@link Definition} that makes it, if it has one of its own
 * @param parent the title of the table that a foreign key refers to
 * @param actions a foreign key's ON UPDATE and ON DELETE clauses
 */
public record Key(
        String title,
        String name,
        Kind kind,
        List<String> columns,
        String parent,
        List<String> parentColumns,
        String actions) {
    public enum Kind {
        PRIMARY,
        UNIQUE,
        INDEX,
        FOREIGN
    }
}
