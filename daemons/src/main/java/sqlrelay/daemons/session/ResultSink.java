package sqlrelay.daemons.session;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;

/** Takes a request's results, in the order {@code ((onColumns onRow*)? onComplete)* onEnd}; an error cuts it short. */
public interface ResultSink {
    /** One that drops the results, and tells only of the end. */
    static ResultSink dropping(Consumer<@Nullable RelayError> end) {
        return new DroppingSink() {
            @Override
            public void onEnd(@Nullable RelayError failure) {
                end.accept(failure);
            }
        };
    }

    /** False if it takes every value as bytes, so that one which does not fit its column's type need be no error. */
    default boolean reliesOnColumnTypes() {
        return true;
    }

    void onColumns(List<Column> columns);

    /**
     * Takes one row, which is valid only during the call.
     *
     * @return false to get no further call until {@link Session#resume}
     */
    boolean onRow(Row row);

    /** What a MySQL back end may give rows to in place of {@link #onRow}, or null. A wrapper that reads rows has none. */
    default @Nullable RowPackets rowPackets() {
        return null;
    }

    /** Just before an update's completion, where that counts only the rows which changed: how many rows it found. */
    default void onMatched(long rows) {}

    /** One statement or result has ended. */
    void onComplete(Completion completion);

    /** A warning or notice from the database. */
    default void onNotice(String severity, RelayError notice) {}

    /** The request has ended, and the session is ready for the next. */
    void onEnd(@Nullable RelayError failure);
}
