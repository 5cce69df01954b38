package sqlrelay.daemons.frontend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.TYPE_BLOB;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATETIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DECIMAL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DOUBLE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_FLOAT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NEWDECIMAL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NULL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIMESTAMP;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TINY_BLOB;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyValues;

/** One prepared statement's parameters: their types as last sent, their long data, and the reading of their values. */
public final class Parameters {
    private static final int UNSIGNED = 0x8000;

    /** What the database expects, where it can tell. */
    private final List<ValueType> expected;

    private final Map<Integer, ByteArrayOutputStream> longData = new HashMap<>();
    private int @Nullable [] types;
    private @Nullable RelayError deferred;

    public Parameters(List<ValueType> expected) {
        this.expected = expected;
    }

    long longDataBytes() {
        return longData.values().stream().mapToLong(ByteArrayOutputStream::size).sum();
    }

    /** The command has no answer, so a fault is reported by the next execution. */
    public void addLongData(MyReader payload, long room) {
        int index = payload.remaining() < 2 ? -1 : payload.int2();
        if (index < 0 || index >= expected.size()) {
            deferred = Errors.of(1210, "HY000", "Incorrect arguments to mysqld_stmt_send_long_data");
        } else if (payload.remaining() > room) {
            deferred = Errors.of(1153, "08S01", "The long data is bigger than the relay's maxlobbindvaluesize");
            longData.clear();
        } else if (deferred == null) {
            longData.computeIfAbsent(index, key -> new ByteArrayOutputStream())
                    .writeBytes(payload.bytes(payload.remaining()));
        }
    }

    void reset() {
        longData.clear();
        deferred = null;
    }

    public List<Value> read(MyReader payload, Encoding encoding) {
        try {
            if (deferred != null) {
                throw deferred;
            }
            return expected.isEmpty() ? List.of() : readAll(payload, encoding);
        } finally {
            reset();
        }
    }

    /** The rows of a COM_STMT_BULK_EXECUTE, from its flags on. Each is read when it is asked for, and may then throw. */
    Iterator<List<Value>> readBulk(MyReader payload, Encoding encoding) {
        int flags = payload.int2();
        boolean hasLongData = deferred != null || !longData.isEmpty();
        reset();
        if ((flags & ~MyProtocol.BULK_SEND_TYPES) != 0 || expected.isEmpty() || hasLongData) {
            throw notInBulk();
        }
        int[] sent = types(payload, flags != 0);
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return payload.remaining() > 0;
            }

            @Override
            public List<Value> next() {
                List<Value> values = new ArrayList<>(sent.length);
                for (int index = 0; index < sent.length; index++) {
                    values.add(
                            switch (payload.int1()) {
                                case MyProtocol.INDICATOR_NONE ->
                                    readValue(payload, sent[index], expected.get(index), encoding);
                                case MyProtocol.INDICATOR_NULL -> Value.NULL;
                                default ->
                                    throw Errors.of(
                                            1235,
                                            "42000",
                                            "A bulk execution can't have DEFAULT or IGNORE as a value on this database. Leave the column out");
                            });
                }
                return values;
            }
        };
    }

    static RelayError notInBulk() {
        return Errors.of(1295, "HY000", "This command is not supported in the prepared statement protocol yet");
    }

    private List<Value> readAll(MyReader payload, Encoding encoding) {
        BitSet nulls = BitSet.valueOf(payload.bytes((expected.size() + 7) / 8));
        int[] sent = types(payload, payload.int1() != 0);
        List<Value> values = new ArrayList<>();
        for (int index = 0; index < sent.length; index++) {
            ByteArrayOutputStream data = longData.get(index);
            if (data != null) {
                values.add(ofBytes(data.toByteArray(), sent[index] & 0xff, expected.get(index), encoding));
            } else {
                values.add(
                        nulls.get(index) ? Value.NULL : readValue(payload, sent[index], expected.get(index), encoding));
            }
        }
        return values;
    }

    private int[] types(MyReader payload, boolean areNew) {
        if (areNew) {
            types = IntStream.range(0, expected.size())
                    .map(index -> payload.int2())
                    .toArray();
        }
        if (types == null) {
            throw MyReader.malformed();
        }
        return types;
    }

    private static Value readValue(MyReader payload, int typeAndFlags, ValueType wanted, Encoding encoding) {
        int type = typeAndFlags & 0xff;
        if (type == TYPE_NULL) {
            return Value.NULL;
        }
        if (type == TYPE_FLOAT) {
            return Value.of(ValueType.REAL, Float.toString(Float.intBitsToFloat(payload.int4())));
        }
        if (MyValues.isPacked(type)) {
            String text = MyValues.read(payload, type, (typeAndFlags & UNSIGNED) != 0, MyValues.NOT_FIXED);
            return Value.of(typeOf(type, text, wanted), text);
        }
        return ofBytes(payload.bytes(payload.number()), type, wanted, encoding);
    }

    private static ValueType typeOf(int type, String text, ValueType wanted) {
        return switch (type) {
            case TYPE_DOUBLE -> ValueType.DOUBLE;
            case TYPE_DATE -> ValueType.DATE;
            case TYPE_TIME -> ValueType.TIME;
            case TYPE_DATETIME, TYPE_TIMESTAMP -> ValueType.TIMESTAMP;
            default -> {
                int bits = text.length() < 10 ? Integer.SIZE - 1 : new BigInteger(text).bitLength();
                if (wanted == ValueType.BOOLEAN && (text.equals("0") || text.equals("1"))) {
                    yield ValueType.BOOLEAN;
                }
                if (bits < Integer.SIZE && wanted == ValueType.INTEGER) {
                    yield ValueType.INTEGER;
                }
                yield bits < Long.SIZE ? ValueType.BIGINT : ValueType.DECIMAL;
            }
        };
    }

    /** Drivers send bytes as strings and text as BLOBs, so what the database expects counts for more than their word. */
    static Value ofBytes(byte[] bytes, int type, ValueType wanted, Encoding encoding) {
        boolean isBlob = type >= TYPE_TINY_BLOB && type <= TYPE_BLOB;
        if (wanted == ValueType.BINARY
                || (wanted == ValueType.UNKNOWN && (isBlob || encoding.tryDecode(bytes) == null))) {
            return new Value(ValueType.BINARY, bytes);
        }
        boolean isDecimal = type == TYPE_DECIMAL || type == TYPE_NEWDECIMAL;
        return Value.of(isDecimal ? ValueType.DECIMAL : ValueType.UNKNOWN, encoding.decode(bytes));
    }
}
