package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Tag;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.frontend.sqlrclient.Message.Bind;
import sqlrelay.daemons.frontend.sqlrclient.Message.Binds;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;

/** The values that come back in a request's output and in/out binds. The client trusts them to be as it declared. */
final class OutputValues {
    private static final int CHUNK_BYTES = 32 * 1024;

    private final Binds binds;
    private final Profile profile;
    private final Dialect dialect;
    private final Map<String, Value> values = new HashMap<>();
    private final Map<String, Integer> cursorIds = new HashMap<>();

    private OutputValues(Binds binds, Profile profile, Dialect dialect) {
        this.binds = binds;
        this.profile = profile;
        this.dialect = dialect;
    }

    /** Encodes both lists for a request that has ended. Null means that its first row has yet to be read back. */
    static @Nullable ByteBuf encode(Binds binds, Cursor cursor, Cursors cursors, Profile profile, Dialect dialect) {
        Binding binding = cursor.binding();
        OutputValues outputs = new OutputValues(binds, profile, dialect);
        outputs.takeFromCompletions(binding.outputs(binds, false), cursor.results());
        if (!outputs.takeFromFirstRow(requireNonNull(cursor.result()))) {
            return null;
        }
        try {
            outputs.openCursors(binding.outputs(binds, true), cursor, cursors);
            return outputs.lists();
        } catch (RelayError unfit) {
            outputs.cursorIds.values().forEach(cursors::free); // The client will never learn their ids.
            throw unfit;
        }
    }

    private void openCursors(List<Bind> cursorBinds, Cursor owner, Cursors cursors) {
        for (int at = Math.min(cursorBinds.size(), owner.resultsLeft() - 1) - 1; at >= 0; at--) {
            Cursor opened = cursors.claim(Message.NEW_CURSOR);
            owner.giveLastResultTo(opened);
            cursorIds.put(cursorBinds.get(at).name(), opened.id());
        }
    }

    private ByteBuf lists() {
        ByteBuf out = Unpooled.buffer();
        binds.outputs().forEach(bind -> write(out, bind, false));
        out.writeShort(Tag.END);
        if (dialect.hasVersion(2)) {
            binds.inOuts().forEach(bind -> write(out, bind, true));
            out.writeShort(Tag.END);
        }
        return out;
    }

    private void takeFromCompletions(List<Bind> answered, SpooledResults results) {
        for (int index = 0; index < results.resultCount(); index++) {
            Completion completion = requireNonNull(results.result(index)).completion();
            List<Value> given = completion == null ? List.of() : completion.outputs();
            for (int at = 0; at < Math.min(given.size(), answered.size()); at++) {
                values.put(answered.get(at).name(), given.get(at));
            }
        }
    }

    private boolean takeFromFirstRow(SpooledResult result) {
        List<Bind> missing = Stream.concat(binds.outputs().stream(), binds.inOuts().stream())
                .filter(bind -> bind.type() != BindType.CURSOR && !values.containsKey(bind.name()))
                .toList();
        if (missing.isEmpty()) {
            return true;
        }
        Row row = result.peek();
        if (row == null && !result.isExhausted()) {
            return false;
        }
        List<Column> columns = result.columns();
        for (int at = 0; at < missing.size(); at++) {
            String name = missing.get(at).name();
            int column = IntStream.range(0, columns.size())
                    .filter(each -> columns.get(each).name().equalsIgnoreCase(name)
                            || Integer.toString(each + 1).equals(name))
                    .findFirst()
                    .orElse(at);
            if (column >= columns.size()) {
                throw unfit(missing.get(at), "the statement gives no value for it");
            }
            values.put(
                    name,
                    row == null ? Value.NULL : new Value(columns.get(column).type(), row.bytes(column)));
        }
        return true;
    }

    private void write(ByteBuf out, Bind bind, boolean isInOut) {
        Integer cursor = cursorIds.get(bind.name());
        Value value = values.getOrDefault(bind.name(), Value.NULL);
        byte[] bytes = value.bytes();
        if (bytes != null && value.type() != ValueType.BINARY) {
            bytes = profile.encoding(dialect).fromUtf8(bytes);
        }
        if (cursor != null) {
            out.writeShort(Tag.CURSOR).writeShort(cursor);
        } else if (bytes == null || bind.type() == BindType.TYPED) {
            Wire.value(out, bytes);
        } else if (bind.type() == BindType.STRING) {
            long capacity = bind.capacity();
            if (isInOut && bytes.length > capacity) {
                throw unfit(bind, "its value has %d bytes, and its capacity is %d".formatted(bytes.length, capacity));
            }
            Wire.value(out, ValueFormats.outputString(bytes, capacity, profile, dialect));
        } else if (bind.type() == BindType.BLOB || bind.type() == BindType.CLOB) {
            writeLong(out, bytes);
        } else {
            writeParsed(out, bind, new String(bytes, UTF_8).strip());
        }
    }

    private static void writeParsed(ByteBuf out, Bind bind, String text) {
        if (bind.type() == BindType.DATE) {
            WireDate date = WireDate.parse(text);
            if (date == null) {
                throw unfit(bind, "its value is not a date or time");
            }
            date.write(out.writeShort(Tag.DATE));
            return;
        }
        try {
            if (bind.type() == BindType.INTEGER) {
                out.writeShort(Tag.INTEGER).writeLong(new BigDecimal(text).longValueExact());
            } else {
                out.writeShort(Tag.DOUBLE).writeDoubleLE(Double.parseDouble(text));
                out.writeInt(bind.precision()).writeInt(bind.scale());
            }
        } catch (NumberFormatException | ArithmeticException other) {
            throw unfit(bind, "its value is not a number of the declared type");
        }
    }

    private static void writeLong(ByteBuf out, byte[] bytes) {
        out.writeShort(Tag.LONG_VALUE).writeLong(bytes.length);
        int at = 0;
        do {
            int length = Math.min(CHUNK_BYTES, bytes.length - at);
            out.writeShort(Tag.BYTES).writeInt(length).writeBytes(bytes, at, length);
            at += length;
        } while (at < bytes.length);
        out.writeShort(Tag.END_OF_LONG_VALUE);
    }

    private static RelayError unfit(Bind bind, String why) {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "the statement ran, but output bind \"%s\" can't be returned: %s".formatted(bind.name(), why),
                "",
                "Check the bind's name, type and capacity.");
    }
}
