package sqlrelay.daemons.replication;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine.Choices;
import sqlrelay.daemons.replication.plan.Catalog;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.ObjectIds;

/** The {@link Numbering} of each follower as one client's statements have last used it. */
final class ClientNumbering {
    private final Group group;
    private final Map<Copy, ObjectIds> byCopy = new HashMap<>();

    ClientNumbering(Group group) {
        this.group = group;
    }

    ObjectIds of(Member member) {
        Copy copy = Members.copyOf(member);
        Roster roster = group.membership().roster();
        return roster != null && roster.lead().equals(copy.id())
                ? ObjectIds.SAME
                : byCopy.getOrDefault(copy, ObjectIds.SAME);
    }

    /** False while the follower's numbers are being read. */
    boolean isReadyToRead(Copy lead, Copy follower) {
        ObjectIds ids = group.numbering().forRead(lead, follower);
        if (ids == null) {
            byCopy.put(lead, ObjectIds.SAME);
            return false;
        }
        byCopy.put(follower, ids);
        return true;
    }

    /** A parameter's type may be named by its number. A follower that is lost here fails the write too, and is judged then. */
    CompletableFuture<?> learnForWrite(Member lead, Member follower, Catalog catalog) {
        Copy copy = Members.copyOf(follower);
        Map<Copy, ObjectIds> shared = group.numbering().forWrites(catalog);
        ObjectIds known = shared.get(copy);
        if (known != null) {
            byCopy.put(copy, known);
            return Steps.done();
        }
        Members.send(follower, group.engine().followerPrelude(WritePlan.nothing(), Choices.NONE, true), true);
        return Numbering.read(Members.queries(lead), Members.queries(follower)).handle((ids, failure) -> {
            if (failure == null) {
                shared.put(copy, ids);
                byCopy.put(copy, ids);
            } else if (!Members.isLoss(RelayError.from(failure))) {
                throw RelayError.from(failure);
            }
            return copy;
        });
    }
}
