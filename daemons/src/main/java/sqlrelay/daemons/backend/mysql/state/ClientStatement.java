package sqlrelay.daemons.backend.mysql.state;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyClassifier;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyValues;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.sharing.Profile;

/** A statement as its client prepared it, which can be prepared again on any connection. */
public final class ClientStatement {
    /** In COM_STMT_EXECUTE: the command and the id; then the cursor flags and the iteration count. */
    private static final int FLAGS_AT = 5;

    private static final int NULLS_AT = 10;

    /** COM_STMT_BULK_EXECUTE has only two bytes of flags before its types. */
    private static final int BULK_TYPES_AT = 7;

    private static final int NOT_SOUGHT = -2;

    /** All that decides what the server makes of a text. Clients share the server's statement for it. */
    public record Key(String sql, Profile context) {}

    private final Key key;
    private final MyTextRules rules;
    private final int parameterCount;
    private int offsetParameter = NOT_SOUGHT;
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

    /** Here and below, an execution is the payload of COM_STMT_EXECUTE or COM_STMT_BULK_EXECUTE. */
    public static boolean isBulk(ByteBuf execute) {
        return execute.getUnsignedByte(0) == MyProtocol.COM_STMT_BULK_EXECUTE;
    }

    public static boolean asksForCursor(ByteBuf execute) {
        return !isBulk(execute) && execute.getByte(FLAGS_AT) != 0;
    }

    /** Remembers an execution's parameter types, and tells whether it is complete enough to be sent on. */
    public boolean accept(ByteBuf execute) {
        int length = execute.readableBytes();
        if (parameterCount == 0) {
            return length >= (isBulk(execute) ? BULK_TYPES_AT : NULLS_AT);
        }
        int typesAt = typesAt(execute);
        if (length < typesAt) {
            return false;
        }
        if (hasTypes(execute)) {
            if (length < typesAt + 2 * parameterCount) {
                return false;
            }
            types = types == null ? new byte[2 * parameterCount] : types;
            execute.getBytes(typesAt, types);
        }
        return types != null;
    }

    /**
     * Writes an accepted execution for the server's copy. It always has types, since the last that the copy saw may have
     * been another client's. Returns the answer's first sequence number.
     */
    public int writeExecute(ByteBuf out, ByteBuf execute, int serverId) {
        int begun = MyWriter.begin(out);
        int from = FLAGS_AT;
        out.writeByte(execute.getByte(0)).writeIntLE(serverId);
        if (types != null && !hasTypes(execute)) {
            if (isBulk(execute)) {
                out.writeShortLE(execute.getShortLE(FLAGS_AT) | MyProtocol.BULK_SEND_TYPES);
            } else {
                out.writeBytes(execute, from, boundAt() - from).writeByte(1);
            }
            out.writeBytes(types);
            from = typesAt(execute);
        }
        out.writeBytes(execute, from, execute.readableBytes() - from);
        return MyWriter.end(out, begun, 0);
    }

    /** The first parameter of an accepted execution, if it has only one row of values and that is a short string. */
    public @Nullable String firstString(ByteBuf execute) {
        if (types == null || isBulk(execute) || (execute.getByte(NULLS_AT) & 1) != 0) {
            return null;
        }
        int type = types[0] & 0xff;
        MyReader values = values(execute);
        boolean isString = type == MyProtocol.TYPE_VARCHAR || type >= MyProtocol.TYPE_TINY_BLOB;
        boolean isShort = values.remaining() > 0 && values.peek() < Math.min(MyProtocol.NULL, values.remaining());
        return isString && isShort ? values.string() : null;
    }

    /** The offset that an accepted execution without long data binds for its query, or {@link FoundRows#UNKNOWN}. */
    public long offsetIn(ByteBuf execute) {
        if (types == null || isBulk(execute) || !bindsOffset()) {
            return FoundRows.UNKNOWN;
        }
        try {
            MyReader values = values(execute);
            String value = "";
            for (int index = 0; index <= offsetParameter; index++) {
                int type = types[2 * index] & 0xff;
                boolean isNull = (execute.getByte(NULLS_AT + index / 8) >> (index % 8) & 1) != 0;
                if (isNull || type == MyProtocol.TYPE_NULL) {
                    value = "";
                } else {
                    value = MyValues.isPacked(type)
                            ? MyValues.read(values, type, types[2 * index + 1] < 0, 0)
                            : values.string();
                }
            }
            return Math.max(FoundRows.UNKNOWN, Long.parseLong(value));
        } catch (RelayError | NumberFormatException leftToTheServer) {
            return FoundRows.UNKNOWN;
        }
    }

    /** Whether the last accepted execution has a parameter of this type. */
    public boolean binds(int type) {
        for (int at = 0; types != null && at < types.length; at += 2) {
            if ((types[at] & 0xff) == type) {
                return true;
            }
        }
        return false;
    }

    /** The text is read once, and only if its facts leave room for a limit. */
    private boolean bindsOffset() {
        if (offsetParameter == NOT_SOUGHT && (facts == null || facts.count() == Facts.Count.OTHER)) {
            offsetParameter = FoundRows.offsetParameter(new Words(key.sql(), rules.lexical()), parameterCount);
        }
        return offsetParameter >= 0;
    }

    private MyReader values(ByteBuf execute) {
        MyReader values = new MyReader(execute).skip(boundAt());
        return values.skip(values.int1() == 0 ? 0 : 2L * parameterCount);
    }

    private boolean hasTypes(ByteBuf execute) {
        return (isBulk(execute) ? execute.getByte(FLAGS_AT) & MyProtocol.BULK_SEND_TYPES : execute.getByte(boundAt()))
                != 0;
    }

    private int typesAt(ByteBuf execute) {
        return isBulk(execute) ? BULK_TYPES_AT : boundAt() + 1;
    }

    private int boundAt() {
        return NULLS_AT + (parameterCount + 7) / 8;
    }
}
