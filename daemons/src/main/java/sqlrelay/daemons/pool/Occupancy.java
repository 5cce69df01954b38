package sqlrelay.daemons.pool;

import java.util.Set;

/**
 * Who has a pool's connections at one moment. A party is as {@link Demand#setParty} names it.
 *
 * @param starved the parties that can't have a connection until a holder gives one back
 */
public record Occupancy(Set<Holder> holders, Set<Object> starved) {
    /** Its process is the connection's id on the server that serves, or 0 if it is to another. */
    public record Holder(long process, Object party) {}
}
