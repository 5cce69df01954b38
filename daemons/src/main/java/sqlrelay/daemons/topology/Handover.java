package sqlrelay.daemons.topology;

import java.util.List;
import java.util.function.BooleanSupplier;
import sqlrelay.daemons.sharing.connect.Endpoint;

/** A database's part in a switchover. Each step blocks, and throws if it fails. */
public interface Handover {
    /** One server, for as long as the switchover has time. */
    interface Site {
        String name();

        Endpoint endpoint();

        List<String[]> run(String sql);

        /** Polls until the condition holds, and throws if time runs out first. */
        void await(String what, BooleanSupplier condition);
    }

    /** Throws, having changed nothing, if the steps are bound to fail. */
    void check(Site primary, Site heir, boolean hasOtherReplicas);

    /** When this returns the server commits no more. */
    void stopWrites(Site primary);

    void allowWrites(Site primary);

    /** Makes a replica follow the heir, which has yet to be promoted. */
    void redirect(Site replica, Site heir);

    /** An error from the server means that the heir takes no writes. */
    void promote(Site heir);

    /** What an operator must do to make the old primary a replica. */
    String wayBack();
}
