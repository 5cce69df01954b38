package sqlrelay.daemons.replication;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.replication.plan.ClockWords;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Statement;

/** Looks in bound values and COPY data for {@code now} and its kin, which each PostgreSQL server reads by its own clock. */
final class Moments implements CopySplitter {
    static final String DOUBT = "it has a value that PostgreSQL may read as the present time";

    private static final int LOWER_CASE = 0x20;

    private final StringBuilder field = new StringBuilder();
    private boolean seen;

    /** @param orInJson whether to look into long documents too */
    static boolean areBound(Statement statement, boolean orInJson) {
        for (int index = 0; index < statement.parameterCount(); index++) {
            ValueType type = statement.parameterType(index);
            if (!type.isNumber() && type != ValueType.BINARY && isMoment(statement, index, orInJson)) {
                return true;
            }
        }
        return false;
    }

    boolean wereSeen() {
        return seen || ClockWords.areIn(field.toString());
    }

    @Override
    public void onData(ByteBuf data, List<ByteBuf> members) {
        if (!seen) {
            data.forEachByte(this::onByte);
        }
        TO_ALL.onData(data, members);
    }

    private boolean onByte(byte next) {
        int letter = next | LOWER_CASE;
        if ((letter >= 'a' && letter <= 'z') || next == ' ') {
            if (field.length() < ClockWords.LONG_TEXT) {
                field.append((char) next);
            }
        } else if (!field.isEmpty()) {
            seen = wereSeen();
            field.setLength(0);
        }
        return !seen;
    }

    private static boolean isMoment(Statement statement, int index, boolean orInJson) {
        try {
            Value value = statement.parameter(index, ValueType.UNKNOWN);
            byte[] bytes = value.bytes();
            if (bytes == null || bytes.length == 0 || !(orInJson || ClockWords.mayBeIn(bytes.length, bytes[0]))) {
                return false;
            }
            String text = String.valueOf(value.text());
            return ClockWords.areIn(text) || (orInJson && ClockWords.areInJson(text));
        } catch (RelayError binary) {
            return false; // Only a text is read that way.
        }
    }
}
