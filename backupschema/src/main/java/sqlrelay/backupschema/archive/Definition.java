package sqlrelay.backupschema.archive;

import java.util.List;

/**
 * The statements that make one object.
 *
 * @param owner the title of the object that this is part of, or empty
 */
public record Definition(String kind, String name, String owner, Phase phase, List<String> sql) {
    public static final String TABLE = "table";
    public static final String SEQUENCE = "sequence";
    public static final String DEFAULT = "default value";
    public static final String OWNER = "owner of";
    public static final String PRIVILEGES = "privileges on";

    /** When it is made. The rows are loaded after the first, so foreign keys may form any cycle. */
    public enum Phase {
        BEFORE_ROWS,
        KEYS,
        LAST
    }

    public String title() {
        return kind + " " + name;
    }
}
