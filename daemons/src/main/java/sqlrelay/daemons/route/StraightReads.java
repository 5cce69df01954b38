package sqlrelay.daemons.route;

/**
 * A {@link Policy} that knows some reads by sight. On PostgreSQL it is offered each request that comes alone and outside a
 * transaction. One that it passes on goes to the member as it came, and takes no {@link Turn}: the policy hears no more of it.
 */
public interface StraightReads {
    /** Its text has not been read yet, so it may hold several statements, or one that is for the route itself. */
    interface Offer extends Bound {
        /** False if the member has to be made ready first. The request then takes its turn, as if it had not been offered. */
        boolean passTo(Member member);
    }

    /** Passes on only a single query, which can't open a transaction and which the member can answer as it stands. */
    void consider(Offer offer);
}
