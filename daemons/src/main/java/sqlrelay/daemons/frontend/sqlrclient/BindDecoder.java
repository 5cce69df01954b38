package sqlrelay.daemons.frontend.sqlrclient;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Extension;
import sqlrelay.config.Settings;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.frontend.sqlrclient.Message.Bind;
import sqlrelay.daemons.frontend.sqlrclient.Message.Binds;
import sqlrelay.daemons.session.Request;

/** Reads a request's three lists of binds. */
final class BindDecoder {
    private final WireReader in;
    private final Limits limits;
    private final Dialect dialect;

    private BindDecoder(WireReader in, Limits limits, Dialect dialect) {
        this.in = in;
        this.limits = limits;
        this.dialect = dialect;
    }

    static Binds read(WireReader in, Limits limits, Dialect dialect) {
        BindDecoder decoder = new BindDecoder(in, limits, dialect);
        List<Bind> inputs = decoder.list(Request.Direction.IN);
        List<Bind> outputs = decoder.list(Request.Direction.OUT);
        return new Binds(inputs, outputs, dialect.hasVersion(2) ? decoder.list(Request.Direction.IN_OUT) : List.of());
    }

    private List<Bind> list(Request.Direction direction) {
        int count = in.u16();
        if (count == 0) {
            return List.of();
        }
        Errors.checkSize(count, limits.bindCount(), Settings.MAX_BIND_COUNT, ErrorCode.TOO_MANY_BINDS);
        List<Bind> binds = new ArrayList<>();
        for (int read = 0; read < count; read++) {
            String name = in.text(Errors.checkSize(
                    in.u16(), limits.bindName(), Settings.MAX_BIND_NAME_SIZE, ErrorCode.BIND_NAME_TOO_LONG));
            int type = in.u16();
            if (type == BindType.TYPED && !dialect.isExtended()) {
                throw unknown(type);
            }
            if (direction == Request.Direction.OUT) {
                binds.add(output(name, type));
            } else {
                binds.add(direction == Request.Direction.IN ? input(name, type) : inOut(name, type));
            }
        }
        return binds;
    }

    private Bind input(String name, int type) {
        return switch (type) {
            case BindType.NULL -> new Bind(name, type, Value.NULL, 0);
            case BindType.STRING -> new Bind(name, type, new Value(ValueType.VARCHAR, string(in.u32())), 0);
            case BindType.ARRAY -> new Bind(name, type, new Value(ValueType.UNKNOWN, string(in.u32())), 0);
            case BindType.BLOB -> new Bind(name, type, new Value(ValueType.BINARY, lob(in.u32())), 0);
            case BindType.CLOB -> new Bind(name, type, new Value(ValueType.TEXT, lob(in.u32())), 0);
            case BindType.INTEGER -> new Bind(name, type, Value.of(ValueType.BIGINT, Long.toString(in.i64())), 0);
            case BindType.DOUBLE ->
                new Bind(name, type, Value.of(ValueType.DOUBLE, Double.toString(in.f64())), 0, in.i32(), in.i32(), "");
            case BindType.DATE -> {
                WireDate date = WireDate.read(in);
                yield new Bind(name, type, date.toValue(), 0, 0, 0, date.zone());
            }
            case BindType.TYPED -> new Bind(name, type, typed(), 0);
            default -> throw unknown(type);
        };
    }

    private Bind output(String name, int type) {
        long capacity = type == BindType.STRING || type == BindType.BLOB || type == BindType.CLOB ? in.u32() : 0;
        ValueType wanted =
                switch (type) {
                    case BindType.STRING -> ValueType.VARCHAR;
                    case BindType.BLOB -> ValueType.BINARY;
                    case BindType.CLOB -> ValueType.TEXT;
                    case BindType.INTEGER -> ValueType.BIGINT;
                    case BindType.DOUBLE -> ValueType.DOUBLE;
                    case BindType.DATE -> ValueType.TIMESTAMP;
                    case BindType.CURSOR -> ValueType.UNKNOWN;
                    case BindType.TYPED -> Extension.valueType(in.u16());
                    default -> throw unknown(type);
                };
        return new Bind(name, type, new Value(wanted, null), capacity);
    }

    private Bind inOut(String name, int type) {
        return switch (type) {
            case BindType.NULL -> new Bind(name, BindType.STRING, new Value(ValueType.VARCHAR, null), in.u32());
            case BindType.STRING -> {
                byte[] padded = string(in.u32());
                int length = padded.length;
                while (length > 0 && padded[length - 1] == 0) {
                    length--;
                }
                yield new Bind(name, type, new Value(ValueType.VARCHAR, Arrays.copyOf(padded, length)), padded.length);
            }
            case BindType.INTEGER, BindType.DOUBLE, BindType.DATE, BindType.TYPED -> input(name, type);
            default -> throw unknown(type);
        };
    }

    private Value typed() {
        ValueType type = Extension.valueType(in.u16());
        int length = in.i32();
        if (length == -1) {
            return new Value(type, null);
        }
        long size = Integer.toUnsignedLong(length);
        return new Value(type, type == ValueType.BINARY || type == ValueType.TEXT ? lob(size) : string(size));
    }

    private byte[] string(long length) {
        return in.bytes(Errors.checkSize(
                length, limits.stringBind(), Settings.MAX_STRING_BIND_VALUE_SIZE, ErrorCode.STRING_BIND_TOO_LONG));
    }

    private byte[] lob(long length) {
        return in.bytes(Errors.checkSize(
                length, limits.lobBind(), Settings.MAX_LOB_BIND_VALUE_SIZE, ErrorCode.LOB_BIND_TOO_LONG));
    }

    private static RelayError unknown(int type) {
        return Errors.malformed("bind type " + type + " is unknown, or is in the wrong list");
    }
}
