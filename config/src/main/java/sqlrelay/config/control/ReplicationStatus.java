package sqlrelay.config.control;

import java.util.List;

/**
 * An instance's statement replication at one moment. The counters are this relay's, since it started.
 *
 * @param copies none if the instance doesn't replicate
 * @param problem why it serves nothing, or empty
 * @param compared writes after which the copies' tables were compared
 * @param refused writes that could not be made the same on every copy
 * @param inDoubt prepared transactions that recovery can't finish yet
 * @param recovered those that it has finished
 */
public record ReplicationStatus(
        List<Copy> copies, String problem, long commits, long compared, long refused, long inDoubt, long recovered) {
    public static final ReplicationStatus NONE = new ReplicationStatus(List.of(), "", 0, 0, 0, 0, 0);

    public enum Role {
        LEAD,
        FOLLOWER,
        OUT
    }

    /** One copy. The reason says why it is out or not read, and is otherwise empty. */
    public record Copy(String id, Role role, long reads, String reason) {}

    public boolean exists() {
        return !copies.isEmpty();
    }

    public long serving() {
        return problem.isEmpty()
                ? copies.stream().filter(copy -> copy.role() != Role.OUT).count()
                : 0;
    }

    void addCopies(Table table, String instance) {
        copies.forEach(copy -> table.add(instance, copy.id(), View.words(copy.role()), copy.reads(), copy.reason()));
    }

    void addTo(Table table, String instance) {
        if (exists()) {
            table.add(instance, copies.size(), serving(), commits, compared, refused, inDoubt, recovered, problem);
        }
    }
}
