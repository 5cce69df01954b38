package sqlrelay.client;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import sqlrelay.client.CursorSlots.Slot;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.RelayError;

/** Runs one statement for many sets of binds, sending them in flights. */
final class Pipeline {
    /** A flight must fit the sockets' buffers, or both sides could block while writing. */
    private static final int FLIGHT_BYTES = 32 * 1024;

    private static final Set<String> CHANGES = Set.of("INSERT", "UPDATE", "DELETE", "MERGE");

    private final Link link;
    private final Query query;
    private final int wanted;
    private final ResultOptions options;
    private final Consumer<RelayResult> onResult;

    Pipeline(Link link, Query query, int wanted, ResultOptions options, Consumer<RelayResult> onResult) {
        this.link = link;
        this.query = query;
        this.wanted = wanted;
        this.options = options;
        this.onResult = onResult;
    }

    /**
     * The first time, the first goes alone: it gets the cursor, and shows whether an execution has one result, as a
     * flight needs.
     */
    void run(List<Binds> sets, boolean afterBegin) {
        boolean pipelined = false;
        for (int done = 0; done < sets.size(); ) {
            Slot slot = link.slots.acquire(query);
            Query known = query.isKnownTo(slot) ? slot.query : null;
            boolean flies = known != null && (pipelined || known.isLoneChange);
            int count = send(slot, sets.subList(done, flies ? sets.size() : done + 1), afterBegin && done == 0);
            pipelined = receive(slot, count) && link.extended;
            done += count;
        }
    }

    private int send(Slot slot, List<Binds> sets, boolean afterBegin) {
        WireOutput encoded = new WireOutput();
        int count = 0;
        for (Binds set : sets) {
            encoded.truncate(0);
            try {
                set.write(encoded, link.dialect);
            } catch (RelayError unsendable) {
                if (count == 0) {
                    throw unsendable;
                }
                break; // It fails again at the head of the next flight, with no reply outstanding.
            }
            if (count > 0 && link.out.size() + encoded.size() > FLIGHT_BYTES) {
                break;
            }
            WireOutput out = query.start(slot, afterBegin && count == 0).raw(encoded.toByteArray());
            options.writeWindow(out.u16(wanted | (count > 0 || afterBegin ? Extension.CHAINED : 0)));
            link.hold();
            count++;
        }
        slot.query = query;
        link.send(afterBegin);
        return count;
    }

    /** Reads every reply, even after a failure, and says whether each was a single result. */
    private boolean receive(Slot slot, int count) {
        boolean single = true;
        RuntimeException failure = null;
        for (int index = 0; index < count && link.isOpen(); index++) {
            try (RelayResult result = RelayResult.read(slot, options, null)) {
                single &= result.prefetchAlone();
                if (!single && count > 1) {
                    throw link.in.malformed("several results for one statement of a batch");
                }
                query.isLoneChange = single && link.extended && CHANGES.contains(result.command());
                onResult.accept(result.prefetch());
            } catch (RuntimeException error) {
                failure = failure == null ? error : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        link.checkOpen();
        return single;
    }
}
