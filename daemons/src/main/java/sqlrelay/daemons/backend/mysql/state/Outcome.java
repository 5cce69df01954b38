package sqlrelay.daemons.backend.mysql.state;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Reply;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.sharing.ClientOutput;

/** Passes the answer to a client's command on, and notes how it went. */
public abstract class Outcome implements Reply {
    protected final ClientOutput output;
    private int sequenceShift;
    private @Nullable MyOk last;
    private @Nullable RelayError error;
    private boolean lastHadRows;
    private long rows = -1;
    private int warnings;
    private long boundOffset = FoundRows.UNKNOWN;

    protected Outcome(ClientOutput output) {
        this.output = output;
    }

    /** A command that was rewritten may have gone out in more or fewer packets than it came in. */
    public final void alignSequence(int clientExpects, int serverSends) {
        sequenceShift = clientExpects - serverSends;
    }

    /** See {@link ClientStatement#offsetIn}. */
    public final void setBoundOffset(long offset) {
        boundOffset = offset;
    }

    public final long boundOffset() {
        return boundOffset;
    }

    @Override
    public final int sequenceShift() {
        return sequenceShift;
    }

    @Override
    public void onBytes(Part part, ByteBuf bytes, int start, int length) {
        output.append(bytes, start, length);
    }

    @Override
    public final void onResult(MyOk outcome, long rowsSent) {
        last = outcome;
        lastHadRows = rowsSent >= 0;
        rows = lastHadRows && !outcome.has(MyProtocol.SERVER_PS_OUT_PARAMS) ? rowsSent : rows;
        warnings = outcome.warnings() > 0 ? outcome.warnings() : warnings;
    }

    @Override
    public final void onError(RelayError failure) {
        error = failure;
    }

    public final @Nullable RelayError error() {
        return error;
    }

    /** Whether the last statement succeeded with this status flag. */
    public final boolean endedWith(int flag) {
        return error == null && last != null && last.has(flag);
    }

    /** The OK packet of the last statement, if it succeeded without a result set. */
    public final @Nullable MyOk ok() {
        return error == null && !lastHadRows ? last : null;
    }

    /** Whether the server's list of conditions is now this command's. */
    public final boolean raisedConditions() {
        return error != null || warnings > 0;
    }

    public final boolean hadRows() {
        return rows >= 0;
    }

    /** In its last result set, or -1 if it had none. */
    public final long rows() {
        return rows;
    }

    final int warnings() {
        return warnings;
    }
}
