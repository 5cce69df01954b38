package sqlrelay.daemons.backend.mysql.state;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyClassifier;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.sharing.Profile;

/** A statement as its client prepared it, which can be prepared again on any connection. */
public final class ClientStatement {
    /** In COM_STMT_EXECUTE: the command and the id; then the cursor flags and the iteration count. */
    private static final int FLAGS_AT = 5;

    private static final int NULLS_AT = 10;

    /** All that decides what the server makes of a text. Clients share the server's statement for it. */
    public record Key(String sql, Profile context) {}

    private final Key key;
    private final MyTextRules rules;
    private final int parameterCount;
    private byte @Nullable [] types;
    private @Nullable MyClassifier judge;
    private @Nullable Facts facts;
    private @Nullable RelayError longDataError;

    public ClientStatement(Key key, MyTextRules rules, int parameterCount) {
        this.key = key;
        this.rules = rules;
        this.parameterCount = parameterCount;
    }

    public Key key() {
        return key;
    }

    public MyTextRules rules() {
        return rules;
    }

    public Facts facts(MyClassifier classifier) {
        if (facts == null || judge != classifier) {
            judge = classifier;
            facts = classifier.classify(key.sql(), rules);
        }
        return facts;
    }

    /** Long data has no answer, so its failure is kept for the next execution. */
    public void setLongDataError(@Nullable RelayError error) {
        longDataError = error;
    }

    public @Nullable RelayError longDataError() {
        return longDataError;
    }

    public static boolean asksForCursor(ByteBuf execute) {
        return execute.getByte(FLAGS_AT) != 0;
    }

    /** Remembers the parameter types in a COM_STMT_EXECUTE, and tells whether it is complete enough to be sent on. */
    public boolean accept(ByteBuf execute) {
        int length = execute.readableBytes();
        if (parameterCount == 0 || length <= boundAt()) {
            return parameterCount == 0 && length >= NULLS_AT;
        }
        if (execute.getByte(boundAt()) != 0) {
            if (length < boundAt() + 1 + 2 * parameterCount) {
                return false;
            }
            types = types == null ? new byte[2 * parameterCount] : types;
            execute.getBytes(boundAt() + 1, types);
        }
        return types != null;
    }

    /**
     * Writes an accepted COM_STMT_EXECUTE for the server's copy. It always has types, since the last that the copy saw may
     * have been another client's. Returns the answer's first sequence number.
     */
    public int writeExecute(ByteBuf out, ByteBuf execute, int serverId) {
        int begun = MyWriter.begin(out);
        int from = FLAGS_AT;
        out.writeByte(MyProtocol.COM_STMT_EXECUTE).writeIntLE(serverId);
        if (types != null && execute.getByte(boundAt()) == 0) {
            out.writeBytes(execute, from, boundAt() - from).writeByte(1).writeBytes(types);
            from = boundAt() + 1;
        }
        out.writeBytes(execute, from, execute.readableBytes() - from);
        return MyWriter.end(out, begun, 0);
    }

    /** The first parameter of an accepted COM_STMT_EXECUTE, if it is a short string. */
    public @Nullable String firstString(ByteBuf execute) {
        if (types == null || (execute.getByte(NULLS_AT) & 1) != 0) {
            return null;
        }
        int type = types[0] & 0xff;
        MyReader values = new MyReader(execute).skip(boundAt());
        values.skip(values.int1() == 0 ? 0 : types.length);
        boolean isString = type == MyProtocol.TYPE_VARCHAR || type >= MyProtocol.TYPE_TINY_BLOB;
        boolean isShort = values.remaining() > 0 && values.peek() < Math.min(MyProtocol.NULL, values.remaining());
        return isString && isShort ? values.string() : null;
    }

    private int boundAt() {
        return NULLS_AT + (parameterCount + 7) / 8;
    }
}
