package sqlrelay.daemons.session;

/** What a MySQL session remembers of its earlier statements. Not every statement replaces all of it. */
public enum Recall {
    ROW_COUNT,
    FOUND_ROWS,
    /** Warnings and errors. */
    CONDITIONS
}
