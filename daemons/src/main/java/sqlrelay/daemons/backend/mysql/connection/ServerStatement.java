package sqlrelay.daemons.backend.mysql.connection;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;

/** A statement on one connection, which takes the answer to its own COM_STMT_PREPARE. */
public final class ServerStatement implements Reply {
    private final Reply listener;
    private int id;
    private int parameterCount;
    private int warnings;
    private boolean answered;
    private @Nullable RelayError error;

    /** The listener gets the answer too. */
    ServerStatement(Reply listener) {
        this.listener = listener;
    }

    public int id() {
        return id;
    }

    /** Whether the server has it, even if it is not to be used. */
    boolean exists() {
        return id != 0;
    }

    public int parameterCount() {
        return parameterCount;
    }

    public int warnings() {
        return warnings;
    }

    public boolean isAnswered() {
        return answered;
    }

    public boolean isReady() {
        return answered && error == null;
    }

    public @Nullable RelayError error() {
        return error;
    }

    @Override
    public void onBytes(Part part, ByteBuf bytes, int start, int length) {
        if (part == Part.HEAD) {
            MyReader head = new MyReader(bytes, start, length).skip(MyProtocol.HEADER + 1);
            id = head.int4();
            parameterCount = head.skip(2).int2();
            warnings = head.skip(1).int2();
        }
        listener.onBytes(part, bytes, start, length);
    }

    @Override
    public void onError(RelayError failure) {
        error = failure;
        listener.onError(failure);
    }

    @Override
    public void onDone() {
        answered = true;
        listener.onDone();
    }

    @Override
    public int sequenceShift() {
        return listener.sequenceShift();
    }
}
