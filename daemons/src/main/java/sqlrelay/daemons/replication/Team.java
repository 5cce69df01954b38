package sqlrelay.daemons.replication;

import java.util.List;
import sqlrelay.daemons.commit.CommitLog;

/**
 * The copies that serve, as the lead has last confirmed them.
 *
 * @param copies the lead, then its followers
 * @param untilNanos how long that word holds
 * @param commitsFromNanos when every relay has stopped reading from the copies that were last taken out
 */
record Team(Roster roster, List<Copy> copies, CommitLog log, long untilNanos, long commitsFromNanos) {
    Copy lead() {
        return copies.get(0);
    }

    List<Copy> followers() {
        return copies.subList(1, copies.size());
    }

    /** A readable copy, each as often as its metric says when the turns count up. */
    Copy readerFor(int turn, long now) {
        long total = 0;
        for (Copy copy : copies) {
            total += weight(copy, now);
        }
        // Steps of the golden ratio spread the turns evenly, whatever the weights.
        long point = (Integer.toUnsignedLong(turn * 0x9E3779B9) * total) >>> Integer.SIZE;
        for (Copy copy : copies) {
            point -= weight(copy, now);
            if (point < 0) {
                return copy;
            }
        }
        return lead();
    }

    private static int weight(Copy copy, long now) {
        return copy.isReadable(now) ? copy.server.config().metric() : 0;
    }
}
