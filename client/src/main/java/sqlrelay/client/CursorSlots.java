package sqlrelay.client;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.wire.WireOutput;

/** The server's cursors in one session. They are few, so results borrow them and any number of statements share them. */
final class CursorSlots {
    /** From this many on, a result that the server has finished gives up its cursor before another is asked for. */
    private static final int PLENTY = 4;

    private final Link link;
    private final List<Slot> slots = new ArrayList<>(2);

    /** One cursor of the server. */
    final class Slot {
        private static final int UNALLOCATED = -1;

        int id = UNALLOCATED;

        /** The statement that REEXECUTE would run. */
        @Nullable
        Query query;

        @Nullable
        RowStream holder;

        Link link() {
            return link;
        }

        void writeChoice(WireOutput out) {
            if (id == UNALLOCATED) {
                out.u16(0);
            } else {
                out.u16(1).u16(id);
            }
        }

        /** Records the id that a reply gave. */
        void setId(int id) {
            this.id = id;
            if (!slots.contains(this)) {
                slots.add(this);
            }
        }

        /** Frees the cursor, and with it whatever the server holds for its unread rows. */
        void abort() {
            forget();
            writeChoice(link.request(Command.ABORT));
            link.send();
        }

        void forget() {
            slots.remove(this);
        }
    }

    CursorSlots(Link link) {
        this.link = link;
    }

    /** A cursor for a new result, by preference the one that knows the query. */
    Slot acquire(@Nullable Query query) {
        Slot free = null;
        for (int index = 0; index < slots.size(); index++) {
            Slot slot = slots.get(index);
            if (slot.holder == null && (free == null || slot.query == query)) {
                free = slot;
            }
        }
        if (free != null) {
            return free;
        }
        if (slots.size() >= PLENTY) {
            for (Slot slot : slots) {
                if (slot.holder != null && slot.holder.giveUpCursor()) {
                    return slot;
                }
            }
        }
        return new Slot();
    }

    /** The cursor that still knows the query, or else one that is yet to be allocated. */
    Slot lastUsedFor(Query query) {
        return slots.stream().filter(slot -> slot.query == query).findAny().orElseGet(Slot::new);
    }

    /** A cursor that the server has named: a suspended one, or an output bind. */
    Slot adopt(int id) {
        slots.removeIf(slot -> slot.id == id);
        Slot slot = new Slot();
        slot.id = id;
        return slot;
    }
}
