package sqlrelay.daemons.backend.postgres.fast;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Set;
import sqlrelay.daemons.backend.postgres.state.ParseContext;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.classify.postgres.ReusePlan;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.KeptStatements;

/** Writes the messages that run a kept statement in place of a client's text. */
public final class PlanCalls {
    /** Errors of time, locks and resources: they don't depend on the text, and a second run would only double the wait. */
    private static final Set<String> CLASSES_NOT_RETRIED = Set.of("40", "53", "55", "57", "58", "XX");

    private record Key(String sql, List<Integer> parameterTypes, ParseContext context)
            implements KeptStatements.Perishable {}

    private PlanCalls() {}

    /** What a plan is kept under on a connection. */
    public static Object key(ReusePlan plan, List<Integer> parameterTypes, ParseContext context) {
        return new Key(plan.sql(), parameterTypes, context);
    }

    /** Starts a Bind of the unnamed portal, to be ended with {@link PgWriter#end}. */
    static int beginBind(ByteBuf out, String statement) {
        int begun = PgWriter.begin(out, PgProtocol.BIND);
        out.writeByte(0);
        PgWriter.string(out, statement);
        return begun;
    }

    static void writeLiftedValues(ByteBuf out, ReusePlan plan, Classification text) {
        int count = plan.parameterTypes().size();
        out.writeShort(0).writeShort(count);
        for (int parameter = 0; parameter < count; parameter++) {
            PgWriter.value(out, text.liftedValue(parameter));
        }
    }

    /** What stands for a Query, short of its Sync. Of the answer, the client gets what {@link #isOfQuery} accepts. */
    public static void writeRun(ByteBuf out, String statement, ReusePlan plan, Classification text) {
        int begun = beginBind(out, statement);
        writeLiftedValues(out, plan, text);
        PgWriter.end(out.writeShort(0), begun);
        if (text.facts().provenRead()) {
            PgWriter.describe(out, PgProtocol.PORTAL, "");
        }
        PgWriter.execute(out, "");
    }

    /** A Query leaves no portal, but this one would last as long as the transaction. */
    public static void endInTransaction(ByteBuf out) {
        PgWriter.close(out, PgProtocol.PORTAL, "");
        PgWriter.empty(out, PgProtocol.SYNC);
    }

    /** Whether the client's own text might fare otherwise than its plan, or fail in other words. */
    public static boolean isWorthRetrying(String sqlState) {
        return !CLASSES_NOT_RETRIED.contains(sqlState.substring(0, 2));
    }

    public static boolean isOfQuery(byte type) {
        return type != PgProtocol.PARSE_COMPLETE
                && type != PgProtocol.BIND_COMPLETE
                && type != PgProtocol.CLOSE_COMPLETE;
    }
}
