package sqlrelay.daemons.replication;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import sqlrelay.daemons.replication.engine.Engine;

/**
 * What all clients of a replicated instance share.
 *
 * @param contested tables whose locks have deadlocked, so that transactions now take them exclusively from the start
 */
record Group(
        Servers servers,
        Engine engine,
        Membership membership,
        Catalogs catalogs,
        Numbering numbering,
        Repair repair,
        Turns schemaChanges,
        Recent contested,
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
