package sqlrelay.daemons.pool;

import java.time.Duration;

/**
 * What is known of a server's place among the others.
 *
 * @param hindrance why it may not do its role's work now, for an operator; or empty
 * @param lag how far a replica is behind its primary
 */
public record Standing(Role role, String hindrance, Duration lag) {
    /** Of a server that has no others to be compared with. */
    public static final Standing ALONE = new Standing(Role.NONE, "", Duration.ZERO);

    public static final Standing UNEXAMINED = new Standing(Role.NONE, "its role is not known yet", Duration.ZERO);

    public enum Role {
        NONE,
        PRIMARY,
        /** One of several writable servers, each with clients of its own. */
        PEER,
        /** It gets only the reads that are sent to it by name. */
        REPLICA,
        /** A replica in a pool that has no primary, which serves whole sessions. */
        READ_ONLY,
        /** Another has been promoted in its place. It gets no connections. */
        SUPERSEDED
    }

    public boolean servesSessions() {
        return hindrance.isEmpty() && role != Role.REPLICA && role != Role.SUPERSEDED;
    }
}
