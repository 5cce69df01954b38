package sqlrelay.daemons.topology;

/** A point in a primary's history of commits: a WAL location or a set of GTIDs. */
public interface Position {
    /** Whether a server that is here shows everything that one at the other position does. */
    boolean covers(Position other);
}
