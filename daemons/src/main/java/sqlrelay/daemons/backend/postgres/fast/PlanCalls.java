package sqlrelay.daemons.backend.postgres.fast;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.daemons.backend.postgres.state.ParseContext;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.classify.postgres.ReusePlan;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;

/** Writes the messages that run a kept statement in place of a client's text. */
public final class PlanCalls {
    private record Key(String sql, List<Integer> parameterTypes, ParseContext context) {}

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

    /** All that stands for a Query, up to its Sync. Of the answer, the client gets what {@link #isOfQuery} accepts. */
    public static void writeQuery(ByteBuf out, String statement, ReusePlan plan, Classification text) {
        int begun = beginBind(out, statement);
        writeLiftedValues(out, plan, text);
        PgWriter.end(out.writeShort(0), begun);
        if (text.facts().provenRead()) {
            PgWriter.describe(out, PgProtocol.PORTAL, "");
        }
        PgWriter.execute(out, "");
        if (!text.facts().provenRead()) {
            PgWriter.close(out, PgProtocol.PORTAL, ""); // It would outlast the request, in its transaction.
        }
        PgWriter.empty(out, PgProtocol.SYNC);
    }

    public static boolean isOfQuery(byte type) {
        return type != PgProtocol.PARSE_COMPLETE
                && type != PgProtocol.BIND_COMPLETE
                && type != PgProtocol.CLOSE_COMPLETE;
    }
}
