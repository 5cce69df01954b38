package sqlrelay.daemons.route;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.Recall;
import sqlrelay.daemons.session.TransactionStatus;

/** One client over several members, as its {@link Policy} sees it. Use it only on the client's event loop. */
public interface Route {
    Client client();

    /** This client's connection to a destination: always the same object, which connects when it is first used. */
    Member member(Destination destination);

    /** The client's transaction, be it explicit, implied by a pipeline, or made by {@link Statement#makeAtomic}. */
    TransactionStatus transactionStatus();

    /** The members that the transaction has used, in the order of their first use. */
    List<Member> joined();

    /** The transaction's savepoints, oldest first, as the client spelled them. */
    List<String> savepoints();

    /** Whether a PostgreSQL member found that the latest statement may draw from a sequence, if only in a trigger or function. */
    boolean mayHaveDrawn();

    /** Whether a PostgreSQL member found that it can't. */
    boolean hasDrawnNothing();

    /** The member that can answer for all of these, or null before the first statement. It throws if there is none. */
    @Nullable
    Member memberFor(Set<Recall> asked);

    /** A member of another kind may have drawn an id, so that of the MySQL members is no longer the last. */
    void overtakeInsertId();

    /** How the client's SQL is to be read now. The character set is as the server names it, or empty if unknown. */
    Link.Reading reading();
}
