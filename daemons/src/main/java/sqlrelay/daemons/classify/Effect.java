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
    /** Code that it runs asks for such values. */
    PEEKS_SEQUENCES,
    /** Its own text makes, runs or removes prepared statements by name. */
    NAMES_STATEMENTS,
    /** Lists the session's prepared statements. */
    LISTS_STATEMENTS,
    /** Is DDL, after which the catalog's facts may be out of date. */
    CHANGES_CATALOG,
    /** Names a relation or function that the catalog doesn't have, so the facts hold only if that is current. */
    UNKNOWN_NAMES,
    /** Reaches a table that DDL held while the catalog was read, so what that may run is not known yet. */
    HELD_TABLES,
    /** May assign the user variables in {@link Facts#settings}, each there as {@code @name}. Reading one is no effect. */
    USER_VARIABLES,
    /** Takes or releases table locks that outlive a transaction. */
    TABLE_LOCKS,
    /** Sets the isolation level or access mode of the next transaction alone. */
    NEXT_TRANSACTION,
    /** Chooses the session's database, or drops one that may be it. */
    CHANGES_DATABASE,
    /** May change what {@code LAST_INSERT_ID()} answers. */
    SETS_INSERT_ID,
    READS_INSERT_ID,
    /** Asks for the warnings or the row counts of an earlier statement. */
    READS_DIAGNOSTICS,
    /** Has {@code SQL_CALC_FOUND_ROWS}. */
    COUNTS_FOUND_ROWS,
    /** Ends a connection or its statement, by the server's id for it. */
    KILLS,
    /** Makes the server ask the client for a file. */
    LOCAL_FILE,
    /** Runs code that can't be read, or leaves state that can be neither moved nor checked. */
    OPAQUE
}
