package sqlrelay.daemons.replication;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import sqlrelay.daemons.replication.engine.Engine;

/** What all clients of a replicated instance share. */
record Group(
        Servers servers,
        Engine engine,
        Membership membership,
        Catalogs catalogs,
        Numbering numbering,
        Repair repair,
        Turns schemaChanges,
        Counts counts) {

    /** Since the relay started. */
    static final class Counts {
        final LongAdder commits = new LongAdder();
        final LongAdder comparisons = new LongAdder();
        final LongAdder refusals = new LongAdder();
    }

    CompletableFuture<Void> takeOut(Copy copy, String reason, EventLoop caller) {
        return membership.drop(copy.id(), reason, false).whenCompleteAsync((done, failure) -> {}, caller);
    }
}
