package sqlrelay.client;

import sqlrelay.client.wire.WireOutput;

/** How a result is fetched and shown. */
record ResultOptions(long bufferSize, boolean lazy, NameCase nameCase, boolean nullsAsEmptyStrings) {
    enum NameCase {
        MIXED,
        UPPER,
        LOWER
    }

    static final ResultOptions DEFAULT = new ResultOptions(0, false, NameCase.MIXED, true);

    void writeWindow(WireOutput out) {
        out.i64(lazy ? 1 : 0).i64(bufferSize);
    }

    ResultOptions withFetching(long bufferSize, boolean lazy) {
        return new ResultOptions(bufferSize, lazy, nameCase, nullsAsEmptyStrings);
    }

    ResultOptions withDisplay(NameCase nameCase, boolean nullsAsEmptyStrings) {
        return new ResultOptions(bufferSize, lazy, nameCase, nullsAsEmptyStrings);
    }
}
