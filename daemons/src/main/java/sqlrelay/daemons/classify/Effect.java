package sqlrelay.daemons.classify;

/** What running a statement may do to its session, directly or through functions, triggers, views and defaults. */
public enum Effect {
    /** Changes, beyond its transaction, the settings in {@link Facts#settings}. Roles count as settings. */
    SETS,
    /** Returns some or all settings to their defaults. */
    RESETS,
    /** Makes or drops objects that may be temporary. */
    TEMPORARY_OBJECTS,
    /** Takes or releases session-level locks. */
    SESSION_LOCKS,
    /** Opens or closes cursors that outlive their transaction. */
    HELD_CURSORS,
    /** Starts or stops listening on channels. */
    LISTENS,
    NOTIFIES,
    /** Draws from, or sets, the sequences in {@link Facts#sequences}; or, as DISCARD does, forgets their values. */
    DRAWS_SEQUENCES,
    /** Draws from sequences that neither its text nor the catalog identifies. */
    DRAWS_UNNAMED_SEQUENCES,
    /** Its own text asks for the session's last sequence values. */
    READS_SEQUENCES,
    /** Its own text makes, runs or removes prepared statements by name. */
    NAMES_STATEMENTS,
    /** Lists the session's prepared statements. */
    LISTS_STATEMENTS,
    /** Is DDL, after which the catalog's facts may be out of date. */
    CHANGES_CATALOG,
    /** Names a relation or function that the catalog doesn't have, so the facts hold only if that is current. */
    UNKNOWN_NAMES,
    /** Runs code that can't be read, or leaves state that can be neither moved nor checked. */
    OPAQUE
}
