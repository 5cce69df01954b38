package sqlrelay.daemons.cache;

import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Reach;

/** Turns the statements that one client runs on one connection into a {@link Hold} for each transaction. */
public final class Writes {
    private final ResultCache cache;
    private final Hold hold;

    /** Whether the catalog is still the one that judged this transaction's first statement; null between transactions. */
    private @Nullable BooleanSupplier judgement;

    private volatile boolean mayHaveChangedCode;

    /** A temporary object may stand in for a table, and the catalog doesn't show what it leads to. */
    private boolean namesMayMislead;

    /** Such an object may even have code that writes when it is read. */
    private boolean readsMayWrite;

    public Writes(ResultCache cache) {
        this.cache = cache;
        this.hold = cache.newHold();
    }

    /**
     * Call this before the statement is sent.
     *
     * @param current whether the catalog that gave the facts is, for all that is known when this is asked, up to date
     */
    public void note(Facts facts, BooleanSupplier current) {
        if (facts.mayNameObjects() && (!facts.provenRead() || facts.reach().mayWrite())) {
            note(facts.reach(), facts.has(Effect.CHANGES_CATALOG), current);
            followHiddenObjects(facts);
        }
    }

    /** The same for a statement of which only its reach is known. */
    public synchronized void note(Reach reach, boolean changesCatalog, BooleanSupplier current) {
        if (judgement == null) {
            judgement = current;
            cache.writing.add(this);
        }
        if (changesCatalog || reach.writesUnknown()) {
            mayHaveChangedCode = true;
        }
        if (mayHaveChangedCode || !current.getAsBoolean()) {
            hold.addEverything();
        }
        hold.add(reach.written());
        followTwoPhases(reach);
    }

    /** The server is being sent something that can't be read. */
    public void noteUnknown() {
        note(new Reach(Set.of(), true, false, "", "", false), false, () -> true);
    }

    /** Statements that were not noted may have left temporary objects on the connection. */
    public void suspectHiddenObjects() {
        namesMayMislead = true;
        readsMayWrite = true;
    }

    /** The server can commit nothing more of what was noted. */
    public void onEnded() {
        if (mayHaveChangedCode) {
            mayHaveChangedCode = false;
            // A statement that waited for this transaction's locks runs, say, a trigger that its facts don't have.
            cache.writing.forEach(Writes::distrust);
        }
        release();
    }

    private synchronized void distrust() {
        if (judgement != null) {
            hold.addEverything();
        }
    }

    private synchronized void release() {
        if (judgement != null) {
            if (!judgement.getAsBoolean()) {
                hold.addEverything();
            }
            judgement = null;
            cache.writing.remove(this);
            hold.release();
        }
    }

    private void followHiddenObjects(Facts facts) {
        Reach reach = facts.reach();
        if ((namesMayMislead && reach.mayWrite()) || readsMayWrite) {
            hold.addEverything();
        }
        if (facts.has(Effect.TEMPORARY_OBJECTS) || (facts.has(Effect.OPAQUE) && reach.writesUnknown())) {
            namesMayMislead = true;
            readsMayWrite |= reach.mayWrite();
        }
    }

    /** Any session may commit a prepared transaction. One that this relay doesn't remember may have written anything. */
    private void followTwoPhases(Reach reach) {
        if (!reach.prepares().isEmpty()) {
            // If the id is taken, this PREPARE fails and the id goes on meaning the earlier transaction.
            cache.prepared.asMap().merge(reach.prepares(), hold.slots(), Writes::union);
        }
        if (!reach.commitsPrepared().isEmpty()) {
            Set<Integer> written = cache.prepared.getIfPresent(reach.commitsPrepared());
            (written == null ? Set.of(TableClock.EVERYTHING) : written).forEach(hold::addSlot);
        }
    }

    private static Set<Integer> union(Set<Integer> some, Set<Integer> more) {
        return Stream.concat(some.stream(), more.stream()).collect(Collectors.toUnmodifiableSet());
    }
}
